/* Each step finds the best block of vectors X in the span of the last X, its preconditioned
 * residuals W and the last step P. The long vectors never leave the device; the host sees only
 * their products with one another. */
#include "learn/lobpcg.h"

#include <float.h>
#include <string.h>

#include "core/progress.h"
#include "core/tensor.h"
#include "learn/eigen.h"
#include "learn/moments.h"
#include "learn/preconditioner.h"

/* Vectors beyond those wanted, which widen the gap that sets the pace. */
constexpr int FEWEST_GUARDS = 8;
constexpr int BLOCK_MULTIPLE = 16;

/* Of a residual, in the geometric mean of its eigenvalue and the block's highest. That bounds both
 * what the vector has from outside the block and how far it mixes with the others inside. */
static const double TOLERANCE = 1e-4;

/* Of a residual, in M's norm: what rounding leaves of any. */
static const double ROUNDING = 8 * DBL_EPSILON;

typedef struct {
    const st_backend *backend;
    st_sparse_pair pair;
    int64_t block;
    st_matrix basis; /* the columns are the constant, X, W and P */
    double *spare;   /* room for three blocks */
    double *small;   /* room for the products of all the columns */
    double *host_small;
    double *host_scales;
    double *values; /* on the host: those of M within the last span, lowest first */
    int64_t span;   /* its number of dimensions */
} solver;

static st_matrix columns_of(const solver *self, int64_t first, int64_t count) {
    return st_column_block(self->basis, first, count);
}

static st_matrix spare_columns(const solver *self, int64_t count) {
    return st_doubles(self->spare, self->basis.rows, count);
}

static st_status copy(const solver *self, st_matrix source, st_matrix target) {
    return self->backend->algebra->convert(source, nullptr, nullptr, target);
}

/* host_small = sign columns' columns */
static st_status fetch_gram(const solver *self, double sign, st_matrix columns) {
    const int64_t size = columns.columns;
    ST_TRY(self->backend->algebra->multiply(sign, st_transposed(columns), columns, 0,
                                            st_doubles(self->small, size, size)));
    return self->backend->hardware->heap->download(self->host_small, self->small,
                                                   size * size * sizeof(double));
}

/* Puts the first rows of host_small on the device, as the columns of `mixtures`. */
static st_status send_mixtures(const solver *self, int64_t count, int64_t size,
                               st_matrix *mixtures) {
    *mixtures = st_transposed(st_doubles(self->small, count, size));
    return self->backend->hardware->heap->upload(self->small, self->host_small,
                                                 count * size * sizeof(double));
}

/* Sets host_small's first rows to mixtures of some columns that are orthonormal, given their Gram
 * matrix there. Directions whose squared length is under `least` are left out; with `rescale`, that
 * is after each column is given unit length. */
static st_status find_orthonormal(const solver *self, bool rescale, double least, int64_t *count) {
    const int64_t size = *count;
    double *gram = self->host_small, *scales = self->host_scales, *lengths = scales + size;
    for (int64_t i = 0; i < size; i++)
        scales[i] = rescale && gram[i * size + i] > 0 ? 1 / sqrt(gram[i * size + i]) : 1;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            gram[i * size + j] = gram[i * size + j] * scales[i] * scales[j];
    ST_TRY(st_symmetric_eigen(gram, size, size, lengths));
    int64_t kept = 0;
    for (; kept < size && lengths[kept] > least; kept++)
        for (int64_t j = 0; j < size; j++)
            gram[kept * size + j] *= scales[j] / sqrt(lengths[kept]);
    *count = kept;
    return ST_OK;
}

/* Makes columns orthonormal, among themselves and to all before them, and drops what is dependent.
 * The first pass magnifies rounding, and the second takes that out. */
static st_status orthonormalise(const solver *self, int64_t first, int64_t *count) {
    const struct st_algebra_kernels *algebra = self->backend->algebra;
    const st_matrix earlier = columns_of(self, 0, first);
    const double least[] = {1e-13, 0.25};
    for (int pass = 0; pass < 2 && *count > 0; pass++) {
        const st_matrix columns = columns_of(self, first, *count);
        const st_matrix overlap = st_doubles(self->small, first, *count);
        ST_TRY(algebra->multiply(1, st_transposed(earlier), columns, 0, overlap));
        ST_TRY(algebra->multiply(-1, earlier, overlap, 1, columns));
        ST_TRY(fetch_gram(self, 1, columns));
        ST_TRY(find_orthonormal(self, pass == 0, least[pass], count));
        st_matrix mixtures;
        ST_TRY(send_mixtures(self, *count, columns.columns, &mixtures));
        ST_TRY(algebra->multiply(1, columns, mixtures, 0, spare_columns(self, *count)));
        ST_TRY(copy(self, spare_columns(self, *count), columns_of(self, first, *count)));
    }
    return ST_OK;
}

/* Rayleigh and Ritz's method: X becomes the best block in the span of X and the `added` columns
 * after it, and P the part of that which comes from those. */
static st_status improve(solver *self, int64_t added) {
    const struct st_algebra_kernels *algebra = self->backend->algebra;
    const int64_t block = self->block, size = self->span = block + added;
    const st_sparse_product image = {self->pair.a, 1, columns_of(self, 1, size),
                                     spare_columns(self, size), .term_count = 0};
    ST_TRY(self->backend->manifold->sparse_multiply(&image));
    ST_TRY(fetch_gram(self, -1, image.target)); /* negated, for the largest come first */
    ST_TRY(st_symmetric_eigen(self->host_small, size, size, self->values));
    for (int64_t i = 0; i < size; i++)
        self->values[i] = fmax(-self->values[i], 0);

    st_matrix mixtures;
    ST_TRY(send_mixtures(self, block, size, &mixtures));
    const st_matrix best = spare_columns(self, block), vectors = columns_of(self, 1, block);
    ST_TRY(algebra->multiply(1, columns_of(self, 1 + block, added),
                             st_row_block(mixtures, block, added), 0, best));
    ST_TRY(copy(self, best, columns_of(self, 1 + 2 * block, block)));
    ST_TRY(algebra->multiply(1, vectors, st_row_block(mixtures, 0, block), 1, best));
    return copy(self, best, vectors);
}

/* W = M X - X diag(values). Tells whether the first `wanted` of those are small enough. */
static st_status find_residuals(const solver *self, int64_t wanted, double norm, bool *converged) {
    const st_backend *backend = self->backend;
    const int64_t block = self->block;
    const st_matrix vectors = columns_of(self, 1, block), image = spare_columns(self, block);
    const st_matrix residuals = columns_of(self, 1 + block, block);
    const st_sparse_product first = {self->pair.a, 1, vectors, image, .term_count = 0};
    const st_sparse_product second = {
        self->pair.transposed, 1, image, residuals, .term_count = 1, .terms = {{-1, residuals}}};
    ST_TRY(backend->hardware->heap->upload(self->small, self->values, block * sizeof(double)));
    ST_TRY(backend->algebra->convert(vectors, nullptr, self->small, residuals));
    ST_TRY(backend->manifold->sparse_multiply(&first));
    ST_TRY(backend->manifold->sparse_multiply(&second));
    ST_TRY(fetch_gram(self, 1, st_column_block(residuals, 0, wanted)));
    *converged = true;
    for (int64_t i = 0; i < wanted; i++) {
        const double scale = sqrt(self->values[i] * self->values[block - 1]);
        if (!(sqrt(self->host_small[i * wanted + i]) <= TOLERANCE * scale + ROUNDING * norm))
            *converged = false;
    }
    return ST_OK;
}

/* The start is the same in every run, as the result does not depend on it. */
static st_status start(solver *self) {
    const int64_t rows = self->basis.rows, shape[] = {rows, 1 + self->block};
    ST_TENSOR(random);
    ST_TENSOR(constant);
    ST_TENSOR(moved);
    ST_TRY(st_tensor_random(ST_UNIFORM, 0, 0, 2, shape, &random));
    ST_TRY(st_tensor_select(random, 1, 0, &constant));
    ST_TRY(st_tensor_fill(constant, 1));
    ST_TRY(st_tensor_contiguous(random, self->backend->hardware->device, &moved));
    ST_TRY(copy(self, st_matrix_of(moved), columns_of(self, 0, shape[1])));
    int64_t one = 1, count = self->block;
    ST_TRY(orthonormalise(self, 0, &one));
    ST_TRY(orthonormalise(self, 1, &count));
    if (count < self->block)
        return ST_FAIL(ST_INVALID, "the solver found no start for so many dims; use fewer");
    return improve(self, 0);
}

static st_status iterate(solver *self, st_preconditioner *inverse, const st_lle_options *options,
                         st_lle_report *report) {
    const int64_t block = self->block;
    ST_PROGRESS(progress, "solving", "steps", options->iterations, true);
    for (report->iterations = 0;; report->iterations++) {
        ST_TRY(find_residuals(self, options->dims, inverse->norm, &report->converged));
        if (report->converged || report->iterations == options->iterations)
            break;
        ST_TRY(st_precondition(inverse, self->values[block - 1], self->values[self->span - 1],
                               columns_of(self, 1 + block, block), self->spare));
        int64_t added = self->span > block ? 2 * block : block;
        ST_TRY(orthonormalise(self, 1 + block, &added));
        ST_TRY(improve(self, added));
        st_progress_advance(progress, 1);
    }
    report->solver = inverse->is_factorised ? ST_SOLVER_CHOLESKY : ST_SOLVER_MATRIX_FREE;
    /* Away from the larger eigenvalues of W and P, rounding hides less of the smallest. */
    return improve(self, 0);
}

st_status st_lowest_eigenvectors(const st_backend *backend, const st_sparse_pair *pair,
                                 const st_lle_options *options, double *values, double *vectors,
                                 st_lle_report *report) {
    const int64_t rows = pair->a.rows, dims = options->dims;
    const int64_t guards = st_max(FEWEST_GUARDS, dims / 4);
    const int64_t block = st_min(st_round_up(dims + guards, BLOCK_MULTIPLE), rows - 1);
    const int64_t size = 3 * block;
    ST_ARENA(device, backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    solver self = {.backend = backend, .block = block};
    self.basis = st_arena_matrix(&device, ST_DOUBLE, rows, 1 + size);
    self.spare = st_arena_take(&device, rows, size * sizeof(double));
    self.small = st_arena_take(&device, size, size * sizeof(double));
    self.host_small = st_arena_take(&host, size, size * sizeof(double));
    self.host_scales = st_arena_take(&host, 2 * size, sizeof(double));
    self.values = st_arena_take(&host, size, sizeof(double));
    ST_TRY(host.status);
    ST_TRY(st_sparse_upload(pair, &device, &self.pair));

    st_preconditioner inverse;
    ST_TRY(st_preconditioner_start(backend, pair, &self.pair, options->solver, &host, &device,
                                   &inverse));
    ST_TRY(start(&self));
    ST_TRY(iterate(&self, &inverse, options, report));
    memcpy(values, self.values, dims * sizeof *values);
    ST_TRY(copy(&self, columns_of(&self, 1, dims), spare_columns(&self, dims)));
    return device.heap->download(vectors, self.spare, rows * dims * sizeof *vectors);
}
