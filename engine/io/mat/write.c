#include <errno.h>
#include <string.h>

#include "io/column_major.h"
#include "io/mat/plugin.h"
#include "io/text.h"

/* MATLAB takes no variable of 2^31 bytes in version 5. This leaves room for a variable's tags, and
 * for compression that makes it larger. */
constexpr int64_t LARGEST_IN_VERSION_5 = (1LL << 31) - (1 << 22);
constexpr int BYTES_A_CELL = 64; /* besides its text */

static st_status created(matvar_t *variable, matvar_t **result) {
    *result = variable;
    return variable ? ST_OK : ST_FAIL(ST_NO_MEMORY, "out of host memory");
}

static st_status create_item(const char *name, const st_item *item, matvar_t **result) {
    size_t dims[] = {1, 1};
    if (!item->text) {
        double number = item->number;
        return created(Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, dims, &number, 0),
                       result);
    }
    ST_TEXT(wide);
    ST_TRY(st_recode(item->text, strlen(item->text), "UTF-8", ST_UTF16, &wide));
    dims[0] = wide.size > 0;
    dims[1] = wide.size / sizeof(uint16_t);
    return created(Mat_VarCreate(name, MAT_C_CHAR, MAT_T_UTF16, 2, dims, wide.bytes, 0), result);
}

static st_status create_list(const st_variable *list, matvar_t **result) {
    size_t dims[] = {list->count, 1};
    ST_TRY(created(Mat_VarCreate(list->name, MAT_C_CELL, MAT_T_CELL, 2, dims, nullptr, 0), result));
    for (int i = 0; i < list->count; i++) {
        matvar_t *cell;
        ST_TRY(create_item(nullptr, &list->items[i], &cell));
        Mat_VarSetCell(*result, i, cell);
    }
    return ST_OK;
}

/* MATLAB has no array of fewer than two dimensions, so a vector becomes a row. */
static st_status create_array(const st_variable *array, const st_tensor *values,
                              matvar_t **result) {
    const st_tensor *tensor = array->tensor;
    const int rank = tensor->dims < 2 ? 2 : tensor->dims;
    size_t dims[ST_MAX_DIMS] = {1, 1};
    for (int dim = 0; dim < tensor->dims; dim++)
        dims[rank - tensor->dims + dim] = tensor->shape[dim];
    return created(Mat_VarCreate(array->name, MAT_C_SINGLE, MAT_T_SINGLE, rank, dims, values->data,
                                 MAT_F_DONT_COPY_DATA),
                   result);
}

/* matio does not look at what fwrite returns, so a full disk shows only in errno. */
static st_status check_written(int code) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO || errno == ESPIPE)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (logged_failure())
        return ST_FAIL(ST_FILE_ERROR, "%s", logged_failure());
    return code == 0 ? ST_OK : ST_FAIL(ST_FILE_ERROR, "matio failed with error %d", code);
}

static st_status write_variable(mat_t *mat, const st_variable *variable, bool compress) {
    ST_TENSOR(values);
    MATVAR(written);
    if (variable->kind == ST_VARIABLE_TENSOR) {
        ST_TRY(st_column_major_values(variable->tensor, &values));
        ST_TRY(create_array(variable, values, &written));
    } else if (variable->kind == ST_VARIABLE_LIST) {
        ST_TRY(create_list(variable, &written));
    } else {
        ST_TRY(create_item(variable->name, variable->items, &written));
    }
    errno = 0;
    ST_TRY(check_written(
        Mat_VarWrite(mat, written, compress ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE)));
    return st_check_interrupt();
}

static int64_t bytes_of(const st_variable *variable) {
    if (variable->kind == ST_VARIABLE_TENSOR)
        return st_tensor_count(variable->tensor) * (int64_t)sizeof(float);
    int64_t bytes = variable->count * BYTES_A_CELL;
    for (int64_t i = 0; i < variable->count; i++)
        if (variable->items[i].text)
            bytes += (int64_t)(strlen(variable->items[i].text) * sizeof(uint16_t));
    return bytes;
}

st_status write_mat(FILE *file, const void *job) {
    const st_mat_content *content = job;
    bool is_hdf5 = content->options.version_7_3;
    for (int i = 0; i < content->count; i++)
        is_hdf5 |= bytes_of(&content->variables[i]) > LARGEST_IN_VERSION_5;
    const char *header = is_hdf5 ? "MATLAB 7.3 MAT-file, " OWN_HEADER_MARK ", HDF5 schema 1.00 ."
                                 : "MATLAB 5.0 MAT-file, " OWN_HEADER_MARK;
    char path[32]; /* matio opens files only by name */
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    watch_log();
    mat_t *mat = Mat_CreateVer(path, header, is_hdf5 ? MAT_FT_MAT73 : MAT_FT_MAT5);
    if (!mat)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    st_status status = ST_OK;
    for (int i = 0; i < content->count && status == ST_OK; i++)
        status = write_variable(mat, &content->variables[i], content->options.compress);
    errno = 0;
    const int closed = Mat_Close(mat);
    return status == ST_OK ? check_written(closed) : status;
}
