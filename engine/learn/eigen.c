#include "learn/eigen.h"

#include <inttypes.h>
#include <lapacke.h>
#include <string.h>

#include "core/memory.h"

/* The workspace, of twice the matrix's size, is counted in an int. */
enum { LARGEST_SIZE = 32000 };

st_status st_symmetric_eigen(double *matrix, int64_t size, int64_t count, double *values) {
    if (size > LARGEST_SIZE)
        return ST_FAIL(ST_INVALID, "a matrix of %" PRId64 " rows is too large to factorise", size);
    const int n = (int)size, work_count = 1 + 70 * n + 2 * n * n, index_count = 3 + 5 * n;
    ST_ARENA(host, &st_host_heap);
    double *ascending = st_arena_take(&host, size, sizeof *ascending);
    double *work = st_arena_take(&host, work_count, sizeof *work);
    int *indices = st_arena_take(&host, index_count, sizeof *indices);
    ST_TRY(host.status);
    if (LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, matrix, n, ascending, work, work_count,
                            indices, index_count) != 0)
        return ST_FAIL(ST_INVALID, "the eigenvalues did not converge");
    for (int64_t i = 0; i < count; i++) {
        values[i] = ascending[size - 1 - i];
        memcpy(work + i * size, matrix + (size - 1 - i) * size, size * sizeof *work);
    }
    memcpy(matrix, work, count * size * sizeof *work);
    return st_check_interrupt();
}
