/* Gabor filtering by folding.
 *
 * Any filter is the sum of four parts, each even or odd across and down. A part needs only a
 * quarter of the products, taken with the patch folded both ways. Even Gabors have at most two
 * such parts, and a filter's mirror image shares them with the odd-across one negated. So the
 * default bank takes 133 products a place instead of 484.
 *
 * A band is worked in strips one vector wide. Each row of a strip is folded across once, and then
 * serves `size` output rows with aligned loads. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"
#include "kernels/hmax.h"

constexpr int BAND_ROWS = 64;
constexpr int TILE_ROWS = 4;  /* output rows that share each weight */
constexpr int TILE_PARTS = 3; /* parts that share each folded value */
constexpr int ODD_ACROSS = 1;
constexpr int ODD_DOWN = 2;
constexpr int PARITIES = 4;

/* Below this, a part is only the rounding of its filter's weights. */
constexpr float NEGLIGIBLE_WEIGHT = 1e-7F;

/* Up to TILE_PARTS parts of one parity. */
typedef struct {
    int parity, count;
    int filter[TILE_PARTS];
    const float *weights; /* by row and column of the top left quarter, and then by part */
} part_group;

typedef struct {
    const st_map *input, *output;
    const st_gabors *gabors;
    const part_group *groups;
    int group_count;
} gabor_job;

/* A quarter's side. A middle row or column is its own mirror image, and so has no odd part. */
static int folded_side(int size, bool is_odd) {
    return is_odd ? size / 2 : (size + 1) / 2;
}

/* The filters that are not mirror images of earlier ones. */
static int distinct_filters(const st_gabors *gabors) {
    return gabors->orientations / 2 + 1;
}

/* A middle row or column is added to itself when the patch is folded, so its weights are halved. */
static float part_weight(const st_gabors *gabors, int filter, int parity, int row, int column) {
    const int rows[] = {row, gabors->size - 1 - row};
    const int columns[] = {column, gabors->size - 1 - column};
    const float across = parity & ODD_ACROSS ? -1 : 1;
    const float down = parity & ODD_DOWN ? -1 : 1;
    float folded[2];
    for (int i = 0; i < 2; i++)
        folded[i] = gabors->filters[st_gabor_index(gabors, filter, rows[i], columns[0])] +
                    across * gabors->filters[st_gabor_index(gabors, filter, rows[i], columns[1])];
    const float share = (rows[0] == rows[1] ? 0.5F : 1) * (columns[0] == columns[1] ? 0.5F : 1);
    return (folded[0] + down * folded[1]) / 4 * share;
}

/* Writes a part as the next of its group, and tells whether it is worth keeping. */
static bool fold_filter(const st_gabors *gabors, int filter, const part_group *group,
                        float *weights) {
    const int size = gabors->size;
    float *weight = weights + group->count;
    float largest = 0;
    for (int row = 0; row < folded_side(size, group->parity & ODD_DOWN); row++) {
        for (int column = 0; column < folded_side(size, group->parity & ODD_ACROSS); column++) {
            *weight = part_weight(gabors, filter, group->parity, row, column);
            largest = fmaxf(largest, fabsf(*weight));
            weight += TILE_PARTS;
        }
    }
    return largest > NEGLIGIBLE_WEIGHT;
}

static st_status fold_bank(gabor_job *job, st_arena *memory) {
    const st_gabors *gabors = job->gabors;
    const int filters = distinct_filters(gabors);
    const int64_t most_groups = PARITIES * st_parts(filters, TILE_PARTS);
    const int64_t side = folded_side(gabors->size, false);
    part_group *groups = st_arena_take(memory, most_groups, sizeof *groups);
    float *weights = st_arena_take(memory, most_groups * side * side * TILE_PARTS, sizeof *weights);
    ST_TRY(memory->status);
    for (int parity = 0; parity < PARITIES; parity++) {
        for (int filter = 0; filter < filters;) {
            part_group group = {.parity = parity, .weights = weights};
            for (; filter < filters && group.count < TILE_PARTS; filter++)
                if (fold_filter(gabors, filter, &group, weights))
                    group.filter[group.count++] = filter;
            if (group.count > 0)
                groups[job->group_count++] = group;
            weights += side * side * TILE_PARTS;
        }
    }
    job->groups = groups;
    return ST_OK;
}

/* A folded row holds its even sums, its odd differences, and what it adds to the energy. */
static int64_t folded_length(int size) {
    return size + 1;
}

static void fold_row(const st_gabors *gabors, const float *row, vec *folded) {
    const int size = gabors->size;
    const bool squares = gabors->normalize == ST_BY_L2;
    vec *odd = folded + folded_side(size, false);
    vec energy = {};
    for (int i = 0; i < size / 2; i++) {
        const vec near = vec_load(row + i);
        const vec far = vec_load(row + size - 1 - i);
        folded[i] = near + far;
        odd[i] = near - far;
        energy += squares ? near * near + far * far : near + far;
    }
    if (size % 2) {
        const vec middle = vec_load(row + size / 2);
        folded[size / 2] = middle + middle;
        energy += squares ? middle * middle : middle;
    }
    folded[size] = energy;
}

/* The responses of one filter on a tile's rows, to its even-across and odd-across parts. */
typedef struct {
    vec side[2][TILE_ROWS];
} filter_sums;

ALWAYS_INLINE void correlate(const part_group *group, int parts, bool odd_down, int size,
                             const vec *folded, filter_sums *sums) {
    const int64_t pitch = folded_length(size);
    const int across = group->parity & ODD_ACROSS;
    const int columns = folded_side(size, across);
    const vec *top = folded + (across ? folded_side(size, false) : 0);
    const vec *bottom = top + (size - 1) * pitch;
    const float *weights = group->weights;
    vec tile[TILE_PARTS][TILE_ROWS];
    for (int part = 0; part < parts; part++)
        for (int row = 0; row < TILE_ROWS; row++)
            tile[part][row] = sums[group->filter[part]].side[across][row];

    for (int j = folded_side(size, odd_down); j > 0; j--, top += pitch, bottom -= pitch) {
        for (int i = 0; i < columns; i++, weights += TILE_PARTS) {
            for (int row = 0; row < TILE_ROWS; row++) {
                const vec near = top[row * pitch + i];
                const vec far = bottom[row * pitch + i];
                const vec value = odd_down ? near - far : near + far;
                for (int part = 0; part < parts; part++)
                    tile[part][row] += weights[part] * value;
            }
        }
    }
    for (int part = 0; part < parts; part++)
        for (int row = 0; row < TILE_ROWS; row++)
            sums[group->filter[part]].side[across][row] = tile[part][row];
}

ALWAYS_INLINE void correlate_parts(const part_group *group, bool odd_down, int size,
                                   const vec *folded, filter_sums *sums) {
    if (group->count == 1)
        correlate(group, 1, odd_down, size, folded, sums);
    else if (group->count == 2)
        correlate(group, 2, odd_down, size, folded, sums);
    else
        correlate(group, TILE_PARTS, odd_down, size, folded, sums);
}

static void correlate_tile(const gabor_job *job, const vec *folded, filter_sums *sums) {
    const int size = job->gabors->size;
    for (int filter = 0; filter < distinct_filters(job->gabors); filter++)
        sums[filter] = (filter_sums){};
    for (const part_group *group = job->groups; group < job->groups + job->group_count; group++) {
        if (group->parity & ODD_DOWN)
            correlate_parts(group, true, size, folded, sums);
        else
            correlate_parts(group, false, size, folded, sums);
    }
}

/* 1 / E for each row of a tile. */
static void find_scales(const st_gabors *gabors, const vec *folded, vec scales[TILE_ROWS]) {
    const int size = gabors->size;
    const int64_t pitch = folded_length(size);
    vec energy[TILE_ROWS] = {};
    for (int j = 0; j < size; j++)
        for (int row = 0; row < TILE_ROWS; row++)
            energy[row] += folded[(row + j) * pitch + size];
    for (int row = 0; row < TILE_ROWS; row++) {
        const vec divisor =
            gabors->normalize == ST_BY_L2 ? vec_sqrt(energy[row]) : energy[row] * (1 / (float)size);
        scales[row] = gabors->normalize == ST_BY_NONE
                          ? vec_splat(1)
                          : vec_reciprocal(vec_max(divisor, vec_splat(gabors->least_energy)));
    }
}

/* The part of the output that a tile fills. */
typedef struct {
    float *start; /* in the first orientation's plane */
    int64_t pitch, plane_cells;
    int rows, columns;
} tile_target;

static void store_tile(const st_gabors *gabors, const filter_sums *sums, const vec *scales,
                       tile_target target) {
    const int orientations = gabors->orientations;
    const bool rectify = gabors->rectify;
    for (int k = 0; k < orientations; k++) {
        const bool is_mirror = k >= distinct_filters(gabors);
        const filter_sums *own = &sums[is_mirror ? orientations - k : k];
        const float sign = is_mirror ? -1 : 1;
        float *plane = target.start + k * target.plane_cells;
        for (int row = 0; row < target.rows; row++) {
            const vec response = (own->side[0][row] + sign * own->side[1][row]) * scales[row];
            vec_store_upto(plane + row * target.pitch, rectify ? vec_abs(response) : response,
                           target.columns);
        }
    }
}

static int64_t folded_vectors(const st_gabors *gabors) {
    return (BAND_ROWS + gabors->size - 1) * folded_length(gabors->size);
}

static st_status filter_band(const void *context, int64_t index, void *scratch) {
    const gabor_job *job = context;
    const st_gabors *gabors = job->gabors;
    const band at = band_at(job->output, job->input->shape.features, BAND_ROWS, index);
    const st_level *level = &job->output->shape.level[at.level];
    const int64_t width = job->input->shape.level[level->source].columns;
    const float *source = job->input->activity + at.first_row * width +
                          st_map_plane(job->input, at.view, level->source, at.feature);
    float *target = job->output->activity + (int64_t)at.first_row * level->columns +
                    st_map_plane(job->output, at.view, at.level, at.feature * gabors->orientations);
    const int64_t pitch = folded_length(gabors->size);
    const int last_row = at.rows + gabors->size - 2;
    vec *folded = scratch;
    filter_sums *sums = (filter_sums *)(folded + folded_vectors(gabors));

    for (int x = 0; x < level->columns; x += LANES) {
        int ready = 0;
        for (int y = 0; y < at.rows; y += TILE_ROWS) {
            for (; ready < y + TILE_ROWS + gabors->size - 1; ready++)
                fold_row(gabors, source + st_min(ready, last_row) * width + x,
                         folded + ready * pitch);
            vec scales[TILE_ROWS];
            correlate_tile(job, folded + y * pitch, sums);
            find_scales(gabors, folded + y * pitch, scales);
            store_tile(gabors, sums, scales,
                       (tile_target){
                           .start = target + (int64_t)y * level->columns + x,
                           .pitch = level->columns,
                           .plane_cells = st_level_cells(level),
                           .rows = (int)st_min(TILE_ROWS, at.rows - y),
                           .columns = level->columns - x,
                       });
        }
    }
    return ST_OK;
}

st_status kernel_gabor(const st_map *input, const st_gabors *gabors, const st_map *output) {
    ST_ARENA(memory, &st_host_heap);
    gabor_job job = {.input = input, .output = output, .gabors = gabors};
    ST_TRY(fold_bank(&job, &memory));
    const size_t scratch_bytes =
        folded_vectors(gabors) * sizeof(vec) + distinct_filters(gabors) * sizeof(filter_sums);
    return st_parallel_for(band_count(output, input->shape.features, BAND_ROWS), scratch_bytes,
                           filter_band, &job);
}
