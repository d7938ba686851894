/* Exact neighbours from inexact distances, by the groups of cpu/neighbors.c. A warp takes one
 * query, so it needs no barriers, and a lane takes every 32nd group. */
#include "kernels/manifold.h"

#include "heap.cuh"
#include "reduce.cuh"

constexpr int THREADS = 128;
constexpr int GROUPS_A_NEIGHBOR = 4;
constexpr int BISECTIONS = 24;
constexpr int LOADS_IN_FLIGHT = 4;

/* The bounds on one query's squared distances, less the part that all of them share. */
struct estimates {
    const float *products, *norms;
    int64_t count;

    /* An upper bound for a positive slack, and a lower one for a negative. */
    __device__ float bound(int64_t point, float slack) const {
        return norms[point] * (1 + slack) - 2 * products[point];
    }
};

static __device__ __forceinline__ int lane() {
    return (int)threadIdx.x % WARP;
}

/* A distance within which at least `wanted` of the groups surely have a point. */
static __device__ float find_cutoff(const estimates &row, float slack, int64_t groups, int wanted,
                                    float *minima) {
    float low = INFINITY, high = -INFINITY;
    for (int64_t group = lane(); group < groups; group += WARP) {
        float least = INFINITY;
#pragma unroll 8
        for (int64_t point = group; point < row.count; point += groups)
            least = fminf(least, row.bound(point, slack));
        minima[group] = least;
        low = fminf(low, least);
        high = fmaxf(high, least);
    }
    low = -warp_max(-low);
    high = warp_max(high);
    for (int step = 0; step < BISECTIONS; step++) {
        const float middle = (low + high) / 2;
        int within = 0;
        for (int64_t group = lane(); group < groups; group += WARP)
            within += minima[group] <= middle;
        within = warp_sum(within);
        if (within == wanted)
            return middle;
        if (within > wanted)
            high = middle;
        else
            low = middle;
    }
    return high;
}

static __device__ double squared_distance(const float *a, const float *b, int64_t count) {
    double sum = 0;
#pragma unroll 4
    for (int64_t i = lane(); i < count; i += WARP) {
        const double difference = (double)a[i] - b[i];
        sum += difference * difference;
    }
    return warp_sum(sum);
}

/* The nearest points so far, in order. All lanes hold the same, and offer together. */
struct ranking {
    double *distances;
    int32_t *indices;
    int count, capacity;

    /* Moves the farther entries up by one, a warp's worth at a time from the end. */
    __device__ void offer(int32_t index, double distance) {
        int place = count;
        for (int moved = WARP; moved == WARP && place > 0; place -= moved) {
            const int own = place - 1 - lane();
            const double own_distance = own >= 0 ? distances[own] : 0;
            const int32_t own_index = own >= 0 ? indices[own] : 0;
            const bool is_farther = own_distance > distance;
            __syncwarp();
            if (is_farther && own + 1 < capacity) {
                distances[own + 1] = own_distance;
                indices[own + 1] = own_index;
            }
            moved = __popc(__ballot_sync(ALL_LANES, is_farther));
        }
        if (lane() == 0 && place < capacity) {
            distances[place] = distance;
            indices[place] = index;
        }
        count = min(count + 1, capacity);
        __syncwarp();
    }
};

static __global__ void select_neighbors(const __grid_constant__ st_neighbor_search search,
                                        st_neighbors found, int64_t groups, float *minima,
                                        double *distances) {
    const int64_t query = grid_thread() / WARP;
    if (query >= search.queries.rows)
        return;
    const st_matrix points = search.points;
    const int k = found.count;
    const int64_t self = search.first_self < 0 ? -1 : search.first_self + query;
    const estimates row = {(const float *)st_row_block(search.products, query, 1).values,
                           search.point_norms, points.rows};
    const float cutoff =
        find_cutoff(row, search.slack, groups, k + (self >= 0), minima + query * groups) +
        2 * (search.slack * search.query_norms[query] + search.floor);

    const float *values = (const float *)st_row_block(search.queries, query, 1).values;
    ranking best = {distances + query * k, found.indices + query * k, 0, k};
    for (int64_t first = 0; first < points.rows; first += (int64_t)LOADS_IN_FLIGHT * WARP) {
        bool is_near[LOADS_IN_FLIGHT];
#pragma unroll
        for (int64_t part = 0; part < LOADS_IN_FLIGHT; part++) {
            const int64_t point = first + part * WARP + lane();
            const float bound = row.bound(st_min(point, points.rows - 1), -search.slack);
            is_near[part] = bound <= cutoff && point < points.rows && point != self;
        }
#pragma unroll
        for (int64_t part = 0; part < LOADS_IN_FLIGHT; part++)
            for (unsigned near = __ballot_sync(ALL_LANES, is_near[part]); near; near &= near - 1) {
                const int64_t index = first + part * WARP + __ffs((int)near) - 1;
                const float *point = (const float *)points.values + index * points.pitch;
                best.offer((int32_t)index, squared_distance(values, point, points.columns));
            }
    }
}

st_status kernel_select_neighbors(const st_neighbor_search *search, st_neighbors found) {
    const int64_t queries = search->queries.rows;
    const int64_t groups = st_min(st_round_up(GROUPS_A_NEIGHBOR * (found.count + INT64_C(1)), WARP),
                                  search->points.rows);
    ST_ARENA(scratch, &device_heap);
    auto *minima = (float *)st_arena_take(&scratch, queries, groups * sizeof(float));
    auto *distances = (double *)st_arena_take(&scratch, queries, found.count * sizeof(double));
    ST_TRY(scratch.status);
    return launch(select_neighbors, (unsigned)st_parts(queries * WARP, THREADS), THREADS, 0,
                  *search, found, groups, minima, distances);
}
