/* Some items, or one eye, of another dataset. */
#include "data/dataset.h"
#include "data/digest.h"

typedef struct {
    st_dataset base;
    st_dataset *whole;
    const int64_t *indices;
} selection;

static st_status read_chosen(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    const selection *chosen = (const selection *)data;
    return st_dataset_read(chosen->whole, chosen->indices[index], eye, image);
}

static st_status read_chosen_pair(const st_dataset *data, int64_t index, st_tensor *images[2]) {
    const selection *chosen = (const selection *)data;
    return st_dataset_read_item(chosen->whole, chosen->indices[index], 2, images);
}

static void describe_chosen(const st_dataset *data, int64_t index, char *text, size_t capacity) {
    const selection *chosen = (const selection *)data;
    st_dataset_describe(chosen->whole, chosen->indices[index], text, capacity);
}

static st_status digest_chosen(const st_dataset *data, int64_t index, int eye, st_digest *digest) {
    const selection *chosen = (const selection *)data;
    return st_view_digest(chosen->whole, chosen->indices[index], eye, digest);
}

static void destroy(st_dataset *data) {
    st_dataset_free(((selection *)data)->whole);
}

static const st_source source = {.read = read_chosen,
                                 .describe = describe_chosen,
                                 .read_pair = read_chosen_pair,
                                 .digest = digest_chosen,
                                 .destroy = destroy};

st_status st_dataset_select(st_dataset *whole, const int64_t *indices, int64_t size, int eyes,
                            st_dataset **data) {
    if (eyes > whole->eyes)
        return ST_FAIL(ST_INVALID, "cannot select %d eyes of %d", eyes, whole->eyes);
    ST_DATASET(made);
    ST_TRY(st_dataset_new(&source, size, eyes, sizeof(selection), &made));
    int64_t *kept = st_arena_take(&made->memory, size, sizeof *kept);
    ST_TRY(made->memory.status);

    /* A selection from a selection goes straight to the source, so that chains never grow. */
    const selection *outer = whole->source == &source ? (const selection *)whole : nullptr;
    for (int64_t i = 0; i < size; i++) {
        ST_TRY(st_dataset_check_index(whole, indices[i]));
        kept[i] = outer ? outer->indices[indices[i]] : indices[i];
    }
    selection *chosen = (selection *)made;
    chosen->whole = st_dataset_retain(outer ? outer->whole : whole);
    chosen->indices = kept;
    *data = st_dataset_retain(made);
    return ST_OK;
}
