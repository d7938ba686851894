/* Element-wise operations. They wait on memory, so one kernel with a switch serves them all. */
#include "kernels/operation.h"
#include "kernels/tensor.h"
#include "runtime.cuh"

constexpr int THREADS = 256;
constexpr int VALUES_A_THREAD = 4;
constexpr int SQUARE = 32;
constexpr int SQUARE_THREAD_ROWS = 8;

/* Where the operands keep one value of a walk. */
struct offsets {
    int64_t input[ST_MOST_INPUTS], output;
};

/* Dividing is most of the work, and is several times faster in 32 bits. */
static __device__ __forceinline__ int64_t quotient(int64_t a, int64_t b) {
    return (a | b) >> 32 ? a / b : (uint32_t)a / (uint32_t)b;
}

/* For a position in row-major order of the first `dims` dimensions. */
static __device__ __forceinline__ offsets offsets_at(const st_walk &walk, int dims,
                                                     int64_t position) {
    offsets at = {};
    for (int dim = dims - 1; dim >= 0; dim--) {
        const int64_t rest = dim > 0 ? quotient(position, walk.shape[dim]) : 0;
        const int64_t index = position - rest * walk.shape[dim];
#pragma unroll
        for (int i = 0; i < ST_MOST_INPUTS; i++)
            at.input[i] += index * walk.input[i].stride[dim];
        at.output += index * walk.output.stride[dim];
        position = rest;
    }
    return at;
}

static __device__ __forceinline__ float value_at(const st_strided &input, int64_t offset) {
    return input.data ? input.data[offset] : input.constant;
}

/* All of a thread's loads start before its first result is needed. */
template <bool is_dense>
static __global__ void operate(st_operation operation, const __grid_constant__ st_walk walk) {
    const int64_t first = (int64_t)blockIdx.x * THREADS * VALUES_A_THREAD + threadIdx.x;
    float values[VALUES_A_THREAD][ST_MOST_INPUTS];
    int64_t targets[VALUES_A_THREAD];
#pragma unroll
    for (int turn = 0; turn < VALUES_A_THREAD; turn++) {
        const int64_t position = st_min(first + turn * THREADS, walk.count - 1);
        const offsets at = is_dense ? offsets{{position, position, position}, position}
                                    : offsets_at(walk, walk.dims, position);
#pragma unroll
        for (int i = 0; i < ST_MOST_INPUTS; i++)
            values[turn][i] = value_at(walk.input[i], at.input[i]);
        targets[turn] = at.output;
    }
#pragma unroll
    for (int turn = 0; turn < VALUES_A_THREAD; turn++)
        if (first + turn * THREADS < walk.count)
            walk.output.data[targets[turn]] =
                st_operate(operation, values[turn][0], values[turn][1], values[turn][2]);
}

/* A square goes through shared memory, so that both the reads and the writes coalesce. */
static __global__ void transpose(const __grid_constant__ st_walk walk, unsigned squares_down,
                                 unsigned squares_across) {
    __shared__ float square[SQUARE][SQUARE + 1]; /* padded, to spread a column over the banks */
    const int last = walk.dims - 1;
    const int64_t left = (int64_t)(blockIdx.x % squares_across) * SQUARE;
    const int64_t top = (int64_t)(blockIdx.x / squares_across % squares_down) * SQUARE;
    const int64_t height = walk.shape[last - 1] - top, width = walk.shape[last] - left;
    const offsets matrix = offsets_at(walk, last - 1, blockIdx.x / squares_across / squares_down);
    const float *source = walk.input[0].data + matrix.input[0] + top;
    float *target = walk.output.data + matrix.output + left;
#pragma unroll
    for (int turn = 0; turn < SQUARE; turn += SQUARE_THREAD_ROWS) {
        const int row = threadIdx.x, column = threadIdx.y + turn;
        if (row < height && column < width)
            square[row][column] = source[(left + column) * walk.input[0].stride[last] + row];
    }
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < SQUARE; turn += SQUARE_THREAD_ROWS) {
        const int row = threadIdx.y + turn, column = threadIdx.x;
        if (row < height && column < width)
            target[(top + row) * walk.output.stride[last - 1] + column] = square[row][column];
    }
}

st_status kernel_elementwise(st_operation operation, const st_walk *walk) {
    if (walk->is_transposition) {
        const int64_t rows = walk->shape[walk->dims - 2], columns = walk->shape[walk->dims - 1];
        const unsigned down = st_parts(rows, SQUARE), across = st_parts(columns, SQUARE);
        return launch(transpose, walk->count / (rows * columns) * down * across,
                      dim3(SQUARE, SQUARE_THREAD_ROWS), 0, *walk, down, across);
    }
    bool is_dense = walk->output.is_dense;
    for (const st_strided &input : walk->input)
        is_dense &= input.is_dense || !input.data;
    return launch(is_dense ? operate<true> : operate<false>,
                  st_parts(walk->count, THREADS * VALUES_A_THREAD), THREADS, 0, operation, *walk);
}
