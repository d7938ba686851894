#include "plan/plan.h"

st_status st_plan_open(st_layers layers, int first, const st_backend *backend, st_plan *plan) {
    st_arena memory = {.heap = &st_host_heap};
    st_step *steps = st_arena_take(&memory, layers.count, sizeof *steps);
    ST_TRY(memory.status);
    for (int i = 0; i < layers.count; i++)
        steps[i] = (st_step){
            .layer = layers.layer[i],
            .index = i,
            .backend = backend,
            .host_memory = {.heap = &st_host_heap},
            .device_memory = {.heap = backend->hardware->heap},
        };
    *plan = (st_plan){
        .layers = layers,
        .backend = backend,
        .steps = steps,
        .first = first,
        .memory = memory,
    };
    return ST_OK;
}

static void drop_tables(st_step *step) {
    st_arena_free(&step->host_memory);
    st_arena_free(&step->device_memory);
    step->tables = nullptr;
    step->regions = nullptr;
    step->preferred_images = 0;
}

void st_plan_close(st_plan *plan) {
    for (int i = 0; i < plan->layers.count; i++)
        drop_tables(&plan->steps[i]);
    st_arena_free(&plan->memory);
}

static bool reads_disparity(const st_step *step) {
    const st_disparity_use use = step->layer->disparity_use;
    const bool passes_it_on = step->gives_disparity || step->output.levels == 0;
    return use == ST_READS_ALL || (use != ST_READS_NONE && passes_it_on);
}

/* From the end backwards, finds whose disparity is ever read. Matching is left out where none is,
 * and left to the next step where only that step's winners are. */
static void plan_disparity(st_step *steps, int count) {
    st_step *reader = nullptr;
    bool is_read = true;
    for (st_step *step = steps + count; step-- > steps;) {
        step->gives_disparity = is_read && step->output.has_disparity;
        if (!step->layer->class->only_matches) {
            is_read = reads_disparity(step);
            reader = step;
        } else if (step->input.eyes == 1 || !is_read) {
            step->skipped = true;
        } else {
            step->skipped = reader && reader->layer->disparity_use == ST_CARRIES_WINNERS;
            if (step->skipped)
                reader->matcher = step;
            is_read = false;
        }
    }
}

static void plan_fusion(st_step *steps, int count) {
    for (int i = 0; i + 1 < count; i++) {
        const st_layer_class *class = steps[i].layer->class;
        if (class->can_fuse && class->can_fuse(&steps[i], &steps[i + 1])) {
            steps[i].fused = &steps[i + 1];
            steps[i + 1].skipped = true;
        }
    }
}

static void find_readers(st_step *steps, int count) {
    const st_step *reader = nullptr;
    for (st_step *step = steps + count; step-- > steps;) {
        step->reader = reader;
        reader = step->skipped ? reader : step;
    }
}

/* A map need never be whole if all that follows it treats each feature alone, down to a vector. */
static int first_step_in_slabs(const st_plan *plan) {
    const int count = plan->layers.count;
    if (plan->output.levels > 0)
        return count;
    int first = count - 1;
    while (first >= plan->first && plan->steps[first].layer->class->features == ST_KEEPS_FEATURES)
        first--;
    const bool has_maker = first >= plan->first && !plan->steps[first].fused &&
                           plan->steps[first].layer->class->features == ST_MAKES_FEATURES;
    return has_maker ? first : count;
}

static st_status shape_steps(st_plan *plan, const st_shape *input) {
    const st_shape *shape = input;
    for (st_step *step = plan->steps; step < plan->steps + plan->layers.count; step++) {
        if (!st_shape_equals(&step->input, shape))
            drop_tables(step);
        step->input = *shape;
        step->skipped = false;
        step->matcher = nullptr;
        step->fused = nullptr;
        ST_TRY(st_layer_shape(step->layer, &step->input, &step->output));
        shape = &step->output;
    }
    return ST_OK;
}

static st_status prepare_steps(st_plan *plan) {
    for (int i = plan->first; i < plan->layers.count; i++) {
        st_step *step = &plan->steps[i];
        if (step->tables || !step->layer->class->prepare)
            continue;
        const st_status status = step->layer->class->prepare(step);
        if (status != ST_OK) {
            drop_tables(step);
            return status;
        }
    }
    /* Another thread, with a queue of its own, may be the next to use the tables. */
    return plan->backend->hardware->heap->synchronize();
}

st_status st_plan_update(st_plan *plan, const st_shape *input) {
    if (plan->is_ready && st_shape_equals(&plan->input, input))
        return ST_OK;
    plan->is_ready = false;
    plan->input = *input;
    ST_TRY(st_layers_shape(plan->layers, input, &plan->output));
    ST_TRY(shape_steps(plan, input));
    st_step *own = plan->steps + plan->first;
    const int count = plan->layers.count - plan->first;
    plan_disparity(own, count);
    plan_fusion(own, count);
    find_readers(own, count);
    plan->first_in_slabs = first_step_in_slabs(plan);
    ST_TRY(prepare_steps(plan));
    plan->is_ready = true;
    return ST_OK;
}

int64_t st_plan_bytes_per_image(const st_plan *plan) {
    int64_t values = (int64_t)plan->input.features * plan->input.cells;
    for (const st_step *step = plan->steps; step < plan->steps + plan->layers.count; step++) {
        if (step->skipped || step->fused)
            continue;
        int64_t features = step->output.features;
        if (step->index >= plan->first_in_slabs)
            features = st_min(features, ST_SLAB_MULTIPLE);
        values += features * step->output.cells * (step->gives_disparity ? 2 : 1);
    }
    return values * plan->input.eyes * (int64_t)sizeof(float);
}
