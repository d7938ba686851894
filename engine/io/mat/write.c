#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/column_major.h"
#include "io/mat/child.h"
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
    if (errno == ENOMEM)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (logged_failure())
        return ST_FAIL(ST_FILE_ERROR, "%s", logged_failure());
    return code == 0
               ? ST_OK
               : ST_FAIL(ST_FILE_ERROR,
                         "matio failed with error %d; the memory or the disk may be full", code);
}

static st_status write_variable(mat_t *mat, const st_variable *variable, const st_tensor *values,
                                bool compress) {
    MATVAR(written);
    if (variable->kind == ST_VARIABLE_TENSOR) {
        ST_TRY(create_array(variable, values, &written));
    } else if (variable->kind == ST_VARIABLE_LIST) {
        ST_TRY(create_list(variable, &written));
    } else {
        ST_TRY(create_item(variable->name, variable->items, &written));
    }
    return check_written(
        Mat_VarWrite(mat, written, compress ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE));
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

typedef struct {
    const st_mat_content *content;
    st_tensor **values; /* of each variable that is a tensor, in column-major order */
    bool is_hdf5;
    st_open_path path; /* as matio opens files only by name */
    /* HDF5 follows that link, and fails unless something is at its end. So a file with no name has
     * an empty stand-in there while it is opened. */
    char stand_in[PATH_MAX];
} mat_job;

/* Runs in the child. */
static st_status write_variables(FILE *, const void *context) {
    const mat_job *job = context;
    const char *header = job->is_hdf5 ? "MATLAB 7.3 MAT-file, " OWN_HEADER_MARK
                                        ", HDF5 schema 1.00 ."
                                      : "MATLAB 5.0 MAT-file, " OWN_HEADER_MARK;
    (void)mknod(job->stand_in, S_IFREG, 0);
    watch_log();
    mat_t *mat = Mat_CreateVer(job->path.text, header, job->is_hdf5 ? MAT_FT_MAT73 : MAT_FT_MAT5);
    ST_TRY(check_written(mat ? 0 : MATIO_E_FILESYSTEM_COULD_NOT_OPEN));
    (void)unlink(job->stand_in);
    const st_mat_content *content = job->content;
    for (int i = 0; i < content->count; i++)
        ST_TRY(
            write_variable(mat, &content->variables[i], job->values[i], content->options.compress));
    return check_written(Mat_Close(mat));
}

static st_status prepare(FILE *file, mat_job *job) {
    job->is_hdf5 = job->content->options.version_7_3;
    for (int i = 0; i < job->content->count; i++) {
        const st_variable *variable = &job->content->variables[i];
        job->is_hdf5 |= bytes_of(variable) > LARGEST_IN_VERSION_5;
        if (variable->kind == ST_VARIABLE_TENSOR)
            ST_TRY(st_column_major_values(variable->tensor, &job->values[i]));
    }
    job->path = st_path_of(file);
    struct stat facts;
    if (job->is_hdf5 && fstat(fileno(file), &facts) == 0 && facts.st_nlink == 0)
        (void)!readlink(job->path.text, job->stand_in, sizeof job->stand_in - 1);
    return ST_OK;
}

st_status write_mat(FILE *file, const void *content) {
    mat_job job = {.content = content};
    ST_ARENA(scratch, &st_host_heap);
    job.values =
        (st_tensor **)st_arena_take_zeros(&scratch, job.content->count, sizeof(st_tensor *));
    ST_TRY(scratch.status);
    st_status status = prepare(file, &job);
    if (status == ST_OK)
        status = run_in_child(&(child_work){
            .send = write_variables,
            .job = &job,
            .crash = "matio crashed, as it does when the memory or the disk is full",
        });
    (void)unlink(job.stand_in); /* in case the child did not get that far */
    for (int i = 0; i < job.content->count; i++)
        st_tensor_free(job.values[i]);
    return status;
}
