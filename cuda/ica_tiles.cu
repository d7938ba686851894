/* A bank of filters applied by Fourier transform. A block does one task, and has a multiprocessor
 * to itself; a pair's responses go from its spectrum to their sums without leaving it. */
#include "kernels/population.h"

#include "fourier.cuh"
#include "heap.cuh"
#include "reduce.cuh"

constexpr int MOST_TASK_PAIRS = 8;
/* Of blocks, for the multiprocessors to finish at about the same time. */
constexpr int LEAST_WAVES = 8;
constexpr int TASK_SUMS = 2 * ST_MOST_PIECES;
constexpr int STATIC_SHARED_BYTES = 16 << 10; /* more than any job declares */

template <bool InShared, typename Job>
static __global__ void __launch_bounds__(TILE_THREADS, 1)
    run_task(const __grid_constant__ Job job, int first, exchange_memory *spare) {
    job.run(first + blockIdx.x, InShared ? dynamic_shared<exchange_memory>() : spare + blockIdx.x);
}

/* On a card with too little shared memory, points are exchanged through the second-level cache. */
template <typename Job> static st_status launch_tasks(const Job &job, int64_t tasks) {
    const size_t bytes = sizeof(exchange_memory);
    if (card.shared_bytes >= bytes + STATIC_SHARED_BYTES)
        return launch(run_task<true, Job>, tasks, TILE_THREADS, bytes, job, 0, nullptr);

    const int wave = card.multiprocessors;
    ST_ARENA(scratch, &device_heap);
    auto *spare = (exchange_memory *)st_arena_take(&scratch, wave, bytes);
    ST_TRY(scratch.status);
    for (int first = 0; first < tasks; first += wave)
        ST_TRY(launch(run_task<false, Job>, st_min(wave, tasks - first), TILE_THREADS, 0, job,
                      first, spare));
    return ST_OK;
}

static __device__ __forceinline__ void store_spectrum(const st_complex (&points)[POINTS],
                                                      float2 *spectrum) {
    float2 *first = spectrum + spectrum_index(output_place(0));
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        first[spectrum_index(output_offset(i))] = packed(points[i]);
}

struct filter_job {
    st_filter_bank bank;
    float2 *spectra;

    __device__ void run(int task, exchange_memory *memory) const {
        const st_pair_planes planes = st_planes_of_spectrum(&bank, task);
        const float *re = bank.weights + planes.re * bank.size * bank.size;
        const float *im = bank.weights + planes.im * bank.size * bank.size;
        st_complex points[POINTS];
#pragma unroll
        for (int i = 0; i < POINTS; i++) {
            const place at = input_place(i);
            const int tap = at.row * bank.size + at.column;
            const bool inside = at.row < bank.size && at.column < bank.size;
            points[i] = {inside ? re[tap] : 0, inside ? im[tap] : 0};
        }
        transform(points, memory);
        if (threadIdx.x == 0)
            points[0] = {bank.sums[planes.re], bank.sums[planes.im]};
        store_spectrum(points, spectra + (int64_t)task * TILE_POINTS);
    }
};

st_status kernel_filter_spectra(const st_filter_bank *bank, float *spectra) {
    return launch_tasks(filter_job{*bank, (float2 *)spectra}, st_spectrum_count(bank));
}

struct window_job {
    st_map input;
    st_area window;
    float2 *spectra;

    __device__ bool holds(place at) const {
        return at.row < window.rows && at.column < window.columns;
    }

    __device__ void run(int task, exchange_memory *memory) const {
        const int features = input.shape.features, pitch = input.shape.level[window.level].columns;
        const float *values = st_area_corner(&input, task / features, task % features, window);
        st_complex points[POINTS];
        float sum = 0;
#pragma unroll
        for (int i = 0; i < POINTS; i++) {
            const place at = input_place(i);
            points[i] = {holds(at) ? values[at.row * pitch + at.column] : 0, 0};
            sum += points[i].re;
        }
        const float mean = block_sum(sum) / (float)(window.rows * window.columns);
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            points[i].re -= holds(input_place(i)) ? mean : 0;
        transform(points, memory);

        /* Conjugated and scaled, so that the same transform leads back. */
#pragma unroll
        for (st_complex &point : points)
            point = {point.re / (float)TILE_POINTS, -point.im / (float)TILE_POINTS};
        if (threadIdx.x == 0)
            points[0].re += mean;
        store_spectrum(points, spectra + (int64_t)task * TILE_POINTS);
    }
};

st_status kernel_window_spectra(const st_map *input, st_area window, float *spectra) {
    return launch_tasks(window_job{*input, window, (float2 *)spectra},
                        (int64_t)st_map_views(input) * input->shape.features);
}

/* Reads without taking room in the first-level cache. */
static __device__ __forceinline__ float2 load_once(const float2 *source) {
#ifdef __CUDA_ARCH__
    float2 value;
    asm("ld.global.nc.L1::no_allocate.v2.f32 {%0, %1}, [%2];"
        : "=f"(value.x), "=f"(value.y)
        : "l"(source));
    return value;
#else
    return *source;
#endif
}

/* A thread's points of two spectra. A window is real, so the right half of its spectrum is read
 * from the mirror image in the left one, which alone fits in the first-level cache. */
struct factors {
    const float2 *left, *right, *filters;

    __device__ factors(const float2 *window_spectrum, const float2 *filter_spectrum) {
        const place first = input_place(0);
        const place mirrored = {(ST_TILE - first.row) % ST_TILE, ST_TILE - first.column};
        left = window_spectrum + spectrum_index(first);
        right = window_spectrum + spectrum_index(mirrored);
        filters = filter_spectrum + spectrum_index(first);
    }

    __device__ st_complex window(int i) const {
        if (i < POINTS / 2)
            return unpacked(__ldg(left + i * WARP));
        const float2 value = __ldg(right - i * WARP);
        return {value.x, -value.y};
    }

    __device__ st_complex filter(int i) const {
        return unpacked(load_once(filters + i * WARP));
    }

    __device__ void next_feature() {
        left += TILE_POINTS;
        right += TILE_POINTS;
        filters += TILE_POINTS;
    }
};

/* Sets `points` to the signed responses of a pair of filters. With one feature there are no sums to
 * hold, which leaves the registers for having nearly all loads under way at once. */
template <bool OneFeature>
static __device__ __forceinline__ void respond(const st_tile &tile, const st_filter_bank &bank,
                                               int view, int pair, exchange_memory *memory,
                                               st_complex (&points)[POINTS]) {
    const int64_t stride = (int64_t)bank.features * TILE_POINTS;
    factors spectra((const float2 *)tile.spectra + view * stride,
                    (const float2 *)bank.spectra + pair * stride);
#pragma unroll
    for (int i = 0; i < POINTS; i++)
        points[i] = OneFeature ? st_product(spectra.window(i), spectra.filter(i)) : st_complex{};
#pragma unroll 1
    for (int feature = 0; !OneFeature && feature < bank.features; feature++) {
#pragma unroll
        for (int i = 0; i < POINTS; i++)
            points[i] = st_add_product(points[i], spectra.window(i), spectra.filter(i));
        spectra.next_feature();
    }
    transform(points, memory);
}

struct store_job {
    st_tile tile;
    st_filter_bank bank;
    st_map output;

    /* Stores one filter's part of a pair's responses, if the slab has that filter. */
    __device__ void store(const st_complex (&points)[POINTS], int view, int filter) const {
        const int feature = filter - output.first_feature;
        if (feature < 0 || feature >= output.shape.features)
            return;
        const int pitch = output.shape.level[tile.area.level].columns;
        const place first = output_place(0);
        float *target =
            st_area_corner(&output, view, feature, tile.area) + first.row * pitch + first.column;
#pragma unroll
        for (int i = 0; i < POINTS; i++) {
            const place at = output_place(i), offset = output_offset(i);
            const float response = filter % 2 ? points[i].im : points[i].re;
            if (at.row < tile.area.rows && at.column < tile.area.columns)
                target[offset.row * pitch + offset.column] =
                    bank.rectify ? fabsf(response) : response;
        }
    }

    __device__ void run(int task, exchange_memory *memory) const {
        const int view = task % tile.views, pair = output.first_feature / 2 + task / tile.views;
        st_complex points[POINTS];
        respond<false>(tile, bank, view, pair, memory, points);
        store(points, view, 2 * pair);
        store(points, view, 2 * pair + 1);
    }
};

st_status kernel_correlate_tile(const st_tile *tile, const st_filter_bank *bank,
                                const st_map *output) {
    return launch_tasks(store_job{*tile, *bank, *output},
                        (int64_t)tile->views * st_slab_pairs(output));
}

/* Bit m tells whether the mth point of each of a thread's columns is above `row`. */
static __device__ __forceinline__ unsigned points_above(int row) {
    const unsigned count = (unsigned)(row - output_place(0).row + WARP_ROWS - 1) / WARP_ROWS;
    return (1U << count) - 1;
}

/* The magnitudes of a warp's points in `area`, summed: the real parts' in even lanes, and the
 * imaginary parts' in odd ones. */
static __device__ __forceinline__ float warp_area_sum(const st_complex (&points)[POINTS],
                                                      st_area area) {
    const unsigned rows = points_above(area.top + area.rows) & ~points_above(area.top);
    st_complex sums[THREAD_COLUMNS] = {};
#pragma unroll
    for (int m = 0; m < TILE_WARPS; m++) {
#pragma unroll
        for (int column = 0; column < THREAD_COLUMNS; column++) {
            if (rows >> m & 1) {
                sums[column].re += fabsf(points[column * TILE_WARPS + m].re);
                sums[column].im += fabsf(points[column * TILE_WARPS + m].im);
            }
        }
    }
    st_complex total = {0, 0};
#pragma unroll
    for (int column = 0; column < THREAD_COLUMNS; column++) {
        const int x = output_place(column * TILE_WARPS).column - area.left;
        if (x >= 0 && x < area.columns)
            total = {total.re + sums[column].re, total.im + sums[column].im};
    }
    const bool is_odd = threadIdx.x % 2;
    float sum = (is_odd ? total.im : total.re) + exchange(is_odd ? total.re : total.im, 1);
#pragma unroll
    for (int lane_bits = 2; lane_bits < WARP; lane_bits *= 2)
        sum += exchange(sum, lane_bits);
    return sum;
}

/* A task is a few pairs on one view, whose spectrum stays in the first-level cache. Blocks that run
 * together have the same pairs, and share their spectra in the second-level one. */
template <bool OneFeature> struct sum_job {
    st_tile tile;
    st_filter_bank bank;
    st_pieces pieces;
    int all_pairs, task_pairs;
    float *sums;

    __device__ void run(int task, exchange_memory *memory) const {
        __shared__ float of_warp[TILE_WARPS][TASK_SUMS * 2]; /* by pair, piece and part */
        const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
        const int view = task % tile.views, first_pair = task / tile.views * task_pairs;
        const int pairs = min(task_pairs, all_pairs - first_pair);
#pragma unroll 1
        for (int pair = 0; pair < pairs; pair++) {
            st_complex points[POINTS];
            respond<OneFeature>(tile, bank, view, first_pair + pair, memory, points);
#pragma unroll 1
            for (int i = 0; i < pieces.count; i++) {
                const float sum = warp_area_sum(points, pieces.piece[i].area);
                if (lane < 2)
                    of_warp[warp][(pair * pieces.count + i) * 2 + lane] = sum;
            }
        }
        __syncthreads();

        const int slot = threadIdx.x, pair = slot / 2 / pieces.count;
        if (pair < pairs) {
            float sum = 0;
            for (const float *partial : of_warp)
                sum += partial[slot];
            st_add_piece(&pieces, slot / 2 % pieces.count, view, 2 * (first_pair + pair) + slot % 2,
                         bank.filters, sum, sums);
        }
    }
};

st_status kernel_sum_tile(const st_tile *tile, const st_filter_bank *bank, const st_pieces *pieces,
                          float *sums) {
    const int pairs = (int)st_parts(bank->filters, 2);
    const int64_t even_share = (int64_t)pairs * tile->views / card.multiprocessors / LEAST_WAVES;
    const int64_t most = st_min(MOST_TASK_PAIRS, TASK_SUMS / pieces->count);
    const int task_pairs = (int)st_min(st_max(even_share, 1), most);
    const int64_t tasks = tile->views * st_parts(pairs, task_pairs);
    if (bank->features == 1)
        return launch_tasks(sum_job<true>{*tile, *bank, *pieces, pairs, task_pairs, sums}, tasks);
    return launch_tasks(sum_job<false>{*tile, *bank, *pieces, pairs, task_pairs, sums}, tasks);
}
