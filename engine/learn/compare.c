/* Rank correlations of two dissimilarity matrices, and Mantel's permutation test of them. Pairs of
 * rows are not independent, so it is the rows that are shuffled. */
#include <string.h>

#include "core/parallel.h"
#include "core/progress.h"
#include "core/random.h"
#include "learn/ranks.h"

constexpr int PAIRS_UNINTERRUPTED = 1 << 18;

typedef struct {
    st_ranks a, b;
    st_rank_method method;
    uint64_t seed;
    double *correlations; /* as the matrices are, and then after each shuffle */
    int progress;
} comparison;

/* Pearson's r of the ranks, with b's rows and columns taken in `order`. */
static st_status find_spearman(const comparison *job, const int32_t *order, double *result) {
    constexpr int SUMS = 8; /* independent, so that no addition waits for the last */
    const int64_t size = job->a.size;
    double sums[SUMS] = {}, total = 0;
    for (int64_t i = 0; i < size; i++) {
        const int32_t *a = job->a.ranks + i * size, *b = job->b.ranks + order[i] * size;
        int64_t j = 0;
        for (; j + SUMS <= i; j += SUMS)
            for (int k = 0; k < SUMS; k++)
                sums[k] += (double)a[j + k] * b[order[j + k]];
        for (; j < i; j++)
            total += (double)a[j] * b[order[j]];
        ST_TRY(st_check_interrupt());
    }
    for (int k = 0; k < SUMS; k++)
        total += sums[k];
    *result = total / sqrt(job->a.sum_of_squares * job->b.sum_of_squares);
    return ST_OK;
}

/* Fenwick's tree counts, in logarithmic time, how many of the numbers so far are below another. */
static void add_to_tree(int32_t *tree, int64_t size, int64_t number) {
    for (; number < size; number |= number + 1)
        tree[number]++;
}

static int64_t count_below(const int32_t *tree, int64_t number) {
    int64_t count = 0;
    for (; number > 0; number &= number - 1)
        count += tree[number - 1];
    return count;
}

/* Concordant less discordant pairs of pairs, as a share of all. It goes through the pairs in a's
 * order, and holds b's rank of each against those of the pairs that are strictly lower in a. */
static st_status find_kendall(const comparison *job, const int32_t *order, int32_t *scratch,
                              double *result) {
    const int64_t count = job->a.count, size = job->a.size;
    int32_t *places = scratch, *tree = scratch + count;
    memset(tree, 0, count * sizeof *tree);
    int64_t balance = 0, counted = 0;
    for (int64_t i = 0, end = 0; i < count; i++) {
        if (i == end) {
            for (; counted < i; counted++)
                add_to_tree(tree, count, places[counted]);
            end = st_end_of_ties(&job->a, i);
        }
        const st_ranked_pair pair = job->a.sorted[i];
        const int64_t rank = job->b.ranks[order[pair.row] * size + order[pair.column]];
        places[i] = (int32_t)((rank + count - 1) / 2); /* the middle of its ties in b's order */
        balance += count_below(tree, places[i]) - (counted - count_below(tree, places[i] + 1));
        if (i % PAIRS_UNINTERRUPTED == 0)
            ST_TRY(st_check_interrupt());
    }
    *result = 2 * (double)balance / ((double)count * (double)(count - 1));
    return ST_OK;
}

static st_status correlate(const void *shared, int64_t shuffle, void *scratch) {
    const comparison *job = shared;
    const int64_t size = job->a.size;
    int32_t *order = scratch;
    st_random random = st_random_start(job->seed, 0, shuffle, 0);
    for (int32_t i = 0; i < size; i++) { /* Fisher and Yates's shuffle, inside out */
        const int64_t other = shuffle ? st_random_below(&random, i + 1) : i;
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
    double *result = job->correlations + shuffle;
    ST_TRY(job->method == ST_KENDALL ? find_kendall(job, order, order + size, result)
                                     : find_spearman(job, order, result));
    st_progress_advance(job->progress, shuffle > 0);
    return ST_OK;
}

static st_status rank_matrix(const char *which, const st_tensor *matrix, st_arena *host,
                             st_ranks *ranks) {
    const st_status status = st_rank_pairs(matrix, host, ranks);
    return status == ST_INVALID ? ST_FAIL(status, "the %s matrix: %s", which, st_error()) : status;
}

st_status st_rdm_compare(const st_tensor *a, const st_tensor *b, st_rank_method method,
                         int permutations, uint64_t seed, st_rank_test *result) {
    if (permutations < 0)
        return ST_FAIL(ST_INVALID, "permutations must be 0 or more, not %d; try 1000",
                       permutations);
    const int64_t trials = (int64_t)permutations + 1;
    ST_ARENA(host, &st_host_heap);
    comparison job = {.method = method, .seed = seed};
    job.correlations = st_arena_take(&host, trials, sizeof *job.correlations);
    ST_TRY(rank_matrix("first", a, &host, &job.a));
    ST_TRY(rank_matrix("second", b, &host, &job.b));
    if (job.a.size != job.b.size)
        return ST_FAIL(ST_INVALID, "the matrices are %s and %s; make both from the same items",
                       st_tensor_describe(a).text, st_tensor_describe(b).text);

    const int64_t numbers = job.a.size + (method == ST_KENDALL ? 2 * job.a.count : 0);
    ST_PROGRESS(progress, "permuting", "orders", permutations, false);
    job.progress = progress;
    ST_TRY(st_parallel_for(trials, numbers * sizeof(int32_t), correlate, &job));
    int64_t as_high = 0; /* the order as given is one of them, so p is never 0 */
    for (int64_t i = 0; i < trials; i++)
        as_high += job.correlations[i] >= job.correlations[0];
    result->r = fmin(fmax(job.correlations[0], -1), 1);
    result->p = (double)as_high / (double)trials;
    return ST_OK;
}
