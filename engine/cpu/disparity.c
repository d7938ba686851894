/* Matching between the eyes. A vector holds LANES units, and the costs of their shifts lie in a
 * list of vectors. The units are neighbours in a row when all are matched. When only winners are,
 * they lie anywhere, and their stretches of row are transposed into the same form. */
#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/simd.h"
#include "kernels/hmax.h"

constexpr int DENSE_BAND_ROWS = 16;
constexpr int WINNER_BAND_ROWS = 64;

typedef struct {
    const st_map *input;
    const st_matching *matching;
    const st_winner *winners;
    const st_map *output;
} match_job;

/* One feature at one level, in both eyes. */
typedef struct {
    const float *own, *other;
    int rows, columns;
    st_span shifts;
    int direction, leftmost;
    float spacing;
} plane_pair;

static plane_pair planes_of(const match_job *job, int view, int level, int feature) {
    const st_map *map = job->input;
    const st_level *found = &map->shape.level[level];
    return (plane_pair){
        .own = map->activity + st_map_plane(map, view, level, feature),
        .other = map->activity + st_map_plane(map, view ^ 1, level, feature),
        .rows = found->rows,
        .columns = found->columns,
        .shifts = job->matching->shifts[level],
        .direction = st_match_direction(view),
        .leftmost = st_leftmost_match(job->matching->shifts[level], st_match_direction(view)),
        .spacing = (float)found->spacing,
    };
}

/* How far to the right of the leftmost the match for shift number `s` lies. */
static int offset_of_shift(const plane_pair *planes, int s) {
    return planes->direction > 0 ? s : planes->shifts.count - 1 - s;
}

static inline vec add_cost(vec sum, vec own, vec other) {
    const vec distance = vec_abs(own - other);
    return sum + own * distance * vec_reciprocal(1 + distance);
}

/* The best shift, in cells, refined between its neighbours. */
static inline vec choose_shift(const vec *costs, st_span shifts) {
    vec least = costs[0];
    for (int s = 1; s < shifts.count; s++)
        least = vec_min(least, costs[s]);

    /* Shifts come in rising order, so a later one is as near to 0 exactly if d <= -chosen. */
    const vec good_enough = least + ST_TIE;
    vec negated = vec_splat(INFINITY);
    vec before = least, best = least, after = least;
    for (int s = 0; s < shifts.count; s++) {
        const vec d = vec_splat((float)(shifts.first + s));
        const mask take = vec_less_equal(costs[s], good_enough) & vec_less_equal(d, negated);
        negated = vec_select(take, -d, negated);
        before = vec_select(take, costs[s > 0 ? s - 1 : s], before);
        best = vec_select(take, costs[s], best);
        after = vec_select(take, costs[s + 1 < shifts.count ? s + 1 : s], after);
    }

    const vec chosen = 0 - negated;
    const vec drop = vec_max(before, after) - best;
    const mask refined = vec_less(vec_splat((float)shifts.first), chosen) &
                         vec_less(chosen, vec_splat((float)(shifts.first + shifts.count - 1))) &
                         vec_less(vec_splat(ST_TIE), drop);
    const vec inverse = vec_reciprocal(vec_max(drop, vec_splat(ST_TIE)));
    const vec limit = vec_min(vec_splat(0.5F), best * inverse);
    const vec fraction = vec_max(vec_min((before - after) * inverse * 0.5F, limit), -limit);
    return vec_select(refined, chosen + fraction, chosen);
}

/* ---- Every unit ---- */

/* Copies `count` values of a row from column `first` on, with 0 for those outside it. */
static void pad_row(const float *row, int columns, int64_t first, int64_t count, float *padded) {
    const int64_t start = st_max(first, 0);
    const int64_t end = st_min(first + count, columns);
    memset(padded, 0, count * sizeof *padded);
    if (start < end)
        memcpy(padded + start - first, row + start, (end - start) * sizeof *padded);
}

/* Of a row with the window's overhang, in whole vectors. */
static int64_t padded_width(int columns, int window) {
    return st_round_up(st_round_up(columns, LANES) + 2 * (int64_t)window, LANES);
}

/* The cost of each padded column at each shift, summed over the window's rows. */
static void find_terms(const st_matching *matching, const plane_pair *planes, int row, float *terms,
                       float *own) {
    const int64_t width = padded_width(planes->columns, matching->window);
    float *other = own + width;
    const int64_t first_row = st_max(row - matching->rows, 0);
    for (int64_t y = first_row; y <= st_min(row + matching->rows, planes->rows - 1); y++) {
        pad_row(planes->own + y * planes->columns, planes->columns, -matching->window, width, own);
        pad_row(planes->other + y * planes->columns, planes->columns,
                planes->leftmost - matching->window, width + planes->shifts.count, other);
        for (int s = 0; s < planes->shifts.count; s++) {
            const float *shifted = other + offset_of_shift(planes, s);
            float *term = terms + s * width;
            for (int64_t x = 0; x < width; x += LANES) {
                const vec sum = y == first_row ? vec_splat(0) : vec_load(term + x);
                vec_store(term + x, add_cost(sum, vec_load(own + x), vec_load(shifted + x)));
            }
        }
    }
}

static void match_row(const st_matching *matching, const plane_pair *planes, int row,
                      float *disparity, vec *costs) {
    const int64_t width = padded_width(planes->columns, matching->window);
    const float *activity = planes->own + (int64_t)row * planes->columns;
    float *terms = (float *)(costs + planes->shifts.count);
    bool has_terms = false;
    for (int x = 0; x < planes->columns; x += LANES) {
        const int room = planes->columns - x;
        const mask active = vec_less(vec_splat(matching->threshold), vec_load(activity + x)) &
                            vec_less(vec_lane_numbers(), vec_splat((float)room));
        vec result = {};
        if (mask_bits(active)) {
            if (!has_terms)
                find_terms(matching, planes, row, terms, terms + planes->shifts.count * width);
            has_terms = true;
            for (int s = 0; s < planes->shifts.count; s++) {
                const float *term = terms + s * width + x;
                vec sum = vec_load(term);
                for (int i = 1; i <= 2 * matching->window; i++)
                    sum += vec_load(term + i);
                costs[s] = sum;
            }
            result =
                vec_select(active, choose_shift(costs, planes->shifts) * planes->spacing, result);
        }
        vec_store_upto(disparity + x, result, room);
    }
}

static st_status match_band(const void *context, int64_t index, void *scratch) {
    const match_job *job = context;
    const st_map *map = job->input;
    const band at = band_at(map, map->shape.features, DENSE_BAND_ROWS, index);
    const plane_pair planes = planes_of(job, at.view, at.level, at.feature);
    float *disparity = map->disparity + st_map_plane(map, at.view, at.level, at.feature);
    for (int row = at.first_row; row < at.first_row + at.rows; row++) {
        ST_TRY(st_check_interrupt());
        match_row(job->matching, &planes, row, disparity + (int64_t)row * planes.columns, scratch);
    }
    return ST_OK;
}

st_status kernel_match_dense(const st_map *map, const st_matching *matching) {
    const match_job job = {.input = map, .matching = matching};
    const int64_t shifts = matching->most_shifts;
    const int64_t width = padded_width(widest_level(map), matching->window);
    const int64_t values = shifts * LANES + shifts * width + 2 * width + shifts;
    return st_parallel_for(band_count(map, map->shape.features, DENSE_BAND_ROWS),
                           values * sizeof(float), match_band, &job);
}

/* ---- Winners only ---- */

typedef struct {
    int32_t rows[LANES];
    ivec columns;
} unit_places;

/* stretch[i] gets, for each unit, the value `down` and `first + i` away, or 0 outside the plane. */
static inline void load_stretches(const float *plane, const plane_pair *planes,
                                  const unit_places *units, int down, int first, int count,
                                  vec *stretch) {
    const float *rows[LANES];
    vec width; /* 0 for a unit whose row is outside */
    for (int lane = 0; lane < LANES; lane++) {
        const int row = units->rows[lane] + down;
        const bool is_inside = row >= 0 && row < planes->rows;
        rows[lane] = plane + (is_inside ? (int64_t)row * planes->columns : 0);
        width[lane] = is_inside ? (float)planes->columns : 0;
    }
    for (int start = 0; start < count; start += LANES) {
        const ivec columns = units->columns + first + start;
        vec tile[LANES];
        /* A load that is wholly outside its row is moved to where it may at least be read. */
        for (int lane = 0; lane < LANES; lane++)
            tile[lane] =
                vec_load(rows[lane] + st_min(st_max(columns[lane], -LANES), planes->columns));
        vec_transpose(tile);
        vec column = __builtin_convertvector(columns, vec);
        for (int i = 0; i < LANES; i++, column += 1) {
            const mask inside = vec_less_equal(vec_splat(0), column) & vec_less(column, width);
            stretch[start + i] = vec_select(inside, tile[i], vec_splat(0));
        }
    }
}

static vec match_units(const st_matching *matching, const plane_pair *planes,
                       const unit_places *units, vec *costs) {
    const int window = matching->window;
    const int taps = 2 * window + 1;
    const int shifts = planes->shifts.count;
    vec *own = costs + shifts;
    vec *other = own + st_round_up(taps, LANES);
    vec activity = {};
    for (int down = -matching->rows; down <= matching->rows; down++) {
        load_stretches(planes->own, planes, units, down, -window, taps, own);
        load_stretches(planes->other, planes, units, down, planes->leftmost - window,
                       taps + shifts - 1, other);
        if (down == 0)
            activity = own[window];
        for (int s = 0; s < shifts; s++) {
            const vec *shifted = other + offset_of_shift(planes, s);
            vec sum = down == -matching->rows ? vec_splat(0) : costs[s];
            for (int i = 0; i < taps; i++)
                sum = add_cost(sum, own[i], shifted[i]);
            costs[s] = sum;
        }
    }
    return vec_select(vec_less(vec_splat(matching->threshold), activity),
                      choose_shift(costs, planes->shifts) * planes->spacing, vec_splat(0));
}

/* Matches the winners of the listed cells, which are all from one level. */
static void match_listed(const st_matching *matching, const plane_pair *planes,
                         const st_winner *winners, const int32_t *cells, int count,
                         float *disparity, vec *scratch) {
    for (int first = 0; first < count; first += LANES) {
        unit_places units;
        for (int lane = 0; lane < LANES; lane++) {
            const st_winner *winner = &winners[cells[st_min(first + lane, count - 1)]];
            units.rows[lane] = winner->row;
            units.columns[lane] = winner->column;
        }
        const vec found = match_units(matching, planes, &units, scratch);
        for (int lane = 0; lane < st_min(LANES, count - first); lane++)
            disparity[cells[first + lane]] = found[lane];
    }
}

static inline bool same_winner(const st_winner *a, const st_winner *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

/* Windows overlap, so a unit often wins several. Gives an earlier cell with the same winner, or
 * else the cell itself. */
static inline int earlier_cell(const st_winner *winners, int cell, int width) {
    const int left = cell > 0 ? cell - 1 : cell;
    const int above = cell >= width ? cell - width : cell;
    const int found = same_winner(&winners[cell], &winners[above]) ? above : cell;
    return same_winner(&winners[cell], &winners[left]) ? left : found;
}

static int64_t stretch_vectors(const match_job *job) {
    const int64_t shifts = job->matching->most_shifts;
    const int64_t taps = 2 * job->matching->window + 1;
    return shifts + st_round_up(taps, LANES) + st_round_up(taps + shifts - 1, LANES);
}

static st_status match_winners(const void *context, int64_t index, void *scratch) {
    const match_job *job = context;
    const band at = band_at(job->output, job->output->shape.features, WINNER_BAND_ROWS, index);
    const int width = job->output->shape.level[at.level].columns;
    const int cells = at.rows * width;
    const int64_t start =
        st_map_plane(job->output, at.view, at.level, at.feature) + (int64_t)at.first_row * width;
    const st_winner *winners = job->winners + start;
    float *disparity = job->output->disparity + start;
    int32_t *copies = (int32_t *)((vec *)scratch + stretch_vectors(job));
    int32_t *distinct = copies + cells;
    int32_t *listed = distinct + cells;

    int distinct_count = 0;
    uint64_t levels = 0;
    for (int cell = 0; cell < cells; cell++) {
        const bool has_winner = winners[cell].level != ST_NO_WINNER;
        copies[cell] = has_winner ? earlier_cell(winners, cell, width) : cell;
        distinct[distinct_count] = cell;
        distinct_count += has_winner & (copies[cell] == cell);
        levels |= (uint64_t)has_winner << (winners[cell].level & (ST_MAX_LEVELS - 1));
        disparity[cell] = 0;
    }
    for (; levels; levels &= levels - 1) {
        const int level = __builtin_ctzll(levels);
        int count = 0;
        for (int i = 0; i < distinct_count; i++) {
            listed[count] = distinct[i];
            count += winners[distinct[i]].level == level;
        }
        const plane_pair planes = planes_of(job, at.view, level, at.feature);
        match_listed(job->matching, &planes, winners, listed, count, disparity, scratch);
    }
    for (int cell = 0; cell < cells; cell++)
        disparity[cell] = disparity[copies[cell]];
    return ST_OK;
}

st_status kernel_match_at(const st_map *input, const st_matching *matching,
                          const st_winner *winners, const st_map *output) {
    const match_job job = {input, matching, winners, output};
    const size_t list_bytes = (size_t)WINNER_BAND_ROWS * widest_level(output) * sizeof(int32_t);
    return st_parallel_for(band_count(output, output->shape.features, WINNER_BAND_ROWS),
                           stretch_vectors(&job) * sizeof(vec) + 3 * list_bytes, match_winners,
                           &job);
}
