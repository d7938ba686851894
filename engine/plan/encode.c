/* The vectors that a chain gives for the items of a dataset. */
#include "core/parallel.h"
#include "core/progress.h"
#include "core/tensor.h"
#include "plan/pass.h"

/* A chain that ends in a vector: each branch, or else the chain itself. The dataset's first item
 * sets the layout of all its rows. */
typedef struct {
    const st_chain *chain;
    st_shape last_map; /* the last layer's input */
    int64_t length;
    st_tensor *rows;
} row_layout;

typedef struct {
    st_shape image;
    row_layout *layouts;
    int count;
    int progress;
} encoding;

static st_status find_layout(const st_dataset *data, st_shape *image, row_layout *layout) {
    const st_layers layers = layout->chain->layers;
    st_shape output;
    ST_TRY(st_blame_item(data, 0, st_layers_shape(layers, image, &output)));
    if (output.levels > 0)
        return ST_FAIL(ST_INVALID, "the chain ends in a map; end it with Flatten to get vectors");
    layout->length = output.length;
    return st_layers_shape((st_layers){layers.layer, layers.count - 1}, image, &layout->last_map);
}

static st_status find_layouts(const st_chain *chain, const st_dataset *data, st_arena *memory,
                              encoding *work) {
    st_shape output;
    ST_TRY(st_item_shapes(chain, data, 0, &work->image, &output));
    const st_chain *first = chain->branches ? chain->branches : chain;
    work->count = 0;
    for (const st_chain *end = first; end; end = end->next_branch)
        work->count++;
    work->layouts = st_arena_take_zeros(memory, work->count, sizeof *work->layouts);
    ST_TRY(memory->status);
    row_layout *layout = work->layouts;
    for (const st_chain *end = first; end; end = end->next_branch, layout++) {
        layout->chain = end;
        ST_TRY(find_layout(data, &work->image, layout));
    }
    return ST_OK;
}

static st_status check_layout(const st_pass *pass, int64_t position, const st_plan *plan,
                              const row_layout *layout) {
    const st_step *last = &plan->steps[plan->layers.count - 1];
    const bool places_differ =
        last->layer->class->keeps_places && !st_shape_equals(&last->input, &layout->last_map);
    if (!places_differ && plan->output.length == layout->length)
        return ST_OK;
    const st_level *first = ((const encoding *)pass->context)->image.level;
    const st_level *other = plan->input.level;
    return ST_FAIL(ST_INVALID,
                   "%s: its vector depends on the size of the image, but %s is %d x %d and %s "
                   "is %d x %d; start with Pyramid{size = {%d, %d}} to give all one size",
                   last->layer->label, st_item_describe(pass->data, 0).text, first->rows,
                   first->columns, st_item_describe(pass->data, st_pass_item(pass, position)).text,
                   other->rows, other->columns, layout->last_map.base_rows,
                   layout->last_map.base_columns);
}

static st_status fill_rows(const st_pass *pass, const st_batch *batch, const row_layout *layout) {
    ST_TRY(check_layout(pass, batch->position, batch->plan, layout));
    float *values = layout->rows->data + batch->position * layout->length;
    batch->run->rows = (st_rows){values, layout->length};
    st_map unused;
    return st_plan_run(batch->plan, batch->run, &batch->input, &unused);
}

static st_status fill_branches(const st_pass *pass, const st_batch *batch) {
    const encoding *work = pass->context;
    st_batch shared = *batch;
    ST_TRY(st_plan_run(batch->plan, batch->run, &batch->input, &shared.input));
    for (const row_layout *layout = work->layouts; layout < work->layouts + work->count; layout++) {
        const st_plan *plan = &layout->chain->plans[st_thread_index()];
        ST_ARENA(scratch, batch->run->scratch->heap);
        shared.plan = plan;
        shared.run = &(st_run){.backend = plan->backend, .scratch = &scratch};
        ST_TRY(fill_rows(pass, &shared, layout));
    }
    return st_run_charge(batch->run, &(st_step){.index = pass->chain->layers.count});
}

static st_status encode_batch(const st_pass *pass, const st_batch *batch) {
    const encoding *work = pass->context;
    ST_TRY(pass->chain->branches ? fill_branches(pass, batch)
                                 : fill_rows(pass, batch, work->layouts));
    st_progress_advance(work->progress, batch->input.images);
    return ST_OK;
}

st_status st_chain_length(const st_chain *chain, const st_dataset *data, int64_t *length) {
    ST_ARENA(memory, &st_host_heap);
    encoding work;
    ST_TRY(find_layouts(chain, data, &memory, &work));
    *length = 0;
    for (int k = 0; k < work.count; k++)
        *length += work.layouts[k].length;
    return ST_OK;
}

/* The caller frees the rows, also after a failure. */
static st_status make_rows(const st_pass *pass) {
    const encoding *work = pass->context;
    for (row_layout *layout = work->layouts; layout < work->layouts + work->count; layout++)
        ST_TRY(st_tensor_new(pass->chain->device, 2, (int64_t[]){pass->count, layout->length},
                             &layout->rows));
    return st_pass_run(pass);
}

st_status st_chain_encode(st_chain *chain, const st_dataset *data, int64_t first, int64_t count,
                          double *seconds, st_tensor **rows) {
    if (first < 0 || count < 0 || count > st_dataset_size(data) - first)
        return ST_FAIL(ST_INVALID, "the items to encode are not all in the dataset");
    ST_ARENA(memory, &st_host_heap);
    encoding work = {.progress = st_progress_innermost()};
    ST_TRY(find_layouts(chain, data, &memory, &work));
    const st_status status = make_rows(&(st_pass){
        .chain = chain,
        .data = data,
        .first = first,
        .count = count,
        .work = encode_batch,
        .context = &work,
        .seconds = seconds,
    });
    for (int k = 0; k < work.count; k++) {
        if (status == ST_OK)
            rows[k] = work.layouts[k].rows;
        else
            st_tensor_free(work.layouts[k].rows);
    }
    return status;
}
