#include "learn/ica_rotation.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "learn/eigen.h"

st_status st_host_product(st_matrix a, st_matrix b, st_matrix product) {
    const st_backend *cpu;
    ST_TRY(st_backend_of(ST_CPU, &cpu));
    return cpu->algebra->multiply(1, a, b, 0, product);
}

st_status st_orthogonalise(double *matrix, int64_t size) {
    ST_ARENA(host, &st_host_heap);
    const st_matrix whole = st_doubles(matrix, size, size);
    const st_matrix left = st_arena_matrix(&host, ST_DOUBLE, size, size);
    const st_matrix right = st_arena_matrix(&host, ST_DOUBLE, size, size);
    double *squares = st_arena_take(&host, size, sizeof *squares);
    ST_TRY(host.status);

    /* With A = U S V', the rows of U'A are those of V' times S, and the result is U V'. */
    ST_TRY(st_host_product(whole, st_transposed(whole), left));
    ST_TRY(st_symmetric_eigen(left.values, size, size, squares));
    ST_TRY(st_host_product(left, whole, right));
    for (int64_t i = 0; i < size; i++) {
        double *row = st_row_block(right, i, 1).values;
        const double scale = 1 / sqrt(fmax(squares[i], DBL_EPSILON * squares[0] + DBL_MIN));
        for (int64_t j = 0; j < size; j++)
            row[j] *= scale;
    }
    return st_host_product(st_transposed(left), right, whole);
}

/* As I + D/2 = 2I - (I - D/2), the result is 2 (I - D/2)^-1 W - W. */
st_status st_turn(const double *rotation, const double *angles, int64_t size, double *turned) {
    ST_ARENA(host, &st_host_heap);
    double *system = st_arena_take(&host, size * size, sizeof *system);
    double *solution = st_arena_take(&host, size * size, sizeof *solution);
    int *pivots = st_arena_take(&host, size, sizeof *pivots);
    ST_TRY(host.status);

    /* LAPACK's matrices go by columns, and D's transpose is -D. */
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++) {
            system[i * size + j] = (i == j) + angles[i * size + j] / 2;
            solution[i * size + j] = rotation[j * size + i];
        }
    const int n = (int)size;
    if (LAPACKE_dgesv_work(LAPACK_COL_MAJOR, n, n, system, n, pivots, solution, n) != 0)
        return ST_FAIL(ST_INVALID, "a step of the search could not be solved for");
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            turned[i * size + j] = 2 * solution[j * size + i] - rotation[i * size + j];
    return st_check_interrupt();
}

/* The step takes W to E[tanh(y) z'] - diag(E[1 - tanh^2 y]) W and orthogonalises that. As z = W'y,
 * W is a factor of both terms, and the cosines of the move are the diagonal of what is left. */
st_status st_fastica_step(const st_sources *sources, double *step, double *change) {
    const int64_t size = sources->size;
    memcpy(step, sources->products, size * size * sizeof *step);
    for (int64_t i = 0; i < size; i++)
        step[i * size + i] = -sources->peakedness[i];
    ST_TRY(st_orthogonalise(step, size));
    *change = 0;
    for (int64_t i = 0; i < size; i++)
        *change = fmax(*change, 1 - fabs(step[i * size + i]));
    return ST_OK;
}
