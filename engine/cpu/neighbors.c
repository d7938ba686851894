/* Exact neighbours from inexact distances.
 *
 * The points are dealt into groups. If k groups each hold a point that is surely within some
 * distance, so is the k-th neighbour; with 4 k groups, about 1.15 k points may be that near. */
#include "kernels/manifold.h"

#include "core/parallel.h"
#include "cpu/simd.h"

constexpr int GROUPS_A_NEIGHBOR = 4;
constexpr int BISECTIONS = 24;

typedef struct {
    const st_neighbor_search *search;
    st_neighbors found;
    int64_t groups;
} selection;

/* The bounds on one query's squared distances, less the part that all of them share. */
typedef struct {
    const float *products, *norms;
    int64_t count;
} estimates;

/* Upper bounds for a positive slack, and lower ones for a negative. Infinite beyond the points. */
static inline vec bounds_at(const estimates *row, int64_t first, float slack) {
    const vec bounds =
        vec_load(row->norms + first) * (1 + slack) - 2 * vec_load(row->products + first);
    if (first + LANES <= row->count)
        return bounds;
    const mask inside = vec_less(vec_lane_numbers(), vec_splat((float)(row->count - first)));
    return vec_select(inside, bounds, vec_splat(INFINITY));
}

static void find_group_minima(const estimates *row, float slack, int64_t groups, float *minima) {
    for (int64_t group = 0; group < groups; group += LANES) {
        vec least = vec_splat(INFINITY);
        for (int64_t first = group; first < row->count; first += groups)
            least = vec_min(least, bounds_at(row, first, slack));
        vec_store(minima + group, least);
    }
}

/* A value that at least `wanted` of the others do not exceed, and seldom more of them. */
static float find_cutoff(const float *values, int64_t count, int64_t wanted) {
    float low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    for (int step = 0; step < BISECTIONS; step++) {
        const float middle = (low + high) / 2;
        int within = 0;
        for (int64_t i = 0; i < count; i++)
            within += values[i] <= middle;
        if (within == wanted)
            return middle;
        if (within > wanted)
            high = middle;
        else
            low = middle;
    }
    return high;
}

static double squared_distance(const float *a, const float *b, int64_t count) {
    double sums[LANES] = {}, total = 0;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            const double difference = (double)a[i + lane] - b[i + lane];
            sums[lane] += difference * difference;
        }
    for (; i < count; i++)
        total += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

/* The nearest points so far, in order. */
typedef struct {
    double *distances;
    int32_t *indices;
    int count, capacity;
} ranking;

static void offer(ranking *best, int32_t index, double distance) {
    if (best->count < best->capacity)
        best->count++;
    else if (distance >= best->distances[best->count - 1])
        return;
    int place = best->count - 1;
    for (; place > 0 && distance < best->distances[place - 1]; place--) {
        best->distances[place] = best->distances[place - 1];
        best->indices[place] = best->indices[place - 1];
    }
    best->distances[place] = distance;
    best->indices[place] = index;
}

static st_status select_for_query(const void *job, int64_t query, void *scratch) {
    const selection *work = job;
    const st_neighbor_search *search = work->search;
    const st_matrix points = search->points;
    const int k = work->found.count;
    const int64_t self = search->first_self < 0 ? -1 : search->first_self + query;
    const estimates row = {st_row_block(search->products, query, 1).values, search->point_norms,
                           points.rows};
    ranking best = {scratch, work->found.indices + query * k, 0, k};
    float *minima = (float *)(best.distances + k);

    find_group_minima(&row, search->slack, work->groups, minima);
    const float cutoff = find_cutoff(minima, st_min(work->groups, points.rows), k + (self >= 0)) +
                         2 * (search->slack * search->query_norms[query] + search->floor);

    const float *values = st_row_block(search->queries, query, 1).values;
    for (int64_t first = 0; first < points.rows; first += LANES) {
        const vec bounds = bounds_at(&row, first, -search->slack);
        for (unsigned near = mask_bits(vec_less_equal(bounds, vec_splat(cutoff))); near;
             near &= near - 1) {
            const int64_t index = first + __builtin_ctz(near);
            const float *point = st_row_block(points, index, 1).values;
            if (index != self)
                offer(&best, (int32_t)index, squared_distance(values, point, points.columns));
        }
        if (best.count == k && best.distances[k - 1] == 0)
            break; /* among many equal rows, none can come nearer */
    }
    return ST_OK;
}

st_status kernel_select_neighbors(const st_neighbor_search *search, st_neighbors found) {
    const int64_t groups = st_round_up(GROUPS_A_NEIGHBOR * (found.count + INT64_C(1)), LANES);
    const selection job = {search, found, groups};
    const size_t scratch_bytes = found.count * sizeof(double) + groups * sizeof(float);
    return st_parallel_for(search->queries.rows, scratch_bytes, select_for_query, &job);
}
