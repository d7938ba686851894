/* Sums over rows, and the dissimilarities that a Gram matrix implies. */
#include "kernels/manifold.h"

#include <string.h>

#include "core/parallel.h"

constexpr int SUMS = 64; /* independent, so that they can be the lanes of vectors */
constexpr int MIRROR_TILE = 64;

typedef struct {
    st_matrix source;
    void *results;
} row_job;

static const float *row_of(const row_job *job, int64_t row) {
    return st_row_block(job->source, row, 1).values;
}

static st_status fingerprint_row(const void *job, int64_t row, void *) {
    const row_job *work = job;
    const float *values = row_of(work, row);
    uint64_t sum = 0;
    for (int64_t i = 0; i < work->source.columns; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        sum += st_fingerprint(bits, i);
    }
    ((uint64_t *)work->results)[row] = sum;
    return ST_OK;
}

st_status kernel_fingerprint_rows(st_matrix source, uint64_t *fingerprints) {
    return st_parallel_for(source.rows, 0, fingerprint_row, &(row_job){source, fingerprints});
}

/* The sum of a row's values or of their squares, in double. */
static inline double sum_row(const row_job *job, int64_t row, bool squares) {
    const float *values = row_of(job, row);
    double sums[SUMS] = {}, total = 0;
    for (int64_t first = 0; first < job->source.columns; first += SUMS)
        for (int64_t i = 0; i < st_min(SUMS, job->source.columns - first); i++)
            sums[i] += (double)values[first + i] * (squares ? values[first + i] : 1);
    for (int i = 0; i < SUMS; i++)
        total += sums[i];
    return total;
}

static st_status square_row(const void *job, int64_t row, void *) {
    const row_job *work = job;
    ((float *)work->results)[row] = (float)sum_row(work, row, true);
    return ST_OK;
}

st_status kernel_row_norms(st_matrix source, float *norms) {
    return st_parallel_for(source.rows, 0, square_row, &(row_job){source, norms});
}

static st_status average_row(const void *job, int64_t row, void *) {
    const row_job *work = job;
    ((double *)work->results)[row] = sum_row(work, row, false) / (double)work->source.columns;
    return ST_OK;
}

st_status kernel_row_means(st_matrix source, double *means) {
    return st_parallel_for(source.rows, 0, average_row, &(row_job){source, means});
}

typedef struct {
    st_metric metric;
    st_matrix gram, result;
} gram_job;

/* Sets a strip of the lower triangle's columns, and its mirror image. */
static st_status compare_strip(const void *job, int64_t index, void *) {
    const gram_job work = *(const gram_job *)job;
    const double *gram = work.gram.values;
    float *result = work.result.values;
    const int64_t left = index * MIRROR_TILE, pitch = work.gram.pitch;
    for (int64_t i = left; i < work.gram.rows; i++)
        for (int64_t j = left; j < st_min(left + MIRROR_TILE, i + 1); j++) {
            const float value = st_dissimilarity(work.metric, gram[i * pitch + i],
                                                 gram[j * pitch + j], gram[i * pitch + j]);
            result[i * work.result.pitch + j] = value;
            result[j * work.result.pitch + i] = value;
        }
    return ST_OK;
}

st_status kernel_dissimilarities(st_metric metric, st_matrix gram, st_matrix result) {
    const gram_job job = {metric, gram, result};
    return st_parallel_for(st_parts(gram.rows, MIRROR_TILE), 0, compare_strip, &job);
}
