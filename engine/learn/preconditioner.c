#include "learn/preconditioner.h"

#include <float.h>

constexpr int FIRST_DEGREE = 8;
constexpr int HIGHEST_DEGREE = 512; /* beyond it, the rounding of floats takes over */
constexpr int EXPECTED_STEPS = 10;
/* The times of one product, in those of a large dense matrix. */
constexpr int SPARSE_COST = 2;
constexpr int SOLVING_COST = 2;

static const double LARGEST_FACTOR_BYTES = 2.5e9;
static const double NORM_MARGIN = 1.1;

static double largest_row_norm(st_sparse sparse) {
    double largest = 0;
    for (int64_t row = 0; row < sparse.rows; row++) {
        double sum = 0;
        for (int64_t entry = sparse.starts[row]; entry < sparse.starts[row + 1]; entry++)
            sum += sparse.doubles[entry] * sparse.doubles[entry];
        largest = fmax(largest, sum);
    }
    return largest;
}

/* The norm starts as a guess. A polynomial magnifies any eigenvector above it, so the caller soon
 * finds that; as the degree at most doubles in a step, it does so long before floats overflow. */
st_status st_preconditioner_start(const st_backend *backend, const st_sparse_pair *host_pair,
                                  const st_sparse_pair *pair, st_solver solver, st_arena *host,
                                  st_arena *device, st_preconditioner *result) {
    *result = (st_preconditioner){
        .backend = backend,
        .pair = pair,
        .device = device,
        .solver = solver,
        .norm = 2 * fmax(largest_row_norm(host_pair->a), largest_row_norm(host_pair->transposed)),
    };
    return st_cholesky_plan(host_pair->a, host, &result->factor);
}

static double polynomial_cost(const st_preconditioner *self, double degree, int64_t columns) {
    return SPARSE_COST * 2 * degree * (double)self->pair->entries * (double)columns;
}

/* The work so far counts too, so that a polynomial that proves slow is given up in time. */
static bool prefers_factor(const st_preconditioner *self, double degree, int64_t columns) {
    if (self->solver != ST_SOLVER_AUTO)
        return self->solver == ST_SOLVER_CHOLESKY;
    const double solving = SOLVING_COST * 2 * self->factor.values * (double)columns;
    return self->factor.values * sizeof(double) <= LARGEST_FACTOR_BYTES &&
           self->factor.products + EXPECTED_STEPS * solving <
               fmax(self->products, EXPECTED_STEPS * polynomial_cost(self, degree, columns));
}

/* Chebyshev's iteration for (M + shift I) u = centre r, where centre = norm / 2 + shift is the
 * middle of that matrix's eigenvalues and mu = norm / (2 centre):
 *
 *     u(0) = 0    u(1) = r    u(k+1) = omega (mu u(k) - M u(k) / centre + r) + (1 - omega) u(k-1)
 *
 * It only suggests directions, so floats will do, and they halve the traffic that bounds it. */
static st_status apply_polynomial(const st_preconditioner *self, double shift, st_matrix columns,
                                  float *spare) {
    const st_backend *backend = self->backend;
    const int64_t size = columns.rows * columns.columns;
    const st_matrix given = st_floats(spare, columns.rows, columns.columns);
    const st_matrix image = st_floats(spare + size, columns.rows, columns.columns);
    st_matrix current = st_floats(spare + 2 * size, columns.rows, columns.columns);
    st_matrix previous = st_floats(spare + 3 * size, columns.rows, columns.columns);
    ST_TRY(backend->algebra->convert(columns, nullptr, nullptr, given));
    ST_TRY(backend->algebra->convert(columns, nullptr, nullptr, current));

    const double centre = self->norm / 2 + shift, mu = self->norm / (2 * centre);
    double omega = 2;
    for (int k = 1; k <= self->degree; k++) {
        omega = 1 / (1 - mu * mu * omega / 4);
        const st_sparse_product first = {self->pair->a, 1, current, image, .term_count = 0};
        const st_sparse_product second = {
            .sparse = self->pair->transposed,
            .scale = -omega / centre,
            .source = image,
            .target = previous,
            .term_count = k == 1 ? 2 : 3,
            .terms = {{omega * mu, current}, {omega, given}, {1 - omega, previous}},
        };
        ST_TRY(backend->manifold->sparse_multiply(&first));
        ST_TRY(backend->manifold->sparse_multiply(&second));
        ST_TRY(st_check_interrupt());
        previous = current;
        current = second.target;
    }
    return backend->algebra->convert(current, nullptr, nullptr, columns);
}

st_status st_precondition(st_preconditioner *self, double lowest, double highest, st_matrix columns,
                          void *spare) {
    self->norm = fmax(self->norm, NORM_MARGIN * highest);
    /* The degree that reaches down to `lowest`. A higher one saves fewer steps than it costs. */
    const double wanted = sqrt(self->norm / fmax(lowest, DBL_EPSILON * self->norm));
    if (!self->is_factorised && prefers_factor(self, wanted, columns.columns)) {
        ST_TRY(st_cholesky_factorise(self->backend, self->pair, self->norm, self->device,
                                     &self->factor));
        self->is_factorised = true;
    }
    if (self->is_factorised)
        return st_cholesky_solve(self->backend, &self->factor, columns,
                                 st_doubles(spare, columns.rows, columns.columns));

    const int64_t allowed = st_min(st_max(2 * (int64_t)self->degree, FIRST_DEGREE), HIGHEST_DEGREE);
    self->degree = (int)st_min(st_max((int64_t)wanted, FIRST_DEGREE), allowed);
    self->products += polynomial_cost(self, self->degree, columns.columns);
    return apply_polynomial(self, self->norm / self->degree / self->degree, columns, spare);
}
