/* Matching between the eyes, with a thread for each unit. A unit's costs are never stored, so the
 * range can be as wide as the image. */
#include "kernels/hmax.h"
#include "maps.cuh"

constexpr int THREADS = 64;
constexpr int MOST_STAGED_VALUES = 48 * 1024 / sizeof(float) / THREADS;

/* A unit and its surroundings in both eyes, read where they lie. */
struct surroundings {
    const float *own_plane, *other_plane;
    int rows, columns;
    int row, column;

    __device__ surroundings(const st_map &map, int view, int level, int feature, int y, int x)
        : own_plane(map.activity + st_map_plane(&map, view, level, feature)),
          other_plane(map.activity + st_map_plane(&map, view ^ 1, level, feature)),
          rows(map.shape.level[level].rows), columns(map.shape.level[level].columns), row(y),
          column(x) {
    }

    __device__ float read(const float *plane, int down, int across) const {
        const int y = row + down;
        const int x = column + across;
        return y >= 0 && y < rows && x >= 0 && x < columns ? __ldg(plane + y * columns + x) : 0;
    }

    __device__ float own(int down, int across) const {
        return read(own_plane, down, across);
    }

    __device__ float other(int down, int across) const {
        return read(other_plane, down, across);
    }
};

/* The same, copied to shared memory: each value is read at many shifts, and scattered reads of
 * global memory would take a transaction for each lane every time. */
struct staged_surroundings {
    float *own_centre, *other_centre; /* a thread's values lie THREADS apart */
    int pitch;

    static __host__ __device__ int values_per_row(int window, int shifts) {
        return 2 * (2 * window + 1) + shifts - 1;
    }

    __device__ staged_surroundings(const surroundings &source, const st_matching &matching,
                                   int leftmost, int shifts) {
        const int window = matching.window;
        pitch = values_per_row(window, shifts) * THREADS;
        own_centre =
            dynamic_shared<float>() + threadIdx.x + matching.rows * pitch + window * THREADS;
        other_centre = own_centre + (int64_t)(2 * window + 1 - leftmost) * THREADS;
        for (int down = -matching.rows; down <= matching.rows; down++) {
#pragma unroll 3
            for (int x = -window; x <= window; x++)
                own(down, x) = source.own(down, x);
#pragma unroll 8
            for (int x = leftmost - window; x < leftmost + shifts + window; x++)
                other(down, x) = source.other(down, x);
        }
    }

    __device__ float &own(int down, int across) const {
        return own_centre[down * pitch + across * THREADS];
    }

    __device__ float &other(int down, int across) const {
        return other_centre[down * pitch + (int64_t)across * THREADS];
    }
};

template <typename Surroundings>
static __device__ float cost_at(const Surroundings &unit, const st_matching &matching, int offset) {
    float cost = 0;
    for (int down = -matching.rows; down <= matching.rows; down++) {
#pragma unroll 3
        for (int x = -matching.window; x <= matching.window; x++) {
            const float own = unit.own(down, x);
            const float distance = fabsf(own - unit.other(down, x + offset));
            cost += own * __fdividef(distance, 1 + distance);
        }
    }
    return cost;
}

/* The shifts from `low` to `high` in the order of preference: 0, 1, -1, 2, -2 and so on. */
static __device__ int preferred_shift(int low, int high, int turn) {
    const int start = min(max(0, low), high);
    const int both_ways = min(start - low, high - start);
    if (turn <= 2 * both_ways)
        return start + (turn % 2 ? (turn + 1) / 2 : -turn / 2);
    return high - start > both_ways ? start + turn - both_ways : start - turn + both_ways;
}

/* The best shift, in cells, refined between its neighbours. */
template <typename Surroundings>
static __device__ float choose_shift(const Surroundings &unit, const st_matching &matching,
                                     st_span shifts, int direction) {
    const int low = shifts.first;
    const int high = low + shifts.count - 1;
    const auto cost_of = [&](int d) { return cost_at(unit, matching, direction * d); };

    float best = INFINITY;
    float best_before = INFINITY; /* of the shifts that are preferred to `chosen` */
    int chosen = low;
    for (int turn = 0; turn < shifts.count; turn++) {
        const int d = preferred_shift(low, high, turn);
        const float cost = cost_of(d);
        if (cost < best) {
            best_before = best;
            best = cost;
            chosen = d;
        }
    }
    const float good_enough = best + ST_TIE;
    if (best_before <= good_enough) { /* a near tie, which is rare: look for the first again */
        best = INFINITY;
        for (int turn = 0; turn < shifts.count && best > good_enough; turn++) {
            chosen = preferred_shift(low, high, turn);
            best = cost_of(chosen);
        }
    }

    if (chosen == low || chosen == high)
        return (float)chosen;
    const float before = cost_of(chosen - 1);
    const float after = cost_of(chosen + 1);
    const float drop = fmaxf(before, after) - best;
    if (drop <= ST_TIE)
        return (float)chosen;
    const float limit = fminf(0.5F, best / drop);
    return (float)chosen + fmaxf(fminf((before - after) / (2 * drop), limit), -limit);
}

template <bool STAGED>
static __device__ float match_unit(const st_map &map, const st_matching &matching, int view,
                                   int level, int feature, int row, int column) {
    const surroundings unit(map, view, level, feature, row, column);
    if (unit.own(0, 0) <= matching.threshold)
        return 0;
    const st_span shifts = matching.shifts[level];
    const int direction = st_match_direction(view);
    const float spacing = (float)map.shape.level[level].spacing;
    if constexpr (STAGED) {
        const staged_surroundings staged(unit, matching, st_leftmost_match(shifts, direction),
                                         shifts.count);
        return choose_shift(staged, matching, shifts, direction) * spacing;
    } else {
        return choose_shift(unit, matching, shifts, direction) * spacing;
    }
}

/* Matches the winner of each unit of `output`; or, with no winners, the unit itself. */
template <bool STAGED>
static __global__ void __launch_bounds__(THREADS, 8)
    match_units(const __grid_constant__ st_map input, const __grid_constant__ st_matching matching,
                const st_winner *winners, const __grid_constant__ st_map output) {
    map_unit unit;
    if (!find_own_unit(output, &unit))
        return;
    const int columns = output.shape.level[unit.level].columns;
    const st_winner place = winners ? winners[unit.index]
                                    : st_winner{unit.level, (uint16_t)(unit.cell / columns),
                                                (uint16_t)(unit.cell % columns)};
    output.disparity[unit.index] = place.level == ST_NO_WINNER
                                       ? 0
                                       : match_unit<STAGED>(input, matching, unit.view, place.level,
                                                            unit.feature, place.row, place.column);
}

st_status kernel_match_at(const st_map *input, const st_matching *matching,
                          const st_winner *winners, const st_map *output) {
    const size_t values =
        (size_t)(2 * matching->rows + 1) *
        staged_surroundings::values_per_row(matching->window, matching->most_shifts);
    const bool fits = values <= MOST_STAGED_VALUES;
    return launch(fits ? match_units<true> : match_units<false>, unit_grid(output, THREADS),
                  THREADS, fits ? values * THREADS * sizeof(float) : 0, *input, *matching, winners,
                  *output);
}

st_status kernel_match_dense(const st_map *map, const st_matching *matching) {
    return kernel_match_at(map, matching, nullptr, map);
}
