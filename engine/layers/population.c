/* Population: each feature's share of the activity in each region of each level. */
#include "layers/population.h"

constexpr int MOST_REGIONS = 1 << 24; /* of one level; with ST_MAX_LEVELS they fit an int */

typedef struct {
    st_layer base;
    const st_grid *grids;
    int grid_count;
    int level_regions; /* summed over the grids */
} population_layer;

/* The regions of one eye, by level, grid, row and column. */
typedef struct {
    const st_area *on_host, *on_device;
    int count;
} region_table;

static st_status check_grid(const st_layer *layer, st_grid cuts, const st_shape *input) {
    int64_t rows = ST_MAX_SIDE, columns = ST_MAX_SIDE;
    for (int level = 0; level < input->levels; level++) {
        rows = st_min(rows, input->level[level].rows);
        columns = st_min(columns, input->level[level].columns);
    }
    if (cuts.rows > rows || cuts.columns > columns)
        return ST_FAIL(ST_INVALID,
                       "%s: grid {%d, %d} is finer than its input's smallest level (%d x %d); use "
                       "at most {%d, %d}",
                       layer->label, cuts.rows, cuts.columns, (int)rows, (int)columns, (int)rows,
                       (int)columns);
    return ST_OK;
}

static st_status shape(const st_layer *layer, const st_shape *input, st_shape *output) {
    const population_layer *self = (const population_layer *)layer;
    for (int i = 0; i < self->grid_count; i++)
        ST_TRY(check_grid(layer, self->grids[i], input));
    output->length = (int64_t)input->eyes * input->levels * self->level_regions * input->features;
    return ST_OK;
}

static st_span cut(int cells, int parts, int64_t index) {
    const int first = (int)(index * cells / parts), end = (int)((index + 1) * cells / parts);
    return (st_span){first, end - first};
}

/* Returns the end of the regions that it lists. */
static st_area *list_regions(const st_shape *input, int level, st_grid cuts, st_area *regions) {
    for (int row = 0; row < cuts.rows; row++) {
        const st_span down = cut(input->level[level].rows, cuts.rows, row);
        for (int column = 0; column < cuts.columns; column++) {
            const st_span across = cut(input->level[level].columns, cuts.columns, column);
            *regions++ = (st_area){level, down.first, across.first, down.count, across.count};
        }
    }
    return regions;
}

static st_status prepare(st_step *step) {
    const population_layer *self = (const population_layer *)step->layer;
    const int count = step->input.levels * self->level_regions;
    region_table *table = st_arena_take(&step->host_memory, 1, sizeof *table);
    st_area *regions = st_arena_take(&step->host_memory, count, sizeof *regions);
    ST_TRY(step->host_memory.status);

    st_area *next = regions;
    for (int level = 0; level < step->input.levels; level++)
        for (int i = 0; i < self->grid_count; i++)
            next = list_regions(&step->input, level, self->grids[i], next);
    *table = (region_table){
        .on_host = regions,
        .on_device = st_arena_upload(&step->device_memory, regions, count, sizeof *regions),
        .count = count,
    };
    step->tables = table;
    return step->device_memory.status;
}

static st_status sum(const st_step *step, st_run *run, const st_map *input,
                     [[maybe_unused]] const st_map *output) {
    const region_table *regions = step->tables;
    return run->backend->population->sum_regions(input, regions->on_device, regions->count,
                                                 run->rows.values);
}

static st_status normalize(const st_step *step, st_run *run, int images) {
    const region_table *regions = step->tables;
    return run->backend->population->normalize_regions(regions->on_device, regions->count,
                                                       images * step->input.eyes,
                                                       step->input.features, run->rows.values);
}

static const st_layer_class population_class = {
    .features = ST_KEEPS_FEATURES,
    .shape = shape,
    .prepare = prepare,
    .run = sum,
    .finish = normalize,
};

bool st_population_takes_tiles(const st_step *step) {
    return step->layer->class == &population_class &&
           ((const population_layer *)step->layer)->level_regions <= ST_MOST_PIECES;
}

/* The part of a run of cells that lies in `frame`, counted from the frame's start. */
static st_span overlap(st_span cells, st_span frame) {
    const int64_t first = st_max(cells.first - frame.first, 0);
    const int64_t end = st_min(cells.first + cells.count - frame.first, frame.count);
    return (st_span){(int)first, (int)(end - first)};
}

void st_population_pieces(const st_step *step, st_area tile, st_pieces *pieces) {
    const region_table *regions = step->tables;
    const int count = ((const population_layer *)step->layer)->level_regions;
    pieces->count = 0;
    pieces->all_regions = regions->count;
    for (int i = tile.level * count; i < (tile.level + 1) * count; i++) {
        const st_area region = regions->on_host[i];
        const st_span down =
            overlap((st_span){region.top, region.rows}, (st_span){tile.top, tile.rows});
        const st_span across =
            overlap((st_span){region.left, region.columns}, (st_span){tile.left, tile.columns});
        if (down.count > 0 && across.count > 0)
            pieces->piece[pieces->count++] = (st_piece){
                .area = {tile.level, down.first, across.first, down.count, across.count},
                .region = i,
                .is_first = region.top >= tile.top && region.left >= tile.left,
            };
    }
}

st_status st_layer_population(const char *label, const st_grid *grids, int count,
                              st_layer **layer) {
    if (count < 1)
        return ST_FAIL(ST_INVALID, "%s: grid is empty; try grid = {{1, 1}}", label);
    double regions = 0;
    for (int i = 0; i < count; i++) {
        const int rows = grids[i].rows, columns = grids[i].columns;
        if (rows < 1 || columns < 1)
            return ST_FAIL(ST_INVALID, "%s: grid {%d, %d} has no regions; try grid = {{1, 1}}",
                           label, rows, columns);
        regions += (double)rows * columns;
    }
    if (regions > MOST_REGIONS)
        return ST_FAIL(ST_INVALID, "%s: grid has %.0f regions, more than %d; try grid = {{4, 4}}",
                       label, regions, MOST_REGIONS);

    ST_LAYER(made);
    ST_TRY(st_layer_new(&population_class, label, sizeof(population_layer), &made));
    made->refuses_negative = true;
    population_layer *self = (population_layer *)made;
    self->grids = st_arena_upload(&made->memory, grids, count, sizeof *grids);
    self->grid_count = count;
    self->level_regions = (int)regions;
    ST_TRY(made->memory.status);
    *layer = st_layer_retain(made);
    return ST_OK;
}
