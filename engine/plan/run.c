/* Takes one batch through the steps of a plan. */
#include "plan/plan.h"

typedef struct {
    int first, count;
} feature_range;

/* The memory for what `step` makes of `input`. */
static st_status make_room(const st_step *step, st_run *run, const st_map *input,
                           const feature_range *slab, st_map *output) {
    *output = (st_map){
        .images = input->images,
        .all_features = step->output.features,
        .shape = step->output,
    };
    if (slab) {
        output->first_feature = slab->first;
        output->shape.features = slab->count;
    }
    if (step->output.levels == 0 || step->fused)
        return ST_OK;
    const int64_t units = st_map_units(output);
    output->activity = step->layer->class->only_matches
                           ? input->activity
                           : st_arena_take(run->scratch, units, sizeof(float));
    if (step->gives_disparity)
        output->disparity = st_arena_take(run->scratch, units, sizeof(float));
    return run->scratch->status;
}

/* Replaces `map` by what the steps make of it; of all its features if `slab` is nullptr. */
static st_status run_steps(const st_step *steps, int count, st_run *run, const feature_range *slab,
                           st_map *map) {
    for (const st_step *step = steps; step < steps + count; step++) {
        if (step->skipped)
            continue;
        st_map output;
        ST_TRY(make_room(step, run, map, slab, &output));
        ST_TRY(step->layer->class->run(step, run, map, &output));
        ST_TRY(st_run_charge(run, step));
        *map = output;
    }
    return ST_OK;
}

static int slab_size(const st_step *maker, int images) {
    const int64_t bytes_per_feature =
        (int64_t)images * maker->output.eyes * maker->output.cells * (int64_t)sizeof(float);
    const int64_t features = (int64_t)maker->backend->hardware->slab_bytes / bytes_per_feature;
    const int64_t multiples = st_max(features / ST_SLAB_MULTIPLE, 1);
    return (int)st_min(multiples * ST_SLAB_MULTIPLE, maker->output.features);
}

static st_status run_in_slabs(const st_step *steps, int count, st_run *run, const st_map *input) {
    const int features = steps->output.features;
    const int size = slab_size(steps, input->images);
    for (int first = 0; first < features; first += size) {
        ST_TRY(st_check_interrupt());
        ST_ARENA(scratch, run->scratch->heap);
        st_run slab_run = *run;
        slab_run.scratch = &scratch;
        const feature_range slab = {first, (int)st_min(size, features - first)};
        st_map map = *input;
        ST_TRY(run_steps(steps, count, &slab_run, &slab, &map));
        run->charged_until = slab_run.charged_until;
    }
    return ST_OK;
}

st_status st_plan_run(const st_plan *plan, st_run *run, const st_map *input, st_map *output) {
    const int count = plan->layers.count;
    const int whole = plan->first_in_slabs;
    *output = *input;
    ST_TRY(run_steps(plan->steps + plan->first, whole - plan->first, run, nullptr, output));
    if (whole < count)
        ST_TRY(run_in_slabs(plan->steps + whole, count - whole, run, output));
    if (count == 0 || !plan->steps[count - 1].layer->class->finish)
        return ST_OK;
    const st_step *last = &plan->steps[count - 1];
    ST_TRY(last->layer->class->finish(last, run, input->images));
    return st_run_charge(run, last);
}
