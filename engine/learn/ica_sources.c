#include "learn/ica_sources.h"

#include <string.h>

#include "core/parallel.h"
#include "kernels/ica.h"

constexpr int PART_ROWS = 1024;
constexpr int MOST_PARTS = 32;
constexpr int SHORTEST_BLOCK = 256; /* so that the cost of a product is in its arithmetic */

/* The patches are cut into parts, one a task, and a part into blocks that stay in the cache from
 * the first product to the second. */
typedef struct {
    const st_backend *backend;
    st_matrix whitened, rotation;
    int64_t block_rows;
    st_matrix buffers;  /* for each thread, a block of sources and a block of their tanh */
    st_matrix products; /* a row for each part: its sum of tanh(y) y' */
    st_matrix sums;     /* a row for each run, from the squash kernel */
} pass;

st_sources st_arena_sources(st_arena *host, int64_t size) {
    st_sources sources = {.size = size};
    sources.rotation = st_arena_take(host, size * size, sizeof(double));
    sources.products = st_arena_take(host, size * size, sizeof(double));
    sources.peakedness = st_arena_take(host, size, sizeof(double));
    sources.log_cosh = st_arena_take(host, size, sizeof(double));
    return sources;
}

void st_copy_sources(const st_sources *from, st_sources *to) {
    const int64_t size = from->size;
    memcpy(to->rotation, from->rotation, size * size * sizeof(double));
    memcpy(to->products, from->products, size * size * sizeof(double));
    memcpy(to->peakedness, from->peakedness, size * sizeof(double));
    memcpy(to->log_cosh, from->log_cosh, size * sizeof(double));
}

/* The count ignores the number of threads, so that the order of the sums does too. Any other device
 * divides the work of each kernel by itself. */
static int64_t count_parts(const st_hardware *hardware, int64_t rows) {
    int64_t parts = 1;
    while (hardware->device == ST_CPU && parts < MOST_PARTS && parts * PART_ROWS < rows)
        parts *= 2;
    return parts;
}

/* The length of equal blocks, of whole runs, that cover a part and fit in a slab. */
static int64_t count_block_rows(const st_hardware *hardware, int64_t part_runs, int64_t size) {
    const int64_t slab_rows = (int64_t)(hardware->slab_bytes / (2 * size * sizeof(float)));
    const int64_t most_runs = st_max(slab_rows, SHORTEST_BLOCK) / ST_SQUASH_RUN;
    return st_parts(part_runs, st_parts(part_runs, most_runs)) * ST_SQUASH_RUN;
}

static st_status measure_part(const void *job, int64_t part, void *) {
    const pass *work = job;
    const struct st_algebra_kernels *algebra = work->backend->algebra;
    const int64_t size = work->rotation.rows, runs = work->sums.rows, parts = work->products.rows;
    const int64_t first_run = part * runs / parts, end_run = (part + 1) * runs / parts;
    const st_matrix patches = st_row_block(work->whitened, first_run * ST_SQUASH_RUN,
                                           (end_run - first_run) * ST_SQUASH_RUN);
    const st_matrix products = st_floats(st_row_block(work->products, part, 1).values, size, size);
    const int64_t buffer = 2 * work->block_rows * st_thread_index();

    for (int64_t first = 0; first < patches.rows; first += work->block_rows) {
        const st_matrix block = st_row_block(patches, first, work->block_rows);
        const st_matrix sources = st_row_block(work->buffers, buffer, block.rows);
        const st_matrix squashed = st_row_block(work->buffers, buffer + block.rows, block.rows);
        const st_matrix sums = st_row_block(work->sums, first_run + first / ST_SQUASH_RUN, runs);
        ST_TRY(algebra->multiply(1, block, st_transposed(work->rotation), 0, sources));
        ST_TRY(work->backend->ica->squash(sources, squashed, sums));
        ST_TRY(algebra->multiply(1, st_transposed(squashed), sources, first ? 1 : 0, products));
    }
    return ST_OK;
}

/* Adds up the rows of partial sums, and gives the host their means over the patches. */
static st_status collect(const pass *work, st_matrix partial, double *room, double *means) {
    ST_TRY(work->backend->algebra->column_means(partial, nullptr, room));
    ST_TRY(work->backend->hardware->heap->download(means, room, partial.columns * sizeof *means));
    const double scale = (double)partial.rows / (double)work->whitened.rows;
    for (int64_t i = 0; i < partial.columns; i++)
        means[i] *= scale;
    return ST_OK;
}

st_status st_measure_sources(const st_backend *backend, st_matrix whitened, st_sources *sources) {
    const int64_t size = sources->size, runs = st_parts(whitened.rows, ST_SQUASH_RUN);
    const int64_t parts = count_parts(backend->hardware, whitened.rows);
    const int64_t threads = parts > 1 ? st_threads() : 1;
    ST_ARENA(device, backend->hardware->heap);
    pass work = {.backend = backend, .whitened = whitened};
    work.block_rows = count_block_rows(backend->hardware, st_parts(runs, parts), size);
    work.rotation = st_arena_matrix(&device, ST_SINGLE, size, size);
    work.buffers = st_arena_matrix(&device, ST_SINGLE, 2 * work.block_rows * threads, size);
    work.products = st_arena_matrix(&device, ST_SINGLE, parts, size * size);
    work.sums = st_arena_matrix(&device, ST_SINGLE, runs, 2 * size);
    double *doubles = st_arena_upload(&device, sources->rotation, size * size, sizeof *doubles);
    ST_TRY(device.status);

    ST_TRY(backend->algebra->convert(st_doubles(doubles, size, size), nullptr, nullptr,
                                     work.rotation));
    ST_TRY(st_parallel_for(parts, 0, measure_part, &work));
    ST_TRY(collect(&work, work.products, doubles, sources->products));
    ST_TRY(collect(&work, st_column_block(work.sums, size, size), doubles, sources->log_cosh));
    double *squares = sources->peakedness;
    ST_TRY(collect(&work, st_column_block(work.sums, 0, size), doubles, squares));
    for (int64_t i = 0; i < size; i++)
        sources->peakedness[i] = 1 - squares[i] - sources->products[i * size + i];
    return ST_OK;
}
