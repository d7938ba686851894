/* The vectors that a chain gives for the items of a dataset. */
#include "core/progress.h"
#include "core/tensor.h"
#include "plan/pass.h"

/* The dataset's first item sets the layout of all rows. */
typedef struct {
    st_shape image;
    st_shape last_map; /* the last layer's input */
    int64_t length;
    float *rows;
    int progress;
} row_layout;

static st_status find_layout(const st_chain *chain, const st_dataset *data, row_layout *layout) {
    st_shape output;
    ST_TRY(st_item_shapes(chain, data, 0, &layout->image, &output));
    if (output.levels > 0)
        return ST_FAIL(ST_INVALID, "the chain ends in a map; end it with Flatten to get vectors");
    layout->length = output.length;
    const st_layers all_but_last = {chain->layers.layer, chain->layers.count - 1};
    return st_layers_shape(all_but_last, &layout->image, &layout->last_map);
}

static st_status encode_batch(const st_pass *pass, const st_batch *batch) {
    const row_layout *layout = pass->context;
    const st_plan *plan = batch->plan;
    const st_step *last = &plan->steps[plan->layers.count - 1];
    const bool places_differ =
        last->layer->class->keeps_places && !st_shape_equals(&last->input, &layout->last_map);
    if (places_differ || plan->output.length != layout->length) {
        const st_level *first = layout->image.level;
        const st_level *other = plan->input.level;
        return ST_FAIL(
            ST_INVALID,
            "%s: its vector depends on the size of the image, but %s is %d x %d and %s "
            "is %d x %d; start with Pyramid{size = {%d, %d}} to give all one size",
            last->layer->label, st_item_describe(pass->data, 0).text, first->rows, first->columns,
            st_item_describe(pass->data, st_pass_item(pass, batch->position)).text, other->rows,
            other->columns, layout->last_map.base_rows, layout->last_map.base_columns);
    }
    batch->run->rows = (st_rows){layout->rows + batch->position * layout->length, layout->length};
    st_map unused;
    ST_TRY(st_plan_run(plan, batch->run, &batch->input, &unused));
    st_progress_advance(layout->progress, batch->input.images);
    return ST_OK;
}

st_status st_chain_length(const st_chain *chain, const st_dataset *data, int64_t *length) {
    row_layout layout;
    ST_TRY(find_layout(chain, data, &layout));
    *length = layout.length;
    return ST_OK;
}

st_status st_chain_encode(st_chain *chain, const st_dataset *data, int64_t first, int64_t count,
                          double *seconds, st_tensor **rows) {
    if (first < 0 || count < 0 || count > st_dataset_size(data) - first)
        return ST_FAIL(ST_INVALID, "the items to encode are not all in the dataset");
    row_layout layout;
    ST_TRY(find_layout(chain, data, &layout));
    ST_TENSOR(made);
    ST_TRY(st_tensor_new(chain->device, 2, (int64_t[]){count, layout.length}, &made));
    layout.rows = made->data;
    layout.progress = st_progress_innermost();
    ST_TRY(st_pass_run(&(st_pass){
        .chain = chain,
        .data = data,
        .first = first,
        .count = count,
        .work = encode_batch,
        .context = &layout,
        .seconds = seconds,
    }));
    *rows = st_tensor_move(&made);
    return ST_OK;
}
