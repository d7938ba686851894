/* tanh and log cosh of ICA's sources, from one exponential each. */
#include "kernels/ica.h"

#include "runtime.cuh"

constexpr int THREADS = 128;

/* A thread sums one run of one column, so a warp reads along rows and nothing is shared. */
static __global__ void squash(st_matrix sources, st_matrix squashed, st_matrix sums) {
    const int64_t run = grid_thread() / sources.columns, column = grid_thread() % sources.columns;
    const int64_t first = run * ST_SQUASH_RUN, end = st_min(first + ST_SQUASH_RUN, sources.rows);
    if (first >= end)
        return;
    const float *__restrict__ source = (const float *)sources.values + column;
    float *__restrict__ target = (float *)squashed.values + column;

    float squares = 0, sizes = 0, product = 1;
#pragma unroll 8
    for (int64_t row = first; row < end; row++) {
        const float y = __ldg(source + row * sources.pitch);
        const float factor = 0.5F + 0.5F * expf(-2 * fabsf(y));
        const float tanh_size = 1 / factor - 1;
        target[row * squashed.pitch] = copysignf(tanh_size, y);
        squares += tanh_size * tanh_size;
        sizes += fabsf(y);
        product *= factor;
    }
    float *run_sums = (float *)sums.values + run * sums.pitch;
    run_sums[column] = squares;
    run_sums[sources.columns + column] = sizes + logf(product);
}

st_status kernel_squash(st_matrix sources, st_matrix squashed, st_matrix sums) {
    const int64_t threads = st_parts(sources.rows, ST_SQUASH_RUN) * sources.columns;
    return launch(squash, (unsigned)st_parts(threads, THREADS), THREADS, 0, sources, squashed,
                  sums);
}
