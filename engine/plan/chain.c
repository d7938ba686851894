#include "plan/chain.h"

#include "core/parallel.h"
#include "core/tensor.h"

/* A chain of the layers of `start`, and then of `rest`. */
static st_status join(st_layers start, st_layer *const *rest, int rest_count, st_device device,
                      st_chain **chain) {
    const st_backend *backend;
    ST_TRY(st_backend_of(device, &backend));
    ST_ARENA(memory, &st_host_heap);
    const int count = start.count + rest_count;
    st_chain *made = st_arena_take(&memory, 1, sizeof *made);
    st_layer **kept = (st_layer **)st_arena_take(&memory, count, sizeof(st_layer *));
    ST_TRY(memory.status);
    for (int i = 0; i < count; i++)
        kept[i] = st_layer_retain(i < start.count ? start.layer[i] : rest[i - start.count]);
    *made = (st_chain){
        .layers = {kept, count},
        .device = device,
        .backend = backend,
        .memory = memory,
        .trunk_layers = start.count,
    };
    memory.blocks = nullptr;
    *chain = made;
    return ST_OK;
}

st_status st_chain_new(st_layer *const *layers, int count, st_device device, st_chain **chain) {
    return join((st_layers){}, layers, count, device, chain);
}

st_status st_chain_add_branch(st_chain *chain, st_layer *const *layers, int count) {
    st_chain **end = &chain->branches;
    while (*end)
        end = &(*end)->next_branch;
    return join(chain->layers, layers, count, chain->device, end);
}

static void close_plans(st_chain *chain) {
    while (chain->plan_count > 0)
        st_plan_close(&chain->plans[--chain->plan_count]);
}

void st_chain_free(st_chain *chain) {
    if (!chain)
        return;
    st_chain_free(chain->branches);
    st_chain_free(chain->next_branch);
    close_plans(chain);
    for (int i = 0; i < chain->layers.count; i++)
        st_layer_free(chain->layers.layer[i]);
    st_arena memory = chain->memory;
    st_arena_free(&memory);
}

st_status st_chain_open_plans(st_chain *chain) {
    for (st_chain *branch = chain->branches; branch; branch = branch->next_branch)
        ST_TRY(st_chain_open_plans(branch));
    const int threads = st_threads();
    if (chain->plan_count >= threads)
        return ST_OK;
    close_plans(chain);
    chain->memory.status = ST_OK; /* an earlier failure may have passed */
    chain->plans = st_arena_take(&chain->memory, threads, sizeof *chain->plans);
    ST_TRY(chain->memory.status);
    for (; chain->plan_count < threads; chain->plan_count++)
        ST_TRY(st_plan_open(chain->layers, chain->trunk_layers, chain->backend,
                            &chain->plans[chain->plan_count]));
    return ST_OK;
}

/* Goes through a chain and then its branches. */
static const st_chain *next_part(const st_chain *part) {
    return part->branches ? part->branches : part->next_branch;
}

st_status st_chain_update_plans(const st_chain *chain, const st_shape *input) {
    for (const st_chain *part = chain; part; part = next_part(part))
        ST_TRY(st_plan_update(&part->plans[st_thread_index()], input));
    return ST_OK;
}

/* A branch's plan counts its trunk's maps too, and branches run one after another. */
int64_t st_chain_bytes_per_image(const st_chain *chain) {
    int64_t bytes = 1;
    for (const st_chain *part = chain; part; part = next_part(part))
        bytes = st_max(bytes, st_plan_bytes_per_image(&part->plans[st_thread_index()]));
    return bytes;
}

int st_chain_batch_size(const st_chain *chain) {
    int64_t images =
        (int64_t)chain->backend->hardware->batch_bytes / st_chain_bytes_per_image(chain);
    for (const st_chain *part = chain; part; part = next_part(part))
        for (int i = 0; i < part->layers.count; i++)
            images = st_max(images, part->plans[st_thread_index()].steps[i].preferred_images);
    return (int)st_min(st_max(images, 1), ST_MOST_IMAGES);
}

st_status st_chain_shape(const st_chain *chain, const st_shape *input, st_shape *output) {
    return st_layers_shape(chain->layers, input, output);
}

st_status st_chain_inspect(const st_chain *chain, st_arena *scratch, const float *values, int runs,
                           int64_t count, int32_t *findings) {
    int32_t *found = st_arena_take(scratch, runs, sizeof *found);
    ST_TRY(scratch->status);
    ST_TRY(chain->backend->map->inspect(values, runs, count, found));
    return scratch->heap->download(findings, found, runs * sizeof *found);
}

st_status st_chain_check_findings(const st_chain *chain, const st_shape *input, int findings) {
    const st_layers layers = chain->branches ? chain->branches->layers : chain->layers;
    const char *label = layers.count > 0 ? layers.layer[0]->label : "sampling";
    if (findings & ST_FOUND_NOT_FINITE)
        return ST_FAIL(ST_INVALID, "%s: its input has values that are not finite (NaN or infinity)",
                       label);
    if (findings & ST_FOUND_HUGE)
        return ST_FAIL(ST_INVALID, "%s: its input has values beyond %g; images lie in [0, 1]",
                       label, ST_LARGEST_INPUT);
    if (!(findings & ST_FOUND_NEGATIVE))
        return ST_OK;
    for (const st_chain *branch = chain->branches; branch; branch = branch->next_branch)
        ST_TRY(st_chain_check_findings(branch, input, findings));
    st_shape shape = *input;
    shape.is_signed = true;
    return st_layers_shape(chain->layers, &shape, &shape);
}

st_status st_map_hold(const st_map *map, const st_tensor *given, st_device device,
                      st_tensor **array) {
    if (st_tensor_count(given) != st_map_units(map))
        return ST_FAIL(ST_INVALID, "a map's values (%s) do not fit its shape",
                       st_tensor_describe(given).text);
    return st_tensor_contiguous(given, device, array);
}

/* One array of a map, on the chain's device and checked. Disparity may well be negative. */
static st_status take_array(const st_chain *chain, const st_map *map, const st_tensor *given,
                            int harmless_findings, st_tensor **array) {
    ST_TRY(st_map_hold(map, given, chain->device, array));
    ST_ARENA(scratch, chain->backend->hardware->heap);
    int32_t findings;
    ST_TRY(st_chain_inspect(chain, &scratch, (*array)->data, 1, st_map_units(map), &findings));
    return st_chain_check_findings(chain, &map->shape, findings & ~harmless_findings);
}

static st_status give_array(const st_chain *chain, const st_map *map, const float *values,
                            st_tensor **array) {
    const int64_t sides[] = {map->shape.eyes, st_map_view_units(map)};
    ST_TRY(st_tensor_new(chain->device, 2, sides, array));
    return chain->backend->hardware->heap->copy((*array)->data, values,
                                                st_map_units(map) * sizeof *values);
}

/* The caller frees the tensors, also after a failure. */
static st_status run_once(st_chain *chain, const st_map *input, double *seconds,
                          st_tensor **activity, st_tensor **disparity) {
    const st_plan *plan = chain->plans;
    ST_ARENA(scratch, chain->backend->hardware->heap);
    st_run run = {.backend = chain->backend,
                  .scratch = &scratch,
                  .seconds = seconds,
                  .charged_until = st_clock()};
    st_map output;
    if (plan->output.levels == 0) {
        ST_TRY(st_tensor_new(chain->device, 1, &plan->output.length, activity));
        run.rows = (st_rows){(*activity)->data, plan->output.length};
        return st_plan_run(plan, &run, input, &output);
    }
    ST_TRY(st_plan_run(plan, &run, input, &output));
    ST_TRY(give_array(chain, &output, output.activity, activity));
    return output.disparity ? give_array(chain, &output, output.disparity, disparity) : ST_OK;
}

st_status st_chain_apply(st_chain *chain, const st_shape *shape, const st_tensor *activity,
                         const st_tensor *disparity, double *seconds, st_shape *result_shape,
                         st_tensor **result_activity, st_tensor **result_disparity) {
    st_map input = {.images = 1, .all_features = shape->features, .shape = *shape};
    input.shape.has_disparity = disparity != nullptr;
    input.shape.is_signed = false; /* the values themselves will tell */
    ST_TENSOR(taken_activity);
    ST_TENSOR(taken_disparity);
    ST_TRY(take_array(chain, &input, activity, 0, &taken_activity));
    input.activity = taken_activity->data;
    if (disparity) {
        ST_TRY(take_array(chain, &input, disparity, ST_FOUND_NEGATIVE, &taken_disparity));
        input.disparity = taken_disparity->data;
    }

    ST_TRY(st_chain_open_plans(chain));
    ST_TRY(st_plan_update(chain->plans, &input.shape));
    ST_TENSOR(made_activity);
    ST_TENSOR(made_disparity);
    ST_TRY(run_once(chain, &input, seconds, &made_activity, &made_disparity));
    *result_shape = chain->plans->output;
    *result_activity = st_tensor_move(&made_activity);
    *result_disparity = st_tensor_move(&made_disparity);
    return ST_OK;
}
