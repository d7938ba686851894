/* A bank of filters applied by Fourier transform. A task is one pair of filters on all the views,
 * so the pair's spectrum comes from memory once a batch. */
#include "kernels/population.h"

#include "core/parallel.h"
#include "cpu/area.h"
#include "cpu/fourier.h"

/* A rectangle of values less a constant, padded to a tile with zeros. */
typedef struct {
    const float *values;
    int64_t pitch;
    int rows, columns;
    float constant;
} padded_plane;

static inline vec load_padded(const padded_plane *plane, int y, int left) {
    const vec zero = vec_splat(0);
    if (y >= plane->rows || left >= plane->columns)
        return zero;
    const mask inside = vec_less(vec_lane_numbers(), vec_splat((float)(plane->columns - left)));
    const vec values = vec_load(plane->values + y * plane->pitch + left);
    return vec_select(inside, values - plane->constant, zero);
}

/* Sets `target` to the transform of re + i im, with each part multiplied by its factor. */
static void transform_planes(padded_plane re, padded_plane im, float re_factor, float im_factor,
                             transform_memory *memory, spectrum *target) {
    for (int left = 0; left < ST_TILE; left += LANES) {
        strip *columns = &memory->columns;
        for (int y = 0; y < ST_TILE; y++)
            columns->at[y] = (st_complex){load_padded(&re, y, left), load_padded(&im, y, left)};
        spectrum_set_columns(target, left, columns);
    }
    start_transform(target, memory);
    for (int left = 0; left < ST_TILE; left += LANES) {
        strip *columns = finish_columns(memory, left);
        for (int y = 0; y < ST_TILE; y++) {
            columns->at[y].re *= re_factor;
            columns->at[y].im *= im_factor;
        }
        spectrum_set_columns(target, left, columns);
    }
}

typedef struct {
    const st_filter_bank *bank;
    spectrum *spectra;
} filter_job;

static st_status transform_pair(const void *job, int64_t index, void *scratch) {
    const filter_job *work = job;
    const st_filter_bank *bank = work->bank;
    const st_pair_planes planes = st_planes_of_spectrum(bank, index);
    const int size = bank->size;
    const padded_plane re = {bank->weights + planes.re * size * size, size, size, size, 0};
    const padded_plane im = {bank->weights + planes.im * size * size, size, size, size, 0};
    spectrum *target = &work->spectra[index];
    transform_planes(re, im, 1, 1, scratch, target);
    spectrum_origin(target)->re[0] = bank->sums[planes.re];
    spectrum_origin(target)->im[0] = bank->sums[planes.im];
    return ST_OK;
}

st_status kernel_filter_spectra(const st_filter_bank *bank, float *spectra) {
    const filter_job job = {bank, (spectrum *)spectra};
    return st_parallel_for(st_spectrum_count(bank), sizeof(transform_memory), transform_pair, &job);
}

typedef struct {
    const st_map *input;
    st_area window;
    spectrum *spectra;
} window_job;

static st_status transform_window(const void *job, int64_t index, void *scratch) {
    const window_job *work = job;
    const st_map *input = work->input;
    const st_area window = work->window;
    const int view = (int)(index / input->shape.features);
    const int feature = (int)(index % input->shape.features);
    const int64_t pitch = input->shape.level[window.level].columns;
    const float *values = st_area_corner(input, view, feature, window);

    const float mean = sum_area(values, pitch, window.rows, window.columns) /
                       (float)(window.rows * window.columns);
    const padded_plane re = {values, pitch, window.rows, window.columns, mean}, none = {};

    /* Conjugated and scaled, so that the same transform leads back. */
    const float scale = 1.0F / (ST_TILE * ST_TILE);
    spectrum *target = &work->spectra[index];
    transform_planes(re, none, scale, -scale, scratch, target);
    spectrum_origin(target)->re[0] += mean;
    return ST_OK;
}

st_status kernel_window_spectra(const st_map *input, st_area window, float *spectra) {
    const window_job job = {input, window, (spectrum *)spectra};
    return st_parallel_for((int64_t)st_map_views(input) * input->shape.features,
                           sizeof(transform_memory), transform_window, &job);
}

typedef struct {
    const st_tile *tile;
    const st_filter_bank *bank;
    const st_map *output;
    const st_pieces *pieces;
    float *sums;
} tile_job;

static void start_responses(const tile_job *work, int pair, int view, transform_memory *memory) {
    const int features = work->bank->features;
    const spectrum *window = (const spectrum *)work->tile->spectra + (int64_t)view * features;
    const spectrum *filters = (const spectrum *)work->bank->spectra + (int64_t)pair * features;
    start_transform_of_products(window, filters, features, work->tile->area.columns, memory);
}

/* Stores one filter's part of a pair's responses, if the slab has that filter. */
static void store_responses(const tile_job *work, int view, int filter, int left,
                            const strip *responses) {
    const st_map *output = work->output;
    const st_area area = work->tile->area;
    const int feature = filter - output->first_feature;
    if (feature < 0 || feature >= output->shape.features)
        return;
    const int64_t pitch = output->shape.level[area.level].columns;
    float *target = st_area_corner(output, view, feature, area) + left;
    for (int y = 0; y < area.rows; y++) {
        const vec response = filter % 2 ? responses->at[y].im : responses->at[y].re;
        vec_store_upto(target + y * pitch, work->bank->rectify ? vec_abs(response) : response,
                       area.columns - left);
    }
}

static st_status store_pair(const void *job, int64_t index, void *scratch) {
    const tile_job *work = job;
    const int pair = work->output->first_feature / 2 + (int)index;
    for (int view = 0; view < work->tile->views; view++) {
        start_responses(work, pair, view, scratch);
        for (int left = 0; left < work->tile->area.columns; left += LANES) {
            const strip *responses = finish_columns(scratch, left);
            store_responses(work, view, 2 * pair, left, responses);
            store_responses(work, view, 2 * pair + 1, left, responses);
        }
    }
    return ST_OK;
}

st_status kernel_correlate_tile(const st_tile *tile, const st_filter_bank *bank,
                                const st_map *output) {
    const tile_job job = {tile, bank, .output = output};
    return st_parallel_for(st_slab_pairs(output), sizeof(transform_memory), store_pair, &job);
}

static inline void add_magnitudes(st_complex *sums, st_complex values) {
    sums->re += vec_abs(values.re);
    sums->im += vec_abs(values.im);
}

/* Adds to `sums`, lane by lane, the responses of the columns from `left` on that lie in `area`. */
static void add_area(const strip *responses, int left, st_area area, st_complex *sums) {
    if (left >= area.left + area.columns || left + LANES <= area.left)
        return;
    const st_complex *rows = responses->at + area.top;
    st_complex even = {}, odd = {}; /* two chains, to hide the latency of adding */
    for (int y = 0; y + 1 < area.rows; y += 2) {
        add_magnitudes(&even, rows[y]);
        add_magnitudes(&odd, rows[y + 1]);
    }
    if (area.rows % 2)
        add_magnitudes(&even, rows[area.rows - 1]);

    const vec zero = vec_splat(0), column = vec_lane_numbers() + (float)(left - area.left);
    const mask inside =
        vec_less_equal(zero, column) & vec_less(column, vec_splat((float)area.columns));
    sums->re += vec_select(inside, even.re + odd.re, zero);
    sums->im += vec_select(inside, even.im + odd.im, zero);
}

static st_status sum_pair(const void *job, int64_t index, void *scratch) {
    const tile_job *work = job;
    const st_pieces *pieces = work->pieces;
    const int pair = (int)index, filters = work->bank->filters;
    for (int view = 0; view < work->tile->views; view++) {
        st_complex sums[ST_MOST_PIECES];
        memset(sums, 0, pieces->count * sizeof *sums);
        start_responses(work, pair, view, scratch);
        for (int left = 0; left < work->tile->area.columns; left += LANES) {
            const strip *responses = finish_columns(scratch, left);
            for (int i = 0; i < pieces->count; i++)
                add_area(responses, left, pieces->piece[i].area, &sums[i]);
        }
        for (int i = 0; i < pieces->count; i++) {
            st_add_piece(pieces, i, view, 2 * pair, filters, vec_sum(sums[i].re), work->sums);
            st_add_piece(pieces, i, view, 2 * pair + 1, filters, vec_sum(sums[i].im), work->sums);
        }
    }
    return ST_OK;
}

st_status kernel_sum_tile(const st_tile *tile, const st_filter_bank *bank, const st_pieces *pieces,
                          float *sums) {
    const tile_job job = {tile, bank, .pieces = pieces, .sums = sums};
    return st_parallel_for(st_parts(bank->filters, 2), sizeof(transform_memory), sum_pair, &job);
}
