/* tanh and log cosh of ICA's sources, from one exponential each. */
#include "kernels/ica.h"

#include <math.h>

#include "core/parallel.h"
#include "cpu/simd.h"

typedef struct {
    st_matrix sources, squashed, sums;
} squash_job;

static vec with_sign_of(vec signs, vec magnitudes) {
    return (vec)(((ivec)signs & INT32_MIN) | (ivec)magnitudes);
}

static st_status squash_run(const void *job, int64_t run, void *) {
    const squash_job *work = job;
    const st_matrix sources = st_row_block(work->sources, run * ST_SQUASH_RUN, ST_SQUASH_RUN);
    const st_matrix squashed = st_row_block(work->squashed, run * ST_SQUASH_RUN, ST_SQUASH_RUN);
    float *square_sums = st_row_block(work->sums, run, 1).values;
    float *log_cosh_sums = square_sums + sources.columns;

    for (int64_t column = 0; column < sources.columns; column += LANES) {
        const int64_t room = sources.columns - column;
        const float *source = (const float *)sources.values + column;
        float *target = (float *)squashed.values + column;
        vec squares = {}, sizes = {}, product = vec_splat(1);
        for (int64_t row = 0; row < sources.rows; row++) {
            const vec y = vec_load(source + row * sources.pitch);
            const vec factor = 0.5F + 0.5F * vec_exp(-2 * vec_abs(y));
            const vec tanh_size = vec_abs(vec_reciprocal(factor) - 1);
            vec_store_upto(target + row * squashed.pitch, with_sign_of(y, tanh_size), room);
            squares += tanh_size * tanh_size;
            sizes += vec_abs(y);
            product *= factor;
        }
        vec_store_upto(square_sums + column, squares, room);
        for (int lane = 0; lane < st_min(LANES, room); lane++)
            log_cosh_sums[column + lane] = sizes[lane] + logf(product[lane]);
    }
    return ST_OK;
}

st_status kernel_squash(st_matrix sources, st_matrix squashed, st_matrix sums) {
    const squash_job job = {sources, squashed, sums};
    return st_parallel_for(st_parts(sources.rows, ST_SQUASH_RUN), 0, squash_run, &job);
}
