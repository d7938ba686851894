/* Reads versions 4 and 7.3 by matio, in a child process that sends one variable after another. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "io/input.h"
#include "io/mat/child.h"
#include "io/mat/content.h"
#include "io/mat/version_5.h"

/* Many times what a whole file takes. */
constexpr int FREE_SECONDS = 3;
constexpr int BYTES_A_SECOND = 50000;

/* It is followed by the name, and then by the values or the items. One with no name is the last. */
typedef struct {
    size_t name_size;
    st_variable_kind kind;
    const char *left_out; /* a constant, which both processes have at one address */
    int64_t count;
    st_npy_layout layout;
} sent_variable;

/* It is followed by the text, with its zero. A number has none. */
typedef struct {
    size_t text_size;
    double number;
} sent_item;

static st_status damaged(void) {
    const char *cause = logged_failure();
    if (errno == ENOMEM)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    return cause ? ST_FAIL(ST_FILE_ERROR, "it is damaged (%s)", cause)
                 : ST_FAIL(ST_FILE_ERROR, "it is damaged or truncated");
}

static bool is_list(matvar_t *cells) {
    bool all_are_items = true;
    for (int i = 0; all_are_items && i < count_of(cells); i++)
        all_are_items = cells->data && is_item(Mat_VarGetCell(cells, i));
    return all_are_items;
}

static st_status read_item(const matvar_t *source, st_item *item) {
    if (!source->data && (source->nbytes > 0 || source->class_type != MAT_C_CHAR))
        return damaged();
    if (source->class_type == MAT_C_CHAR)
        return take_text(source, item);
    item->number = st_number_to_double(number_type_of(source), source->data);
    return ST_OK;
}

/* The values of a tensor stay in `source`. */
static st_status read_content(mat_t *mat, matvar_t *source, st_variable *variable) {
    variable->left_out = unloadable_content(source);
    if (source->class_type == MAT_C_CELL && !is_list(source))
        variable->left_out = UNLISTED_CELLS;
    if (variable->left_out)
        return ST_OK;
    ST_TRY(st_check_expansion(Mat_GetFilename(mat), (double)count_of(source)));
    const bool is_empty_list = source->class_type == MAT_C_CELL && count_of(source) == 0;
    if (!is_empty_list && (Mat_VarReadDataAll(mat, source) != 0 || has_failed()))
        return damaged();
    st_item *items;
    if (source->class_type == MAT_C_CELL) {
        ST_TRY(st_variable_add_items(variable, ST_VARIABLE_LIST, count_of(source), &items));
        for (int i = 0; i < variable->count; i++)
            ST_TRY(read_item(Mat_VarGetCell(source, i), &items[i]));
        return ST_OK;
    }
    const bool is_text = source->class_type == MAT_C_CHAR;
    if (is_text ? is_item(source) : is_own_number(Mat_GetHeader(mat), source)) {
        ST_TRY(st_variable_add_items(variable, ST_VARIABLE_ITEM, 1, &items));
        return read_item(source, items);
    }
    if (is_text)
        return take_text_rows(source, variable);
    variable->kind = ST_VARIABLE_TENSOR;
    const size_t bytes = count_of(source) * number_type_of(source)->size;
    return bytes == 0 || (source->data && source->nbytes >= bytes) ? ST_OK : damaged();
}

static void send_variable(FILE *pipe, const matvar_t *source, const st_variable *variable) {
    sent_variable sent = {strlen(variable->name), variable->kind, variable->left_out,
                          .count = variable->count};
    if (sent.kind == ST_VARIABLE_TENSOR)
        sent.layout = layout_of(source, number_type_of(source));
    (void)fwrite(&sent, sizeof sent, 1, pipe);
    (void)fputs(variable->name, pipe);
    if (sent.kind == ST_VARIABLE_TENSOR && source->data)
        (void)fwrite(source->data, sent.layout.item_size, count_of(source), pipe);
    for (int64_t i = 0; i < variable->count; i++) {
        const st_item *item = &variable->items[i];
        const sent_item head = {item->text ? strlen(item->text) + 1 : 0, item->number};
        (void)fwrite(&head, sizeof head, 1, pipe);
        if (item->text)
            (void)fwrite(item->text, 1, head.text_size, pipe);
    }
}

/* What is not freed here goes with the process. */
static st_status send_variables(FILE *pipe, const void *path) {
    watch_log();
    mat_t *mat = Mat_Open(path, MAT_ACC_RDONLY);
    if (!mat && errno != ENOMEM)
        return ST_FAIL(ST_FILE_ERROR, "it is not in MATLAB's format; in Octave, use save -v7");
    if (has_failed() || Mat_GetVersion(mat) == MAT_FT_MAT5)
        return damaged();
    while (true) {
        MATVAR(source);
        source = Mat_VarReadNextInfo(mat);
        if (!source)
            break;
        if (errno == ENOMEM || !source->name || !*source->name)
            return damaged();
        st_variable variable = {source->name, .kind = ST_VARIABLE_LEFT_OUT};
        ST_TRY(st_about_variable(source->name, read_content(mat, source, &variable)));
        send_variable(pipe, source, &variable);
        watch_log();
    }
    (void)fwrite(&(sent_variable){}, sizeof(sent_variable), 1, pipe);
    return has_failed() ? damaged() : ST_OK;
}

static st_status receive_item(st_byte_source *pipe, st_item *item) {
    sent_item sent;
    ST_TRY(st_take_bytes(pipe, &sent, sizeof sent));
    item->number = sent.number;
    if (sent.text_size == 0)
        return ST_OK;
    char *text = malloc(sent.text_size);
    item->text = text;
    return text ? st_take_bytes(pipe, text, (int64_t)sent.text_size)
                : ST_FAIL(ST_NO_MEMORY, "out of host memory");
}

static st_status receive_content(st_byte_source *pipe, const sent_variable *sent,
                                 st_variable *variable) {
    variable->left_out = sent->left_out;
    if (sent->kind == ST_VARIABLE_LEFT_OUT)
        return ST_OK;
    if (sent->kind == ST_VARIABLE_TENSOR)
        return st_variable_read_tensor(pipe, &sent->layout, variable);
    st_item *items;
    ST_TRY(st_variable_add_items(variable, sent->kind, sent->count, &items));
    for (int64_t i = 0; i < sent->count; i++)
        ST_TRY(receive_item(pipe, &items[i]));
    return ST_OK;
}

static st_status receive_variables(st_byte_source *pipe, void *variables) {
    while (true) {
        sent_variable sent;
        ST_TRY(st_take_bytes(pipe, &sent, sizeof sent));
        if (sent.name_size == 0)
            return ST_OK;
        ST_ARENA(scratch, &st_host_heap);
        char *name = st_arena_take(&scratch, 1, sent.name_size);
        ST_TRY(scratch.status);
        ST_TRY(st_take_bytes(pipe, name, (int64_t)sent.name_size));
        st_variable *variable;
        ST_TRY(st_variables_add(variables, name, sent.name_size, &variable));
        ST_TRY(st_about_variable(variable->name, receive_content(pipe, &sent, variable)));
    }
}

static st_status read_open_file(FILE *file, const char *path, st_variables *variables) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    mat_header header;
    if (read_version_5_header(file, &header))
        return read_version_5(file, facts.st_size, &header, variables);
    return run_in_child(&(child_work){
        .send = send_variables,
        .job = path,
        .receive = receive_variables,
        .result = variables,
        .most_seconds = FREE_SECONDS + facts.st_size / BYTES_A_SECOND,
        .crash = "matio crashed or hung on it, so it is damaged or the memory is full",
    });
}

st_status read_mat(const char *path, st_variables *variables) {
    ST_TRY(st_check_is_file(path));
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    const st_status status = read_open_file(file, path, variables);
    (void)fclose(file);
    return status;
}
