/* The two-dimensional Fourier transform of a tile, by one block that holds it in registers.
 *
 * Moving a tile through shared memory takes almost half as long as all the arithmetic, so it moves
 * only twice. Each thread has 32 points, and the block makes three passes over them:
 *
 *     1. rounds of 32 along the rows            then each warp exchanges its own points
 *     2. rounds of 4 along, and 8 down          then all warps exchange theirs
 *     3. rounds of 16 down the columns */
#pragma once

#include "runtime.cuh"

using st_lanes = float;
#include "kernels/butterflies.h"

constexpr int POINTS = 32;
constexpr int TILE_POINTS = ST_TILE * ST_TILE;
constexpr int TILE_THREADS = TILE_POINTS / POINTS;
constexpr int TILE_WARPS = TILE_THREADS / WARP;
constexpr int WARP_ROWS = ST_TILE / TILE_WARPS;
constexpr int ROW_LANES = ST_TILE / POINTS;
constexpr int THREAD_COLUMNS = POINTS / TILE_WARPS; /* in the output */

/* The extra column spreads a warp's accesses over all banks, in either direction. */
struct exchange_memory {
    float2 at[TILE_WARPS][POINTS][WARP + 1];
};

struct place {
    int row, column;
};

/* Where a thread's point `i` lies before the transform. */
static __device__ __forceinline__ place input_place(int i) {
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    return {warp + lane % WARP_ROWS * TILE_WARPS, lane / WARP_ROWS + i * ROW_LANES};
}

/* After it, the points lie in two columns: this far from the thread's first. */
static __device__ __forceinline__ place output_offset(int i) {
    return {i % TILE_WARPS * WARP_ROWS, i / TILE_WARPS * WARP};
}

/* Their rows are the same for the whole warp. */
static __device__ __forceinline__ place output_place(int i) {
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const place offset = output_offset(i);
    return {warp / 2 + offset.row, warp % 2 * THREAD_COLUMNS * WARP + lane + offset.column};
}

/* Spectra are stored so that a warp reads each of its input points from one run of memory. */
static __device__ __forceinline__ int spectrum_index(place at) {
    return (at.row % TILE_WARPS * ST_TILE + at.column) * WARP_ROWS + at.row / TILE_WARPS;
}

static __device__ __forceinline__ st_complex unpacked(float2 value) {
    return {value.x, value.y};
}

static __device__ __forceinline__ float2 packed(st_complex value) {
    return make_float2(value.re, value.im);
}

/* The second pass, on a warp's part of the memory. A thread has one column of it to itself. */
static __device__ __forceinline__ void middle_pass(float2 (*part)[WARP + 1], int lane) {
    st_complex points[WARP_ROWS][ROW_LANES];
#pragma unroll
    for (int row = 0; row < WARP_ROWS; row++) {
#pragma unroll
        for (int q = 0; q < ROW_LANES; q++)
            points[row][q] = unpacked(part[q * WARP_ROWS + row][lane]);
        st_second_round(points[row], ROW_LANES, lane);
    }
#pragma unroll
    for (int q = 0; q < ROW_LANES; q++) {
        st_complex column[WARP_ROWS];
#pragma unroll
        for (int row = 0; row < WARP_ROWS; row++)
            column[row] = points[row][q];
        st_first_round(column, WARP_ROWS);
#pragma unroll
        for (int row = 0; row < WARP_ROWS; row++)
            part[row * ROW_LANES + q][lane] = packed(column[row]);
    }
}

/* Every thread of the block must call. */
static __device__ __forceinline__ void transform(st_complex (&points)[POINTS],
                                                 exchange_memory *memory) {
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    st_first_round(points, POINTS);

    /* Waiting for the last transform's readers only now lets the warps drift apart in between, so
     * that some compute while others load. */
    __syncthreads();
#pragma unroll
    for (int k = 0; k < POINTS; k++)
        memory->at[warp][lane][k] = packed(points[k]);
    __syncwarp();
    middle_pass(memory->at[warp], lane);
    __syncthreads();

#pragma unroll
    for (int column = 0; column < THREAD_COLUMNS; column++) {
        st_complex *values = points + column * TILE_WARPS;
#pragma unroll
        for (int q = 0; q < TILE_WARPS; q++)
            values[q] = unpacked(memory->at[q][warp * THREAD_COLUMNS + column][lane]);
        st_second_round(values, TILE_WARPS, warp / 2);
    }
}
