#include "learn/graph.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "learn/neighbors.h"

constexpr int SIZES_SHOWN = 6;
/* The most neighbours among which to look for the fewest that would do. */
constexpr int WIDEST_TRIAL = 512;

/* Disjoint sets of rows. An entry is a row's parent, or minus the size of the piece it heads. */
typedef struct {
    int64_t *parents;
    int64_t rows, count;
} pieces;

static int64_t head_of(const pieces *sets, int64_t row) {
    while (sets->parents[row] >= 0)
        row = sets->parents[row];
    return row;
}

static void join(pieces *sets, int64_t a, int64_t b) {
    const int64_t first = head_of(sets, a), second = head_of(sets, b);
    if (first == second)
        return;
    const int64_t larger = sets->parents[first] <= sets->parents[second] ? first : second;
    const int64_t smaller = larger == first ? second : first;
    sets->parents[larger] += sets->parents[smaller];
    sets->parents[smaller] = larger;
    sets->count--;
}

/* Joins each row to its nearest neighbour, then to the next, and so on while there are several
 * pieces. Gives how many it took. */
static int join_neighbors(pieces *sets, st_neighbors graph) {
    memset(sets->parents, -1, sets->rows * sizeof *sets->parents);
    sets->count = sets->rows;
    int rank = 0;
    for (; rank < graph.count && sets->count > 1; rank++)
        for (int64_t row = 0; row < sets->rows; row++)
            join(sets, row, graph.indices[row * graph.count + rank]);
    return rank;
}

static int compare_integers(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

typedef struct {
    char text[SIZES_SHOWN * 24];
} size_list;

/* Sorts the parents, which puts the largest piece first, and lists the sizes: "30, 20 and 10". */
static size_list list_sizes(pieces *sets) {
    qsort(sets->parents, sets->rows, sizeof *sets->parents, compare_integers);
    size_list list;
    int length = 0;
    for (int64_t i = 0; i < st_min(sets->count, SIZES_SHOWN); i++) {
        const char *separator = i == sets->count - 1 ? " and " : ", ";
        length += snprintf(list.text + length, sizeof list.text - length, "%s%" PRId64,
                           i ? separator : "", -sets->parents[i]);
    }
    if (sets->count > SIZES_SHOWN)
        snprintf(list.text + length, sizeof list.text - length, " or fewer");
    return list;
}

st_status st_check_connected(const st_backend *backend, st_matrix points, st_neighbors graph) {
    ST_ARENA(host, &st_host_heap);
    pieces sets = {st_arena_take(&host, points.rows, sizeof *sets.parents), points.rows, 0};
    ST_TRY(host.status);
    join_neighbors(&sets, graph);
    if (sets.count == 1)
        return ST_OK;
    const int64_t piece_count = sets.count;
    const size_list sizes = list_sizes(&sets);

    /* A piece has more rows than each has neighbours, so with this many there can be no second. */
    int64_t enough = st_min(points.rows + sets.parents[0], points.rows / 2);
    st_neighbors wider;
    ST_TRY(
        st_find_neighbor_graph(backend, points, (int)st_min(enough, WIDEST_TRIAL), &host, &wider));
    const int tried = join_neighbors(&sets, wider);
    if (sets.count == 1)
        enough = tried;
    return ST_FAIL(ST_INVALID,
                   "with neighbors = %d the graph is disconnected, in %" PRId64 " pieces of %s "
                   "rows; neighbors = %" PRId64 " would join them, or embed each on its own",
                   graph.count, piece_count, sizes.text, enough);
}

/* Breadth-first searches that share their marks. `found` lists the rows as they were reached. */
typedef struct {
    bool *reached;
    int64_t *found;
    int64_t rows, count;
} search;

static search take_search(st_arena *host, int64_t rows) {
    bool *reached = st_arena_take_zeros(host, rows, sizeof *reached);
    return (search){reached, st_arena_take(host, rows, sizeof(int64_t)), rows, 0};
}

static void restart(search *walk) {
    while (walk->count > 0)
        walk->reached[walk->found[--walk->count]] = false;
}

static void reach(search *walk, int64_t row) {
    if (walk->reached[row])
        return;
    walk->reached[row] = true;
    walk->found[walk->count++] = row;
}

/* Goes on from `start` along the entries of some matrices. Tells whether that row was new. */
static bool spread(search *walk, int64_t start, const st_sparse *links, int link_count) {
    const int64_t first = walk->count;
    reach(walk, start);
    for (int64_t next = first; next < walk->count; next++) {
        const int64_t row = walk->found[next];
        for (const st_sparse *link = links; link < links + link_count; link++)
            for (int64_t entry = link->starts[row]; entry < link->starts[row + 1]; entry++)
                reach(walk, link->columns[entry]);
    }
    return walk->count > first;
}

/* Searches run against the edges, so only one from inside a closed group can enter it. Starts that
 * lead to a later start are outside all groups, and are passed over on the way back. */
st_status st_count_closed_groups(const st_sparse_pair *pair, int *count) {
    ST_ARENA(host, &st_host_heap);
    search walk = take_search(&host, pair->a.rows);
    bool *was_start = st_arena_take(&host, walk.rows, sizeof *was_start);
    ST_TRY(host.status);
    for (int64_t row = 0; row < walk.rows; row++)
        was_start[row] = spread(&walk, row, &pair->transposed, 1);
    restart(&walk);
    *count = 0;
    for (int64_t row = walk.rows - 1; row >= 0; row--)
        *count += was_start[row] && spread(&walk, row, &pair->transposed, 1);
    return ST_OK;
}

st_status st_order_rows(const st_sparse_pair *pair, int64_t *places) {
    constexpr int SWEEPS = 3; /* each starts where the last one ended, which is at the rim */
    ST_ARENA(host, &st_host_heap);
    search walk = take_search(&host, pair->a.rows);
    ST_TRY(host.status);
    const st_sparse both_ways[] = {pair->a, pair->transposed};
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        const int64_t start = sweep ? walk.found[walk.count - 1] : 0;
        restart(&walk);
        spread(&walk, start, both_ways, 2);
    }
    for (int64_t place = 0; place < walk.count; place++)
        places[walk.found[place]] = place;
    return ST_OK;
}
