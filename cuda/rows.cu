/* Passes over the rows and columns of a matrix. They are bound by memory, and each has to suit a
 * few rows of millions of values as well as very many short ones. */
#include "kernels/algebra.h"

#include "reduce.cuh"

constexpr int THREADS = 256;
constexpr int MOST_THREADS = 1024;
constexpr int MOST_GRID_ROWS = 65535;
constexpr int TILE_COLUMNS = 64;
constexpr int LOADS_A_THREAD = 8; /* enough in flight to hide the memory's latency */

static __device__ __forceinline__ float *row_of(const st_matrix &matrix, int64_t row) {
    return (float *)matrix.values + row * matrix.pitch;
}

/* A thread keeps to one column, and so reads its offset and scale once. Source and target may be
 * the same, so all of a thread's loads are written ahead of its stores. */
template <typename From, typename To>
static __global__ void convert(st_matrix source, const double *offsets, const double *scales,
                               st_matrix target) {
    const int64_t column = grid_thread();
    if (column >= source.columns)
        return;
    const double offset = offsets ? offsets[column] : 0, scale = scales ? scales[column] : 1;
    const From *from = (const From *)source.values + column;
    To *to = (To *)target.values + column;
    const int64_t step = (int64_t)gridDim.y * blockDim.y * LOADS_A_THREAD;
    for (int64_t top = ((int64_t)blockIdx.y * blockDim.y + threadIdx.y) * LOADS_A_THREAD;
         top < source.rows; top += step) {
        From values[LOADS_A_THREAD];
#pragma unroll
        for (int i = 0; i < LOADS_A_THREAD; i++)
            values[i] = top + i < source.rows ? from[(top + i) * source.pitch] : 0;
#pragma unroll
        for (int i = 0; i < LOADS_A_THREAD; i++)
            if (top + i < source.rows)
                to[(top + i) * target.pitch] = (To)((values[i] - offset) * scale);
    }
}

st_status kernel_convert(st_matrix source, const double *offsets, const double *scales,
                         st_matrix target) {
    const bool to_double = target.precision == ST_DOUBLE;
    const auto from_float = to_double ? convert<float, double> : convert<float, float>;
    const auto from_double = to_double ? convert<double, double> : convert<double, float>;
    const int64_t runs = st_parts(source.rows, LOADS_A_THREAD);
    const dim3 block(TILE_COLUMNS, THREADS / TILE_COLUMNS);
    const dim3 grid(st_parts(source.columns, block.x),
                    st_min(st_parts(runs, block.y), MOST_GRID_ROWS));
    return launch(source.precision == ST_DOUBLE ? from_double : from_float, grid, block, 0, source,
                  offsets, scales, target);
}

static __global__ void accumulate(const float *values, int64_t count, double *totals) {
    const int64_t i = grid_thread();
    if (i < count)
        totals[i] += values[i];
}

st_status kernel_accumulate(const float *values, int64_t count, double *totals) {
    return launch(accumulate, st_parts(count, THREADS), THREADS, 0, values, count, totals);
}

static __global__ void square(double *values, int64_t count) {
    const int64_t i = grid_thread();
    if (i < count)
        values[i] *= values[i];
}

st_status kernel_square(double *values, int64_t count) {
    return launch(square, st_parts(count, THREADS), THREADS, 0, values, count);
}

static __global__ void offset_log(const float *values, int64_t count, float offset,
                                  float *results) {
    const int64_t i = grid_thread();
    if (i < count)
        results[i] = logf(values[i] + offset);
}

st_status kernel_offset_log(const float *values, int64_t count, float offset, float *results) {
    return launch(offset_log, st_parts(count, THREADS), THREADS, 0, values, count, offset, results);
}

/* A block takes a warp's width of columns, and its warps take turns at the rows. */
static __global__ void __launch_bounds__(MOST_THREADS)
    average_columns(st_matrix source, const double *centres, double *means) {
    __shared__ double sums[MOST_THREADS / WARP][WARP];
    const int64_t column = grid_thread();
    double sum = 0;
    if (column < source.columns) {
        const double centre = centres ? centres[column] : 0;
#pragma unroll LOADS_A_THREAD
        for (int64_t row = threadIdx.y; row < source.rows; row += blockDim.y) {
            const double value = row_of(source, row)[column] - centre;
            sum += centres ? value * value : value;
        }
    }
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || column >= source.columns)
        return;
    for (unsigned warp = 1; warp < blockDim.y; warp++)
        sum += sums[warp][threadIdx.x];
    means[column] = sum / (double)source.rows;
}

st_status kernel_column_means(st_matrix source, const double *centres, double *means) {
    const int64_t warps = st_min(st_parts(source.rows, 4 * LOADS_A_THREAD), MOST_THREADS / WARP);
    return launch(average_columns, st_parts(source.columns, WARP), dim3(WARP, warps), 0, source,
                  centres, means);
}

/* The kernels below give each row a block, of a size that goes with the row's length. */
template <typename Kernel, typename... Arguments>
static st_status launch_by_rows(Kernel kernel, st_matrix source, const Arguments &...arguments) {
    const int64_t wanted = st_round_up(st_parts(st_max(source.columns, 1), LOADS_A_THREAD), WARP);
    return launch(kernel, source.rows, st_min(wanted, MOST_THREADS), 0, source, arguments...);
}

static __global__ void __launch_bounds__(MOST_THREADS)
    find_outside(st_matrix source, float low, float high, int64_t *firsts) {
    const float *values = row_of(source, blockIdx.x);
    int64_t first = source.columns;
#pragma unroll LOADS_A_THREAD
    for (int64_t i = threadIdx.x; i < source.columns; i += blockDim.x)
        if (!(values[i] >= low && values[i] <= high))
            first = st_min(first, i);
    first = block_reduce(first, [](int64_t a, int64_t b) { return st_min(a, b); });
    if (threadIdx.x == 0)
        firsts[blockIdx.x] = first < source.columns ? first : -1;
}

st_status kernel_find_outside(st_matrix source, float low, float high, int64_t *firsts) {
    return launch_by_rows(find_outside, source, low, high, firsts);
}

struct row_peak {
    float value;
    int64_t column;
};

static __device__ __forceinline__ row_peak higher_peak(row_peak a, row_peak b) {
    const float height = fabsf(a.value), other = fabsf(b.value);
    return height > other || (height == other && a.column < b.column) ? a : b;
}

static __global__ void __launch_bounds__(MOST_THREADS) find_peaks(st_matrix source, float *peaks) {
    const float *values = row_of(source, blockIdx.x);
    row_peak peak = {0, source.columns};
#pragma unroll LOADS_A_THREAD
    for (int64_t i = threadIdx.x; i < source.columns; i += blockDim.x)
        peak = higher_peak(peak, {values[i], i});
    peak = block_reduce(peak, [](row_peak a, row_peak b) { return higher_peak(a, b); });
    if (threadIdx.x == 0)
        peaks[blockIdx.x] = peak.value;
}

st_status kernel_row_peaks(st_matrix source, float *peaks) {
    return launch_by_rows(find_peaks, source, peaks);
}

static __device__ __forceinline__ void scale_row(const st_matrix &source, double factor,
                                                 const st_matrix &target) {
    const float *values = row_of(source, blockIdx.x);
    float *results = row_of(target, blockIdx.x);
    for (int64_t i = threadIdx.x; i < source.columns; i += blockDim.x)
        results[i] = (float)(values[i] * factor);
}

static __global__ void __launch_bounds__(MOST_THREADS)
    scale_rows(st_matrix matrix, const double *factors) {
    scale_row(matrix, factors[blockIdx.x], matrix);
}

st_status kernel_scale_rows(st_matrix matrix, const double *factors) {
    return launch_by_rows(scale_rows, matrix, factors);
}

/* In double, where no float's square overflows or vanishes. */
static __global__ void __launch_bounds__(MOST_THREADS)
    normalize_rows(st_matrix source, st_matrix target) {
    const float *values = row_of(source, blockIdx.x);
    double squares = 0;
#pragma unroll LOADS_A_THREAD
    for (int64_t i = threadIdx.x; i < source.columns; i += blockDim.x)
        squares += (double)values[i] * values[i];
    const double length = sqrt(block_sum(squares));
    scale_row(source, length > 0 ? 1 / length : 0, target);
}

st_status kernel_normalize_rows(st_matrix source, st_matrix target) {
    return launch_by_rows(normalize_rows, source, target);
}
