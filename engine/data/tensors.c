/* Images stacked in a tensor, read as views. */
#include <string.h>

#include "data/dataset.h"

typedef struct {
    st_dataset base;
    st_tensor *eye[2]; /* contiguous, N x features x rows x columns */
} image_stack;

static st_status read_view(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    return st_tensor_select(((const image_stack *)data)->eye[eye], 0, index, image);
}

static void destroy(st_dataset *data) {
    for (int eye = 0; eye < data->eyes; eye++)
        st_tensor_free(((image_stack *)data)->eye[eye]);
}

static const st_source source = {
    .read = read_view, .describe = st_describe_by_number, .destroy = destroy};

static bool same_shape(const st_tensor *a, const st_tensor *b) {
    return a->dims == b->dims && memcmp(a->shape, b->shape, a->dims * sizeof *a->shape) == 0;
}

st_status st_dataset_tensors(const st_tensor *left, const st_tensor *right, st_dataset **data) {
    const int dims = left->dims;
    if (dims != 3 && dims != 4)
        return ST_FAIL(ST_INVALID,
                       "images are N x rows x columns or N x features x rows x columns, not %s%s",
                       st_tensor_describe(left).text,
                       dims == 2 ? "; for one image use t:reshape(1, rows, columns)" : "");
    if (right && !same_shape(left, right))
        return ST_FAIL(ST_INVALID, "the left images are %s but the right ones are %s",
                       st_tensor_describe(left).text, st_tensor_describe(right).text);
    if (right)
        ST_TRY(st_tensor_check_devices(left, right));
    if (st_tensor_count(left) == 0)
        return ST_FAIL(ST_INVALID, "a tensor of %s holds no images", st_tensor_describe(left).text);

    const int64_t shape[] = {left->shape[0], dims == 4 ? left->shape[1] : 1, left->shape[dims - 2],
                             left->shape[dims - 1]};
    ST_DATASET(made);
    ST_TRY(st_dataset_new(&source, shape[0], right ? 2 : 1, sizeof(image_stack), &made));
    for (int eye = 0; eye < made->eyes; eye++)
        ST_TRY(st_tensor_reshape(eye ? right : left, 4, shape, &((image_stack *)made)->eye[eye]));
    /* Other threads will read the images, and each has a queue of its own. */
    ST_TRY(st_device_synchronize(st_tensor_device(left)));
    *data = st_dataset_retain(made);
    return ST_OK;
}
