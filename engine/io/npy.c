#include "io/npy.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "core/integer.h"
#include "core/tensor.h"
#include "io/column_major.h"
#include "io/input.h"
#include "io/numbers.h"
#include "io/safe_write.h"

constexpr int VALUES_A_CONVERSION = 1 << 15; /* so that they are still in the cache once read */
constexpr int VALUES_A_TRANSFER = 1 << 22;   /* between looks for an interrupt */

static st_status read_floats(st_byte_source *source, int64_t count, float *values) {
    for (int64_t first = 0; first < count; first += VALUES_A_TRANSFER) {
        const int64_t part = st_min(VALUES_A_TRANSFER, count - first);
        ST_TRY(st_check_interrupt());
        ST_TRY(st_take_bytes(source, values + first, part * (int64_t)sizeof *values));
    }
    return ST_OK;
}

static st_status read_and_convert(st_byte_source *source, const st_number_type *type,
                                  bool is_swapped, st_tensor *target, int64_t *overflows) {
    ST_ARENA(scratch, &st_host_heap);
    void *items = st_arena_take(&scratch, VALUES_A_CONVERSION, type->size);
    ST_TRY(scratch.status);
    const int64_t count = st_tensor_count(target);
    for (int64_t first = 0; first < count; first += VALUES_A_CONVERSION) {
        const int part = (int)st_min(VALUES_A_CONVERSION, count - first);
        ST_TRY(st_check_interrupt());
        ST_TRY(st_take_bytes(source, items, (int64_t)part * type->size));
        if (is_swapped)
            st_swap_bytes(items, part, type->size);
        *overflows += st_numbers_to_floats(type, items, part, target->data + first);
    }
    return ST_OK;
}

st_status st_npy_read_values(st_byte_source *source, const st_npy_layout *layout,
                             int64_t *overflows, st_tensor **result) {
    if (st_npy_unreal_name(layout->kind))
        return ST_FAIL(ST_FILE_ERROR, "it holds %s, and a tensor holds only real numbers",
                       st_npy_unreal_name(layout->kind));
    const st_number_type *type = st_number_type_of(layout->kind, layout->item_size);
    if (!type)
        return ST_FAIL(ST_FILE_ERROR, "its header is damaged: it has no valid type");
    ST_TRY(st_npy_check_length(layout, source));

    ST_TENSOR(tensor);
    ST_TRY(layout->is_column_major ? st_column_major_new(layout->dims, layout->shape, &tensor)
                                   : st_tensor_new(ST_CPU, layout->dims, layout->shape, &tensor));
    int64_t overflowed = 0;
    if (type->name == ST_FLOAT32 && !layout->is_swapped)
        ST_TRY(read_floats(source, st_tensor_count(tensor), tensor->data));
    else
        ST_TRY(read_and_convert(source, type, layout->is_swapped, tensor, &overflowed));
    *overflows = overflowed;
    *result = st_tensor_move(&tensor);
    return ST_OK;
}

st_status st_npy_read(st_byte_source *source, int64_t *overflows, st_tensor **result) {
    st_npy_layout layout;
    ST_TRY(st_npy_read_header(source, &layout));
    return st_npy_read_values(source, &layout, overflows, result);
}

static st_status load(const char *path, int64_t *overflows, st_tensor **result) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rbe") : nullptr;
    if (!file)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    st_byte_source source = {st_read_file, file,
                             S_ISREG(facts.st_mode) ? facts.st_size : INT64_MAX};
    const st_status status = st_npy_read(&source, overflows, result);
    (void)fclose(file);
    return status;
}

st_status st_npy_load(const char *path, int64_t *overflows, st_tensor **result) {
    return st_about_reading(path, load(path, overflows, result));
}

static st_status write_array(FILE *file, const void *content) {
    const st_tensor *tensor = content;
    const st_npy_header header = st_npy_header_for(tensor);
    (void)fwrite(header.bytes, 1, header.size, file);
    const int64_t count = st_tensor_count(tensor);
    for (int64_t first = 0; first < count && !ferror(file); first += VALUES_A_TRANSFER) {
        ST_TRY(st_check_interrupt());
        const size_t part = st_min(VALUES_A_TRANSFER, count - first);
        (void)fwrite(tensor->data + first, sizeof(float), part, file);
    }
    return ST_OK;
}

st_status st_npy_save(const char *path, const st_tensor *tensor) {
    ST_TENSOR(on_host);
    ST_TRY(st_tensor_contiguous(tensor, ST_CPU, &on_host));
    return st_write_safely(path, write_array, on_host);
}
