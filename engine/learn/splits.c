/* Accuracy over random splits into training and test rows.
 *
 * RLS sees the rows only through their products, and PCA before it only drops the smaller
 * eigenvalues of those. So one Gram matrix serves every split, however long the rows are. Where
 * the rows are many and short, each split is fitted to the rows themselves instead. */
#include <inttypes.h>
#include <string.h>

#include "core/parallel.h"
#include "core/progress.h"
#include "core/random.h"
#include "learn/ridge.h"

constexpr int SPLIT_STREAM = 0x73706c; /* keeps splits apart from whatever else shares their seed */
constexpr int MOST_ROWS_FOR_SMALL_GRAM = 4096;

typedef struct {
    const st_splits *splits;
    const st_classes *classes;
    const int64_t *sizes; /* of the classes */
    int64_t dims;         /* of each split's own PCA, or 0 */
    const st_backend *backend;
    st_matrix rows;
    const double *gram; /* on the host; nullptr if the rows are used */
    double *accuracies;
    int64_t *tallies; /* a classes x classes table of counts for each thread */
    int progress;
} experiment;

/* One split's training rows. */
typedef struct {
    const int32_t *rows;
    st_classes classes;
} training_set;

static st_status count_classes(const st_splits *splits, const st_classes *classes, st_arena *host,
                               int64_t **sizes) {
    ST_TRY(st_check_classes(classes, classes->rows));
    if (splits->train < 1 || splits->repeats < 1 || splits->pca < 0)
        return ST_FAIL(ST_INVALID, "train, repeats and pca must each be 1 or more");
    *sizes = st_arena_take(host, classes->count, sizeof **sizes);
    ST_TRY(host->status);
    memset(*sizes, 0, classes->count * sizeof **sizes);
    for (int64_t row = 0; row < classes->rows; row++)
        (*sizes)[classes->numbers[row]]++;
    for (int c = 0; c < classes->count; c++)
        if ((*sizes)[c] <= splits->train)
            return ST_FAIL(ST_INVALID, "class %d has no rows left to test", c + 1);
    return ST_OK;
}

/* Selection sampling (Knuth's Algorithm S), for all classes in one pass. */
st_status st_splits_draw(const st_splits *splits, const st_classes *classes, int64_t repeat,
                         int32_t *training) {
    ST_ARENA(host, &st_host_heap);
    int64_t *unseen;
    ST_TRY(count_classes(splits, classes, &host, &unseen));
    int64_t *needed = st_arena_take(&host, classes->count, sizeof *needed);
    ST_TRY(host.status);
    for (int c = 0; c < classes->count; c++)
        needed[c] = splits->train;
    st_random random = st_random_start(splits->seed, SPLIT_STREAM, repeat, 0);
    for (int32_t row = 0; row < classes->rows; row++) {
        const int c = classes->numbers[row];
        if (st_random_below(&random, unseen[c]--) < needed[c]) {
            needed[c]--;
            *training++ = row;
        }
    }
    return ST_OK;
}

/* Copies the training rows' products with all rows, as if the former had been centred. */
static void gather_products(const experiment *job, const training_set *set, double *means,
                            double *products) {
    const int64_t rows = job->rows.rows, count = set->classes.rows;
    memset(means, 0, rows * sizeof *means);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < rows; j++)
            means[j] += job->gram[set->rows[i] * rows + j];
    for (int64_t j = 0; j < rows; j++)
        means[j] /= (double)count;

    for (int64_t i = 0; i < count; i++) {
        const double *given = job->gram + set->rows[i] * rows;
        double offset = 0;
        for (int64_t j = 0; j < count; j++)
            offset += given[set->rows[j]] - means[set->rows[j]];
        offset /= (double)count;
        for (int64_t j = 0; j < rows; j++)
            products[i * rows + j] = given[j] - means[j] - offset;
    }
}

/* Both routes give every row's output for every class. The bias is left out: with as many training
 * rows in each class, it is the same for all. */
static st_status outputs_from_gram(const experiment *job, const training_set *set, st_arena *host,
                                   double *outputs) {
    const int64_t rows = job->rows.rows, count = set->classes.rows;
    double *means = st_arena_take(host, rows, sizeof *means);
    double *products = st_arena_take(host, count * rows, sizeof *products);
    st_spectrum spectrum;
    ST_TRY(st_spectrum_new(count, true, host, &spectrum));
    gather_products(job, set, means, products);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            spectrum.vectors[i * count + j] = products[i * rows + set->rows[j]];
    ST_TRY(st_spectrum_solve(&spectrum, job->dims));

    st_centred on_host = {};
    st_ridge ridge = {};
    ST_TRY(st_backend_of(ST_CPU, &on_host.backend));
    ST_TRY(st_ridge_solve(&spectrum, &on_host, &set->classes, host, host, &ridge));
    return on_host.backend->algebra->multiply(1, st_transposed(st_doubles(products, count, rows)),
                                              st_transposed(ridge.weights), 0,
                                              st_doubles(outputs, rows, set->classes.count));
}

static st_status outputs_from_rows(const experiment *job, const training_set *set, st_arena *host,
                                   double *outputs) {
    const st_matrix all = job->rows;
    ST_ARENA(device, job->backend->hardware->heap);
    const st_matrix chosen = st_arena_matrix(&device, ST_SINGLE, set->classes.rows, all.columns);
    const st_matrix results = st_arena_matrix(&device, ST_DOUBLE, all.rows, set->classes.count);
    ST_TRY(device.status);
    for (int64_t i = 0; i < chosen.rows; i++)
        ST_TRY(device.heap->copy(st_row_block(chosen, i, 1).values,
                                 st_row_block(all, set->rows[i], 1).values,
                                 all.columns * sizeof(float)));
    st_centred centred;
    st_ridge ridge = {};
    ST_TRY(st_centre(job->backend, chosen, &device, &centred));
    ST_TRY(st_ridge_fit(&centred, &set->classes, job->dims, host, &device, &ridge));
    centred.rows = all;
    ST_TRY(st_project_rows(&centred, ridge.weights, results));
    return device.heap->download(outputs, results.values,
                                 results.rows * results.columns * sizeof *outputs);
}

static int64_t first_largest(const double *values, int64_t count) {
    int64_t best = 0;
    for (int64_t i = 1; i < count; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

/* Tallies the test rows, and gives the mean over classes of the share that was right. */
static double judge(const experiment *job, const training_set *set, const double *outputs,
                    int64_t *hits) {
    const int64_t count = job->classes->count;
    int64_t *tally = job->tallies + st_thread_index() * count * count;
    memset(hits, 0, count * sizeof *hits);
    for (int64_t row = 0, passed = 0; row < job->rows.rows; row++) {
        if (passed < set->classes.rows && set->rows[passed] == row) {
            passed++;
            continue;
        }
        const int64_t truth = job->classes->numbers[row];
        const int64_t guess = first_largest(outputs + row * count, count);
        tally[truth * count + guess]++;
        hits[truth] += guess == truth;
    }
    double sum = 0;
    for (int64_t c = 0; c < count; c++)
        sum += (double)hits[c] / (double)(job->sizes[c] - job->splits->train);
    return sum / (double)count;
}

static st_status run_split(const void *context, int64_t repeat, void *) {
    const experiment *job = context;
    const int32_t classes = job->classes->count;
    const int64_t count = (int64_t)job->splits->train * classes;
    ST_ARENA(host, &st_host_heap);
    int32_t *rows = st_arena_take(&host, count, sizeof *rows);
    int32_t *numbers = st_arena_take(&host, count, sizeof *numbers);
    int64_t *hits = st_arena_take(&host, classes, sizeof *hits);
    double *outputs = st_arena_take(&host, job->rows.rows * classes, sizeof *outputs);
    ST_TRY(host.status);
    ST_TRY(st_splits_draw(job->splits, job->classes, repeat, rows));
    for (int64_t i = 0; i < count; i++)
        numbers[i] = job->classes->numbers[rows[i]];
    const training_set set = {rows, {numbers, count, classes}};
    ST_TRY(job->gram ? outputs_from_gram(job, &set, &host, outputs)
                     : outputs_from_rows(job, &set, &host, outputs));
    job->accuracies[repeat] = judge(job, &set, outputs, hits);
    st_progress_advance(job->progress, 1);
    return ST_OK;
}

/* Replaces the rows by their principal scores, without ever making the axes. */
static st_status reduce_rows(experiment *job, st_arena *device) {
    ST_ARENA(host, &st_host_heap);
    ST_ARENA(scratch, device->heap);
    st_centred centred;
    st_spectrum spectrum;
    ST_TRY(st_centre(job->backend, job->rows, &scratch, &centred));
    ST_TRY(st_spectrum_of(&centred, job->splits->pca, &host, &spectrum));
    if (spectrum.count == 0)
        return ST_OK;
    st_matrix scores;
    ST_TRY(st_spectrum_scores(&spectrum, &centred, &scratch, &scores));
    job->rows = st_arena_matrix(device, ST_SINGLE, scores.rows, scores.columns);
    ST_TRY(device->status);
    return job->backend->algebra->convert(scores, nullptr, nullptr, job->rows);
}

static bool suits_gram(const experiment *job) {
    const int64_t training = (int64_t)job->splits->train * job->classes->count;
    return training <= job->rows.columns &&
           job->rows.rows <= st_max(job->rows.columns, MOST_ROWS_FOR_SMALL_GRAM);
}

static st_status find_gram(experiment *job, st_arena *host) {
    double *gram = st_arena_take(host, job->rows.rows, job->rows.rows * sizeof *gram);
    ST_TRY(host->status);
    ST_ARENA(device, job->backend->hardware->heap);
    st_centred centred;
    ST_TRY(st_centre(job->backend, job->rows, &device, &centred));
    job->gram = gram;
    return st_gram_matrix(&centred, ST_DOUBLE, gram);
}

static st_status run_splits(experiment *job) {
    ST_PROGRESS(progress, "testing", "splits", job->splits->repeats, false);
    job->progress = progress;
    if (job->gram || job->backend->hardware->device == ST_CPU)
        return st_parallel_for(job->splits->repeats, 0, run_split, job);
    for (int64_t repeat = 0; repeat < job->splits->repeats; repeat++)
        ST_TRY(run_split(job, repeat, nullptr));
    return ST_OK;
}

static st_status sum_tallies(const experiment *job, st_tensor **confusion) {
    const int64_t count = job->classes->count;
    ST_TRY(st_tensor_new(ST_CPU, 2, (const int64_t[]){count, count}, confusion));
    for (int64_t cell = 0; cell < count * count; cell++) {
        int64_t sum = 0;
        for (int64_t thread = 0; thread < st_threads(); thread++)
            sum += job->tallies[thread * count * count + cell];
        const int64_t tests =
            (job->sizes[cell / count] - job->splits->train) * job->splits->repeats;
        (*confusion)->data[cell] = (float)((double)sum / (double)tests);
    }
    return ST_OK;
}

st_status st_splits_score(const st_tensor *rows, const st_classes *classes, const st_splits *splits,
                          double *accuracies, st_tensor **confusion) {
    ST_TENSOR(dense);
    ST_TRY(st_checked_rows(rows, &dense));
    ST_TRY(st_check_classes(classes, dense->shape[0]));
    ST_ARENA(device, dense->backend->hardware->heap);
    ST_ARENA(host, &st_host_heap);
    int64_t *sizes;
    ST_TRY(count_classes(splits, classes, &host, &sizes));

    experiment job = {splits, classes, sizes, .backend = dense->backend};
    job.rows = st_matrix_of(dense);
    job.accuracies = accuracies;
    const int64_t cells = (int64_t)st_threads() * classes->count * classes->count;
    job.tallies = st_arena_take(&host, cells, sizeof *job.tallies);
    ST_TRY(host.status);
    memset(job.tallies, 0, cells * sizeof *job.tallies);

    if (splits->pca && splits->pca_on_all)
        ST_TRY(reduce_rows(&job, &device));
    else
        job.dims = splits->pca;
    if (suits_gram(&job))
        ST_TRY(find_gram(&job, &host));
    ST_TRY(run_splits(&job));
    return sum_tallies(&job, confusion);
}
