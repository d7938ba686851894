/* The three steps of LAPACK's dsyevd, taken one by one: so Ctrl-C is heard during the long ones,
 * and only the vectors that are wanted go through the last. LAPACK's matrices are column-major,
 * which makes its columns our rows. */
#include "learn/eigen.h"

#include <cblas.h>
#include <inttypes.h>
#include <lapacke.h>
#include <string.h>

#include "core/integer.h"
#include "core/memory.h"

constexpr int LARGEST_SIZE = 32000; /* the workspace is counted in an int */
constexpr int PANEL = 32;
constexpr int LAST_BLOCK = 256;
constexpr int VECTORS_A_CALL = 256;

/* Reduces the first columns of a matrix. LAPACKE does not declare it. */
void dlatrd_(const char *triangle, const int *size, const int *columns, double *matrix,
             const int *pitch, double *subdiagonal, double *factors, double *update,
             const int *update_pitch, size_t triangle_length);

/* A = Q T Q', where Q is a product of reflections that are kept in A's lower triangle. */
typedef struct {
    int size;
    double *matrix, *factors;
    double *diagonal, *subdiagonal;
    double *work;
    int work_count;
} reduction;

static st_status check_solved(int failure) {
    return failure ? ST_FAIL(ST_INVALID, "the eigenvalues did not converge") : st_check_interrupt();
}

static st_status make_tridiagonal(const reduction *form) {
    const int size = form->size, panel = PANEL;
    const int64_t step = size + 1; /* along the diagonal */
    int done = 0;
    for (; size - done > LAST_BLOCK; done += panel) {
        const int left = size - done;
        double *corner = form->matrix + done * step;
        dlatrd_("L", &left, &panel, corner, &size, form->subdiagonal + done, form->factors + done,
                form->work, &size, 1);
        cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, left - panel, panel, -1,
                     corner + panel, size, form->work + panel, size, 1, corner + panel * step,
                     size);
        for (int i = 0; i < panel; i++)
            form->diagonal[done + i] = corner[i * step];
        ST_TRY(st_check_interrupt());
    }
    return check_solved(LAPACKE_dsytrd_work(
        LAPACK_COL_MAJOR, 'L', size - done, form->matrix + done * step, size, form->diagonal + done,
        form->subdiagonal + done, form->factors + done, form->work, form->work_count));
}

/* Turns eigenvectors of T into those of A. */
static st_status reflect(const reduction *form, double *vectors, int64_t count) {
    for (int64_t first = 0; first < count; first += VECTORS_A_CALL)
        ST_TRY(check_solved(LAPACKE_dormtr_work(
            LAPACK_COL_MAJOR, 'L', 'L', 'N', form->size, (int)st_min(VECTORS_A_CALL, count - first),
            form->matrix, form->size, form->factors, vectors + first * form->size, form->size,
            form->work, form->work_count)));
    return ST_OK;
}

st_status st_symmetric_eigen(double *matrix, int64_t size, int64_t count, double *values) {
    if (size > LARGEST_SIZE)
        return ST_FAIL(ST_INVALID, "a matrix of %" PRId64 " rows is too large to factorise", size);
    const int n = (int)size, index_count = 3 + 5 * n;
    reduction form = {.size = n, .matrix = matrix, .work_count = 1 + 2 * PANEL * n + n * n};
    ST_ARENA(host, &st_host_heap);
    double *vectors = st_arena_take(&host, size * size + 3 * size, sizeof *vectors);
    form.work = st_arena_take(&host, form.work_count, sizeof *form.work);
    int *indices = st_arena_take(&host, index_count, sizeof *indices);
    ST_TRY(host.status);
    form.diagonal = vectors + size * size;
    form.subdiagonal = form.diagonal + size;
    form.factors = form.subdiagonal + size;

    ST_TRY(make_tridiagonal(&form));
    ST_TRY(check_solved(LAPACKE_dstedc_work(LAPACK_COL_MAJOR, 'I', n, form.diagonal,
                                            form.subdiagonal, vectors, n, form.work,
                                            form.work_count, indices, index_count)));
    ST_TRY(reflect(&form, vectors + (size - count) * size, count));
    for (int64_t i = 0; i < count; i++) {
        values[i] = form.diagonal[size - 1 - i];
        memcpy(matrix + i * size, vectors + (size - 1 - i) * size, size * sizeof *vectors);
    }
    return ST_OK;
}
