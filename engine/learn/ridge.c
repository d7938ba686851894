/* The scores Z of n centred rows have orthogonal columns, with squared lengths s. For centred
 * targets Y, each component is therefore a regression of its own:
 *
 *     w[k] = (Z'Y)[k] / (s[k] + lambda)
 *     h[i] = 1/n + sum over k of Z[i,k]^2 / (s[k] + lambda)
 *
 * and leaving row i out turns its residual (Y - Z w)[i] into that over 1 - h[i]. */
#include "learn/ridge.h"

#include <inttypes.h>
#include <math.h>

/* The lambdas tried are log-spaced multiples of the Gram matrix's mean eigenvalue. */
constexpr int LAMBDAS = 20;
static const double LEAST_LAMBDA = 1e-4, MOST_LAMBDA = 1e2;

constexpr int BLOCK_VALUES = 1 << 20;

typedef struct {
    const st_backend *backend;
    const st_spectrum *spectrum;
    int64_t classes;
    st_matrix scores;     /* Z, on the device */
    double *targets;      /* Y, on the host */
    double *correlations; /* Y'Z, on the host */
} regression;

st_status st_check_classes(const st_classes *classes, int64_t rows) {
    if (classes->rows != rows)
        return ST_FAIL(ST_INVALID, "there are %" PRId64 " rows but %" PRId64 " labels", rows,
                       classes->rows);
    if (classes->count < 2)
        return ST_FAIL(ST_INVALID, "the labels must name 2 classes or more, but are all the same");
    for (int64_t row = 0; row < rows; row++)
        if (classes->numbers[row] < 0 || classes->numbers[row] >= classes->count)
            return ST_FAIL(ST_INVALID, "row %" PRId64 " has no valid class", row + 1);
    return ST_OK;
}

static void centre_targets(const st_classes *classes, double *bias, double *targets) {
    const int64_t rows = classes->rows, count = classes->count;
    for (int64_t c = 0; c < count; c++)
        bias[c] = 0;
    for (int64_t row = 0; row < rows; row++)
        bias[classes->numbers[row]]++;
    for (int64_t c = 0; c < count; c++)
        bias[c] = 2 * bias[c] / (double)rows - 1;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t c = 0; c < count; c++)
            targets[row * count + c] = (classes->numbers[row] == c ? 1 : -1) - bias[c];
}

/* a b, into the host's memory. */
static st_status multiply_to_host(const st_backend *backend, st_matrix a, st_matrix b,
                                  double *result) {
    if (backend->hardware->device == ST_CPU)
        return backend->algebra->multiply(1, a, b, 0, st_doubles(result, a.rows, b.columns));
    ST_ARENA(device, backend->hardware->heap);
    const st_matrix product = st_arena_matrix(&device, ST_DOUBLE, a.rows, b.columns);
    ST_TRY(device.status);
    ST_TRY(backend->algebra->multiply(1, a, b, 0, product));
    return device.heap->download(result, product.values, a.rows * b.columns * sizeof *result);
}

static st_matrix upload_matrix(st_arena *device, const double *values, int64_t rows,
                               int64_t columns) {
    return st_doubles(st_arena_upload(device, values, rows * columns, sizeof *values), rows,
                      columns);
}

/* w', as classes x components. */
static void find_weights(const regression *problem, double lambda, double *weights) {
    const int64_t count = problem->spectrum->count;
    for (int64_t c = 0; c < problem->classes; c++)
        for (int64_t k = 0; k < count; k++)
            weights[c * count + k] =
                problem->correlations[c * count + k] / (problem->spectrum->values[k] + lambda);
}

/* Adds one row's squared leave-one-out residuals to each lambda's error. */
static void add_errors(const regression *problem, int64_t row, const double *fitted,
                       const double *leverages, double *errors) {
    const int64_t classes = problem->classes;
    const double *targets = problem->targets + row * classes;
    for (int64_t l = 0; l < LAMBDAS; l++) {
        const double freedom = 1 - 1 / (double)problem->scores.rows - leverages[l];
        double sum = 0;
        for (int64_t c = 0; c < classes; c++) {
            const double residual = targets[c] - fitted[l * classes + c];
            sum += residual * residual;
        }
        errors[l] += sum / (freedom * freedom);
    }
}

/* All lambdas share two products for each block of rows. The scores are squared on the way. */
static st_status find_errors(const regression *problem, const double *lambdas, double *errors) {
    const st_backend *backend = problem->backend;
    const int64_t count = problem->spectrum->count, outputs = LAMBDAS * problem->classes;
    const int64_t height = st_min(problem->scores.rows, st_parts(BLOCK_VALUES, outputs));
    ST_ARENA(host, &st_host_heap);
    double *weights = st_arena_take(&host, outputs * count, sizeof *weights);
    double *inverses = st_arena_take(&host, LAMBDAS * count, sizeof *inverses);
    double *fitted = st_arena_take(&host, height * outputs, sizeof *fitted);
    double *leverages = st_arena_take(&host, height * LAMBDAS, sizeof *leverages);
    ST_TRY(host.status);
    for (int64_t l = 0; l < LAMBDAS; l++) {
        find_weights(problem, lambdas[l], weights + l * problem->classes * count);
        for (int64_t k = 0; k < count; k++)
            inverses[l * count + k] = 1 / (problem->spectrum->values[k] + lambdas[l]);
    }

    ST_ARENA(device, backend->hardware->heap);
    const st_matrix to_fitted = st_transposed(upload_matrix(&device, weights, outputs, count));
    const st_matrix to_leverages = st_transposed(upload_matrix(&device, inverses, LAMBDAS, count));
    ST_TRY(device.status);
    for (int64_t first = 0; first < problem->scores.rows; first += height) {
        const st_matrix block = st_row_block(problem->scores, first, height);
        ST_TRY(multiply_to_host(backend, block, to_fitted, fitted));
        ST_TRY(backend->algebra->square(block.values, block.rows * block.columns));
        ST_TRY(multiply_to_host(backend, block, to_leverages, leverages));
        for (int64_t i = 0; i < block.rows; i++)
            add_errors(problem, first + i, fitted + i * outputs, leverages + i * LAMBDAS, errors);
    }
    return ST_OK;
}

static st_status choose_lambda(const regression *problem, double *lambda) {
    double mean_value = 0;
    for (int64_t k = 0; k < problem->spectrum->count; k++)
        mean_value += problem->spectrum->values[k] / (double)problem->scores.rows;
    const double ratio = pow(MOST_LAMBDA / LEAST_LAMBDA, 1.0 / (LAMBDAS - 1));
    double lambdas[LAMBDAS] = {LEAST_LAMBDA * mean_value}, errors[LAMBDAS] = {};
    for (int l = 1; l < LAMBDAS; l++)
        lambdas[l] = lambdas[l - 1] * ratio;
    ST_TRY(find_errors(problem, lambdas, errors));
    int best = 0;
    for (int l = 1; l < LAMBDAS; l++)
        if (errors[l] < errors[best])
            best = l;
    *lambda = lambdas[best];
    return ST_OK;
}

/* With X = U S V', the columns' weights are w'V', and the rows' are w'U'/S. */
static st_status leave_components(const regression *problem, double lambda, st_matrix result) {
    const st_spectrum *spectrum = problem->spectrum;
    const int64_t count = spectrum->count;
    ST_ARENA(host, &st_host_heap);
    double *weights = st_arena_take(&host, problem->classes * count, sizeof *weights);
    ST_TRY(host.status);
    find_weights(problem, lambda, weights);
    if (spectrum->of_rows)
        for (int64_t c = 0; c < problem->classes; c++)
            for (int64_t k = 0; k < count; k++)
                weights[c * count + k] /= sqrt(spectrum->values[k]);

    ST_ARENA(device, problem->backend->hardware->heap);
    const st_matrix left = upload_matrix(&device, weights, problem->classes, count);
    const st_matrix right = upload_matrix(&device, spectrum->vectors, count, spectrum->size);
    ST_TRY(device.status);
    return problem->backend->algebra->multiply(1, left, right, 0, result);
}

st_status st_ridge_solve(const st_spectrum *spectrum, const st_centred *centred,
                         const st_classes *classes, st_arena *host, st_arena *device,
                         st_ridge *ridge) {
    const int64_t rows = classes->rows, count = classes->count;
    regression problem = {.backend = centred->backend, .spectrum = spectrum, .classes = count};
    problem.targets = st_arena_take(host, rows * count, sizeof(double));
    problem.correlations = st_arena_take(host, count * spectrum->count, sizeof(double));
    ridge->bias = st_arena_take(host, count, sizeof(double));
    ST_TRY(host->status);
    centre_targets(classes, ridge->bias, problem.targets);

    ridge->weights = st_arena_matrix(device, ST_DOUBLE, count, spectrum->size);
    const st_matrix targets = upload_matrix(device, problem.targets, rows, count);
    ST_TRY(device->status);
    if (spectrum->count > 0) {
        ST_TRY(st_spectrum_scores(spectrum, centred, device, &problem.scores));
        ST_TRY(multiply_to_host(problem.backend, st_transposed(targets), problem.scores,
                                problem.correlations));
        if (ridge->lambda == 0)
            ST_TRY(choose_lambda(&problem, &ridge->lambda));
    }
    return leave_components(&problem, ridge->lambda, ridge->weights);
}

st_status st_ridge_fit(const st_centred *centred, const st_classes *classes, int64_t dims,
                       st_arena *host, st_arena *device, st_ridge *ridge) {
    st_spectrum spectrum;
    ST_TRY(st_spectrum_of(centred, dims, host, &spectrum));
    ST_TRY(st_ridge_solve(&spectrum, centred, classes, host, device, ridge));
    const st_matrix solved = ridge->weights;
    ridge->weights = st_arena_matrix(device, ST_SINGLE, classes->count, centred->rows.columns);
    ST_TRY(device->status);
    if (spectrum.of_rows)
        return st_combine_rows(centred, solved, ridge->weights);
    return centred->backend->algebra->convert(solved, nullptr, nullptr, ridge->weights);
}
