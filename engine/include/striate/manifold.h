/* Neighbours, embeddings and dissimilarities of rows. Part of striate.h. */
#pragma once

/* Sets an N x k array on the host to the k nearest other rows of each of N: nearest first, by
 * Euclidean distance, and the lower index among equals. */
st_status st_nearest_rows(const st_tensor *rows, int k, int32_t *nearest);

/* What speeds up the search for eigenvectors. The result is the same within tolerance. */
typedef enum {
    ST_SOLVER_AUTO,
    ST_SOLVER_CHOLESKY,    /* a factor of the whole matrix */
    ST_SOLVER_MATRIX_FREE, /* sparse products only */
} st_solver;

typedef struct {
    int dims, neighbors;
    double regularizer;
    st_solver solver;
    int iterations; /* the most to take */
} st_lle_options;

typedef struct {
    bool converged;
    int iterations;
    st_solver solver;  /* the one that took the last step */
    int closed_groups; /* groups of rows with no neighbour outside; above 1, they collapse */
} st_lle_report;

/* Fails if the options could suit no rows. */
st_status st_lle_check(const st_lle_options *options);

/* Embeds N x D rows. `points` are the distinct ones, `coordinates` theirs, `eigenvalues` one for
 * each coordinate and `embedded` the coordinates of all N. */
st_status st_lle_fit(const st_tensor *rows, const st_lle_options *options, st_lle_report *report,
                     st_tensor **points, st_tensor **coordinates, st_tensor **eigenvalues,
                     st_tensor **embedded);

/* Gives new rows the weighted coordinates of their neighbours among the points. */
st_status st_lle_apply(const st_tensor *rows, const st_lle_options *options,
                       const st_tensor *points, const st_tensor *coordinates, st_tensor **embedded);

typedef enum { ST_CORRELATION, ST_EUCLIDEAN } st_metric;

/* N x N dissimilarities of N rows: 1 - Pearson's r, or distances. */
st_status st_rdm(const st_tensor *rows, st_metric metric, st_tensor **result);

typedef enum { ST_SPEARMAN, ST_KENDALL } st_rank_method;

typedef struct {
    double r;
    double p; /* one-sided; 1 if there were no permutations */
} st_rank_test;

/* Spearman's rho or Kendall's tau-a of what two symmetric matrices hold above their diagonals,
 * tested by permuting the rows and columns of one together. Runs on the host. */
st_status st_rdm_compare(const st_tensor *a, const st_tensor *b, st_rank_method method,
                         int permutations, uint64_t seed, st_rank_test *result);
