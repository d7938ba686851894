/* Element-wise operations. A walk is cut into tiles that stay in the first-level cache, and an
 * operand whose values are not adjacent is gathered first, so the arithmetic has one plain form. */
#include <math.h>

/* glibc has vector forms of these, but declares them only under -ffast-math, which loses NaN. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC_MINOR__ >= 35 && !defined(__clang__)
#define VECTOR_FORM [[gnu::simd("notinbranch")]]
VECTOR_FORM float expf(float), logf(float), sinf(float), cosf(float), tanf(float), tanhf(float);
VECTOR_FORM float powf(float, float), atan2f(float, float);
#endif

#include "core/parallel.h"
#include "cpu/simd.h"
#include "kernels/operation.h"
#include "kernels/tensor.h"

constexpr int TILE = 1024;
constexpr int VALUES_A_TASK = 32 * TILE;
constexpr int ROWS_A_STRIP = 32;

typedef struct {
    st_operation operation;
    const st_walk *walk;
} elementwise_job;

/* A place in a walk, and where one operand keeps the value for it. */
typedef struct {
    int64_t index[ST_MAX_DIMS];
    int64_t offset;
} cursor;

static cursor cursor_at(const st_walk *walk, const st_strided *operand, int64_t position) {
    cursor at = {};
    for (int dim = walk->dims - 1; dim >= 0 && position > 0; dim--) {
        at.index[dim] = position % walk->shape[dim];
        at.offset += at.index[dim] * operand->stride[dim];
        position /= walk->shape[dim];
    }
    return at;
}

static void go_to_next_row(const st_walk *walk, const st_strided *operand, cursor *at) {
    for (int dim = walk->dims - 1; dim > 0; dim--) {
        at->offset += operand->stride[dim - 1] - at->index[dim] * operand->stride[dim];
        at->index[dim] = 0;
        if (++at->index[dim - 1] < walk->shape[dim - 1])
            break;
    }
}

static inline void copy_run(float *target, int64_t target_step, const float *source,
                            int64_t source_step, int64_t count) {
    if (target_step == 1 && source_step == 1)
        for (int64_t i = 0; i < count; i += LANES)
            vec_store_upto(target + i, vec_load(source + i), count - i);
    else if (target_step == 1 && source_step == 0)
        for (int64_t i = 0; i < count; i += LANES)
            vec_store_upto(target + i, vec_splat(*source), count - i);
    else
        for (int64_t i = 0; i < count; i++)
            target[i * target_step] = source[i * source_step];
}

typedef enum { INTO_TILE, OUT_OF_TILE } direction;

/* Copies between a tile and an operand's values, from position `first` of the walk on. */
static void transfer(const st_walk *walk, const st_strided *operand, int64_t first, int64_t count,
                     direction way, float *tile) {
    const int last = walk->dims - 1;
    cursor at = cursor_at(walk, operand, first);
    for (int64_t done = 0; done < count; go_to_next_row(walk, operand, &at)) {
        const int64_t run = st_min(count - done, walk->shape[last] - at.index[last]);
        if (way == INTO_TILE)
            copy_run(tile + done, 1, operand->data + at.offset, operand->stride[last], run);
        else
            copy_run(operand->data + at.offset, operand->stride[last], tile + done, 1, run);
        done += run;
    }
}

/* Whether `count` of an operand's values, from `first` on, lie side by side in its array. */
static bool are_adjacent(const st_walk *walk, const st_strided *operand, int64_t first,
                         int64_t count) {
    const int last = walk->dims - 1;
    return operand->is_dense ||
           (operand->stride[last] == 1 && first % walk->shape[last] + count <= walk->shape[last]);
}

static float *value_at(const st_walk *walk, const st_strided *operand, int64_t index) {
    return operand->data + (operand->is_dense ? index : cursor_at(walk, operand, index).offset);
}

/* Even the last few values go through a whole vector, so none depends on where it lies. */
ALWAYS_INLINE void operate(st_operation operation, const float *const inputs[ST_MOST_INPUTS],
                           int64_t count, float *output) {
    const float *a = inputs[0], *b = inputs[1], *c = inputs[2];
    for (int64_t i = 0; i < count; i += LANES) {
        float results[LANES];
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; lane++)
            results[lane] = st_operate(operation, a[i + lane], b[i + lane], c[i + lane]);
        vec_store_upto(output + i, vec_load(results), count - i);
    }
}

/* Unrolling gives each operation a loop of its own, in which it is a constant. */
static void operate_on_tile(st_operation operation, const float *const inputs[ST_MOST_INPUTS],
                            int64_t count, float *output) {
#pragma GCC unroll 64
    for (int known = ST_OP_COPY; known <= ST_OP_WHERE; known++)
        if (known == (int)operation)
            operate((st_operation)known, inputs, count, output);
}

static st_status walk_part(const void *context, int64_t task, void *) {
    const elementwise_job *job = context;
    const st_walk *walk = job->walk;
    const int64_t start = task * VALUES_A_TASK, end = st_min(start + VALUES_A_TASK, walk->count);
    alignas(vec) float tiles[ST_MOST_INPUTS][TILE], results[TILE + LANES];
    static const float unused[TILE];
    const float *inputs[ST_MOST_INPUTS] = {unused, unused, unused};
    for (int i = 0; i < walk->inputs; i++)
        if (!walk->input[i].data)
            copy_run(tiles[i], 1, &walk->input[i].constant, 0, st_min(TILE, end - start));

    for (int64_t first = start; first < end; first += TILE) {
        const int64_t count = st_min(TILE, end - first);
        for (int i = 0; i < walk->inputs; i++) {
            const st_strided *input = &walk->input[i];
            inputs[i] = tiles[i];
            if (input->data && are_adjacent(walk, input, first, count))
                inputs[i] = value_at(walk, input, first);
            else if (input->data)
                transfer(walk, input, first, count, INTO_TILE, tiles[i]);
        }
        const bool is_direct = are_adjacent(walk, &walk->output, first, count);
        float *output = is_direct ? value_at(walk, &walk->output, first) : results;
        operate_on_tile(job->operation, inputs, count, output);
        if (!is_direct)
            transfer(walk, &walk->output, first, count, OUT_OF_TILE, results);
    }
    return ST_OK;
}

/* Square by square, so that whole cache lines are both read and written. At an edge, a square
 * moves back to overlap the one before it. */
static st_status transpose_strip(const void *context, int64_t task, void *) {
    const st_walk *walk = context;
    const int last = walk->dims - 1;
    const int64_t rows = walk->shape[last - 1], columns = walk->shape[last];
    const int64_t strips = st_max(rows / ROWS_A_STRIP, 1), strip = task % strips;
    const int64_t bottom = strip == strips - 1 ? rows : (strip + 1) * ROWS_A_STRIP;
    const int64_t corner = task / strips * rows * columns;
    const st_strided *input = &walk->input[0], *output = &walk->output;
    const float *source = input->data + cursor_at(walk, input, corner).offset;
    float *target = output->data + cursor_at(walk, output, corner).offset;
    for (int64_t left = 0; left < columns; left += LANES) {
        for (int64_t top = strip * ROWS_A_STRIP; top < bottom; top += LANES) {
            const int64_t row = st_min(top, bottom - LANES), column = st_min(left, columns - LANES);
            vec square[LANES];
            for (int i = 0; i < LANES; i++)
                square[i] = vec_load(source + (column + i) * input->stride[last] + row);
            vec_transpose(square);
            for (int i = 0; i < LANES; i++)
                vec_store(target + (row + i) * output->stride[last - 1] + column, square[i]);
        }
    }
    return ST_OK;
}

st_status kernel_elementwise(st_operation operation, const st_walk *walk) {
    if (walk->is_transposition) {
        const int64_t rows = walk->shape[walk->dims - 2], columns = walk->shape[walk->dims - 1];
        const int64_t strips = walk->count / (rows * columns) * st_max(rows / ROWS_A_STRIP, 1);
        return st_parallel_for(strips, 0, transpose_strip, walk);
    }
    const elementwise_job job = {operation, walk};
    return st_parallel_for(st_parts(walk->count, VALUES_A_TASK), 0, walk_part, &job);
}
