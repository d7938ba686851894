/* A vector holds units of one patch, and the sums of LANES patches are gathered into one vector at
 * the end. No sum depends on which other places are in the list. */
#include "cpu/s2_listed.h"

#include "core/parallel.h"
#include "cpu/bands.h"
#include "cpu/patch_sums.h"

constexpr int BAND_ROWS = 16;
constexpr int SHARING_PLACES = 4; /* that use each load of the template */

packed_level packed_level_of(const packed_map *map, int view, int level) {
    const st_level *output = &map->output->shape.level[level];
    const int64_t start = st_map_plane(map->input, view, output->source, 0);
    const st_shape *input = &map->input->shape;
    return (packed_level){
        .map = map,
        .view = view,
        .level = level,
        .activity = map->activity + start,
        .disparity = map->disparity ? map->disparity + start : nullptr,
        .energy = map->energy + (int64_t)view * map->output->shape.cells + output->first_cell,
        .pitch = (int64_t)input->level[output->source].columns * input->features,
    };
}

static void interleave(const st_map *input, const float *values, const st_patch *corner, int rows,
                       float *units) {
    const int64_t features = input->shape.features;
    const int64_t cells = (int64_t)rows * input->shape.level[corner->level].columns;
    for (int feature = 0; feature < features; feature++) {
        const float *source = values + st_patch_row(input, corner, feature, 0);
        for (int64_t cell = 0; cell < cells; cell++)
            units[cell * features + feature] = source[cell];
    }
}

static st_status pack_band(const void *context, int64_t index, void *scratch) {
    const packed_map *map = context;
    const st_map *input = map->input;
    const int size = map->dictionary->size;
    const band at = band_at(map->output, 1, BAND_ROWS, index);
    const st_level *output = &map->output->shape.level[at.level];
    const packed_level level = packed_level_of(map, at.view, at.level);
    const st_patch corner = {.view = at.view, .level = output->source, .row = at.first_row};
    const listed_place first = place_at(&level, at.first_row, 0);
    sum_energy(input, &corner, at.rows, size, level.energy + first.cell, scratch);

    const bool is_last = at.first_row + at.rows == output->rows;
    const int rows = is_last ? at.rows + size - 1 : at.rows;
    interleave(input, input->activity, &corner, rows, level.activity + first.corner);
    if (level.disparity)
        interleave(input, input->disparity, &corner, rows, level.disparity + first.corner);
    return ST_OK;
}

st_status pack_map(const st_map *input, const st_dictionary *dictionary, const st_map *output,
                   st_arena *memory, packed_map *packed) {
    /* A run is read in whole vectors, and the template's zeros cancel only what is finite. */
    const int64_t units = st_map_units(input) + LANES;
    *packed = (packed_map){
        .input = input,
        .output = output,
        .dictionary = dictionary,
        .activity = st_arena_take_zeros(memory, units, sizeof(float)),
        .disparity = input->disparity ? st_arena_take_zeros(memory, units, sizeof(float)) : nullptr,
        .energy = st_arena_take(memory, (int64_t)st_map_views(output) * output->shape.cells,
                                sizeof(float)),
    };
    ST_TRY(memory->status);
    const size_t scratch_bytes = (widest_level(input) + (size_t)2 * LANES) * sizeof(float);
    return st_parallel_for(band_count(output, 1, BAND_ROWS), scratch_bytes, pack_band, packed);
}

/* Each place's sums, still spread over the lanes. */
typedef struct {
    vec total[LANES], first[LANES], second[LANES];
} spread_sums;

ALWAYS_INLINE void sum_patches(bool with_depth, const packed_level *level, int index,
                               const int64_t corners[LANES], int from, spread_sums *result) {
    const int size = level->map->dictionary->size;
    const int features = level->map->input->shape.features;
    const int64_t length = st_template_row_length(size, features);
    const float *template_row = level->map->dictionary->rows + 2 * length * size * index;
    patch_sums sums[SHARING_PLACES] = {};
    for (int64_t row = 0; row < size; row++, template_row += 2 * length) {
        for (int64_t i = 0; i < (int64_t)size * features; i += LANES) {
            const vec t = vec_load(template_row + i);
            const vec e = vec_load(template_row + length + i);
            const int64_t offset = row * level->pitch + i;
#pragma GCC unroll 4
            for (int place = 0; place < SHARING_PLACES; place++) {
                const vec w = vec_load(level->activity + offset + corners[from + place]) * t;
                sums[place].total += w;
                if (with_depth) {
                    const vec delta =
                        vec_load(level->disparity + offset + corners[from + place]) - e;
                    const vec w_delta = w * delta;
                    sums[place].first += w_delta;
                    sums[place].second += w_delta * delta;
                }
            }
        }
    }
    for (int place = 0; place < SHARING_PLACES; place++) {
        result->total[from + place] = sums[place].total;
        result->first[from + place] = sums[place].first;
        result->second[from + place] = sums[place].second;
    }
}

/* Gives the lanes whose response is in doubt. Spare lanes repeat the last place. */
ALWAYS_INLINE unsigned compare(st_comparison comparison, const packed_level *level, int index,
                               const listed_place *places, int count, vec *responses) {
    const st_dictionary *dictionary = level->map->dictionary;
    int64_t corners[LANES];
    vec energy;
    for (int lane = 0; lane < LANES; lane++) {
        const listed_place *place = &places[st_min(lane, count - 1)];
        corners[lane] = place->corner;
        energy[lane] = level->energy[place->cell];
    }
    spread_sums spread;
    for (int from = 0; from < LANES; from += SHARING_PLACES)
        sum_patches(comparison != ST_SHAPE_ONLY, level, index, corners, from, &spread);
    const patch_sums sums = {vec_sums(spread.total), vec_sums(spread.first),
                             vec_sums(spread.second)};
    return respond(comparison, dictionary, vec_splat(dictionary->sharpness[index]),
                   energy + dictionary->energy[index], 0, sums, responses);
}

float respond_at(const packed_level *level, int feature, const listed_place *places, int count) {
    const packed_map *map = level->map;
    const st_level *output = &map->output->shape.level[level->level];
    const int index = map->output->first_feature + feature;
    vec responses;
    const unsigned doubtful =
        level->disparity ? compare(ST_WEIGHTED_DEPTH, level, index, places, count, &responses)
                         : compare(ST_SHAPE_ONLY, level, index, places, count, &responses);

    float *plane =
        map->output->activity + st_map_plane(map->output, level->view, level->level, feature);
    float largest = 0;
    for (int lane = 0; lane < count; lane++) {
        const int cell = places[lane].cell;
        float response = responses[lane];
        if (doubtful >> lane & 1) {
            const st_patch patch = {level->view, output->source, cell / output->columns,
                                    cell % output->columns, 0};
            response = st_exact_response(map->input, &patch, map->dictionary, index);
        }
        plane[cell] = response;
        largest = response > largest ? response : largest;
    }
    return largest;
}
