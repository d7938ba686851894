/* Neighbours of rows, their dissimilarities, and the sparse matrices that are made of them. */
#pragma once

#include "core/random.h"
#include "kernels/algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each of some rows, `count` other rows: nearest first, and the lower index among equals. */
typedef struct {
    int32_t *indices;
    int count;
} st_neighbors;

/* What is known when neighbours are chosen. With x a query and y a point, both centred,
 * |x|^2 + |y|^2 - 2 x.y is their squared distance to within slack (|x|^2 + |y|^2) + floor. */
typedef struct {
    st_matrix queries, points;              /* floats, as they were given */
    st_matrix products;                     /* x.y, in floats: a row for each query */
    const float *query_norms, *point_norms; /* |x|^2 and |y|^2 */
    float slack, floor;
    int64_t first_self; /* query i is point first_self + i and must not find it; or -1 */
} st_neighbor_search;

/* A matrix in compressed rows. No row names a column twice. */
typedef struct {
    int64_t rows;
    int64_t *starts; /* row i has the entries from starts[i] up to starts[i + 1] */
    int32_t *columns;
    double *doubles;
    float *floats; /* the same values, for products in single precision */
} st_sparse;

constexpr int ST_MOST_TERMS = 3;

/* target = scale sparse source + the sum of factor x values over the terms. All are of the target's
 * precision, and the terms have its shape. A term may be the target; the source may not. */
typedef struct {
    st_sparse sparse;
    double scale;
    st_matrix source, target;
    int term_count;
    struct {
        double factor;
        st_matrix values;
    } terms[ST_MOST_TERMS];
} st_sparse_product;

/* One value's share of its row's fingerprint. */
ST_INLINE uint64_t st_fingerprint(uint32_t bits, int64_t column) {
    const uint32_t negative_zero = 0x80000000U;
    st_random mixer = {(uint64_t)column << 32 | (bits == negative_zero ? 0 : bits)};
    return st_random_bits(&mixer);
}

/* The dissimilarity of centred rows x and y, from x.x, y.y and x.y. */
ST_INLINE float st_dissimilarity(st_metric metric, double xx, double yy, double xy) {
    const double rounding = 1e-14; /* equal rows must give 0, however their sums were ordered */
    if (metric == ST_EUCLIDEAN) {
        const double squared = xx + yy - 2 * xy;
        return squared > rounding * (xx + yy) ? (float)sqrt(squared) : 0;
    }
    const double gap = 1 - xy / sqrt(xx * yy);
    return gap > rounding ? (float)gap : 0;
}

/* The sum of st_fingerprint over each row of floats. */
ST_KERNEL st_status kernel_fingerprint_rows(st_matrix source, uint64_t *fingerprints);

/* The sum of squares of each row of floats, added in double. */
ST_KERNEL st_status kernel_row_norms(st_matrix source, float *norms);

/* The mean of each row of floats. That of a constant row is exact. */
ST_KERNEL st_status kernel_row_means(st_matrix source, double *means);

/* Rules out what points it can by the estimates, and measures the others in double. */
ST_KERNEL st_status kernel_select_neighbors(const st_neighbor_search *search, st_neighbors found);

/* For each query, the weights of its neighbours among the points that sum to 1 and best rebuild
 * it, with regularizer x trace added to the diagonal of the offsets' Gram matrix. A query that
 * equals its first neighbour gives all its weight to that. */
ST_KERNEL st_status kernel_local_weights(st_matrix queries, st_matrix points, st_neighbors found,
                                         double regularizer, double *weights);

ST_KERNEL st_status kernel_sparse_multiply(const st_sparse_product *product);

/* Sets a matrix of doubles to the block of A'A whose first row and first column are `first`. It
 * must reach far enough to the right to hold every entry of its rows. */
ST_KERNEL st_status kernel_sparse_gram(st_sparse a, st_sparse a_transposed, int64_t first,
                                       st_matrix block);

/* A whole symmetric matrix of floats, from the lower triangle of a Gram matrix of doubles. */
ST_KERNEL st_status kernel_dissimilarities(st_metric metric, st_matrix gram, st_matrix result);

struct st_manifold_kernels {
    __typeof__(kernel_fingerprint_rows) *fingerprint_rows;
    __typeof__(kernel_row_norms) *row_norms;
    __typeof__(kernel_row_means) *row_means;
    __typeof__(kernel_select_neighbors) *select_neighbors;
    __typeof__(kernel_local_weights) *local_weights;
    __typeof__(kernel_sparse_multiply) *sparse_multiply;
    __typeof__(kernel_sparse_gram) *sparse_gram;
    __typeof__(kernel_dissimilarities) *dissimilarities;
};

#ifdef __cplusplus
}
#endif
