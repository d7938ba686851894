/* One small system of equations for each query, in double, by BLAS and LAPACK. */
#include "kernels/manifold.h"

#include <cblas.h>
#include <lapacke.h>

#include "core/parallel.h"

constexpr int STRIP_COLUMNS = 512; /* of the offsets at a time, so that they stay in the cache */

typedef struct {
    st_matrix queries, points;
    st_neighbors found;
    double regularizer;
    double *weights;
} weights_job;

/* Sets one triangle of the Gram matrix of the neighbours' offsets from a query. */
static void find_gram(const weights_job *job, int64_t query, double *offsets, double *gram) {
    const int k = job->found.count;
    for (int64_t first = 0; first < job->points.columns; first += STRIP_COLUMNS) {
        const st_matrix strip = st_column_block(job->points, first, STRIP_COLUMNS);
        const float *centre = (float *)st_row_block(job->queries, query, 1).values + first;
        const int width = (int)strip.columns;
        for (int64_t i = 0; i < k; i++) {
            const float *point = st_row_block(strip, job->found.indices[query * k + i], 1).values;
            for (int j = 0; j < width; j++)
                offsets[i * width + j] = (double)point[j] - centre[j];
        }
        cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, k, width, 1, offsets, width,
                    first ? 1 : 0, gram, k);
    }
}

static st_status weigh_neighbors(const void *job, int64_t query, void *scratch) {
    const weights_job *work = job;
    const int k = work->found.count;
    double *offsets = scratch, *gram = offsets + (int64_t)k * STRIP_COLUMNS;
    double *weights = work->weights + query * k;
    find_gram(work, query, offsets, gram);
    if (gram[0] == 0) {
        for (int i = 0; i < k; i++)
            weights[i] = i == 0;
        return ST_OK;
    }

    double trace = 0, sum = 0;
    for (int64_t i = 0; i < k; i++)
        trace += gram[i * k + i];
    for (int64_t i = 0; i < k; i++) {
        gram[i * k + i] += work->regularizer * trace;
        weights[i] = 1;
    }
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', k, 1, gram, k, weights, k) != 0)
        return ST_FAIL(ST_INVALID, "a row's neighbours fix no weights; use regularizer = 0.001");
    for (int i = 0; i < k; i++)
        sum += weights[i];
    for (int i = 0; i < k; i++)
        weights[i] /= sum;
    return ST_OK;
}

st_status kernel_local_weights(st_matrix queries, st_matrix points, st_neighbors found,
                               double regularizer, double *weights) {
    const weights_job job = {queries, points, found, regularizer, weights};
    const size_t k = found.count, scratch_bytes = k * (STRIP_COLUMNS + k) * sizeof(double);
    return st_parallel_for(queries.rows, scratch_bytes, weigh_neighbors, &job);
}
