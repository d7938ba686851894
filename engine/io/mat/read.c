#include <errno.h>
#include <string.h>

#include "core/integer.h"
#include "io/column_major.h"
#include "io/input.h"
#include "io/mat/elements.h"
#include "io/mat/plugin.h"
#include "io/numbers.h"
#include "io/text.h"

constexpr int VALUES_A_CONVERSION = 1 << 15;

static const char OBJECT[] = "an object, such as a string array or a table";

static st_status damaged(void) {
    const char *cause = logged_failure();
    return cause ? ST_FAIL(ST_FILE_ERROR, "it is damaged (%s)", cause)
                 : ST_FAIL(ST_FILE_ERROR, "it is damaged or truncated");
}

static int64_t count_of(const matvar_t *source) {
    int64_t count = source->rank > 0;
    for (int dim = 0; dim < source->rank; dim++)
        count *= (int64_t)source->dims[dim];
    return count;
}

/* nullptr unless it holds real numbers. */
static const st_number_type *number_type_of(const matvar_t *source) {
    static const char KINDS[] = {
        [MAT_C_DOUBLE] = 'f', [MAT_C_SINGLE] = 'f', [MAT_C_INT8] = 'i',  [MAT_C_UINT8] = 'u',
        [MAT_C_INT16] = 'i',  [MAT_C_UINT16] = 'u', [MAT_C_INT32] = 'i', [MAT_C_UINT32] = 'u',
        [MAT_C_INT64] = 'i',  [MAT_C_UINT64] = 'u',
    };
    if (source->isComplex || (size_t)source->class_type >= sizeof KINDS)
        return nullptr;
    return st_number_type_of(KINDS[source->class_type], (int)Mat_SizeOfClass(source->class_type));
}

static bool is_vector(const matvar_t *source) {
    return source->rank == 2 && (source->dims[0] <= 1 || source->dims[1] <= 1);
}

static bool is_item(const matvar_t *source) {
    if (source && source->class_type == MAT_C_CHAR)
        return source->rank == 2 && source->dims[0] <= 1;
    return source && number_type_of(source) && count_of(source) == 1;
}

static bool is_list(matvar_t *cells) {
    bool all_are_items = is_vector(cells);
    for (int i = 0; all_are_items && i < count_of(cells); i++)
        all_are_items = cells->data && is_item(Mat_VarGetCell(cells, i));
    return all_are_items;
}

/* What a variable holds, if that cannot be loaded; or else nullptr. */
static const char *unloadable_content(matvar_t *source) {
    if (source->class_type == MAT_C_STRUCT)
        return "a struct";
    if (source->class_type == MAT_C_SPARSE)
        return "a sparse matrix";
    if (source->class_type == MAT_C_FUNCTION)
        return "a function";
    if (source->class_type == MAT_C_CELL)
        return is_list(source) ? nullptr : "cells that are not one list of texts or numbers";
    if (source->class_type == MAT_C_CHAR)
        return source->rank == 2 ? nullptr : "text in more than two dimensions";
    if (source->isComplex)
        return "complex numbers";
    if (source->rank > ST_MAX_DIMS)
        return "more dimensions than a tensor has";
    return number_type_of(source) ? nullptr : OBJECT;
}

static st_status read_array(const matvar_t *source, st_variable *variable) {
    int64_t shape[ST_MAX_DIMS] = {};
    for (int dim = 0; dim < source->rank; dim++)
        shape[dim] = (int64_t)source->dims[dim];
    ST_TENSOR(tensor);
    ST_TRY(st_column_major_new(source->rank, shape, &tensor));
    const st_number_type *type = number_type_of(source);
    const int64_t count = st_tensor_count(tensor);
    if (count > 0 && (!source->data || (int64_t)source->nbytes < count * type->size))
        return damaged();
    for (int64_t first = 0; first < count; first += VALUES_A_CONVERSION) {
        const int part = (int)st_min(VALUES_A_CONVERSION, count - first);
        const char *items = (const char *)source->data + first * type->size;
        ST_TRY(st_check_interrupt());
        variable->overflows += st_numbers_to_floats(type, items, part, tensor->data + first);
    }
    variable->kind = ST_VARIABLE_TENSOR;
    variable->tensor = st_tensor_move(&tensor);
    return ST_OK;
}

static const char *encoding_of(const matvar_t *characters) {
    if (characters->data_type == MAT_T_UTF8)
        return "UTF-8";
    const size_t size = Mat_SizeOf(characters->data_type);
    if (size == 1)
        return "ISO-8859-1";
    return size == 2 ? ST_UTF16 : ST_UTF32;
}

static st_status decode(const matvar_t *characters, const char *encoding, st_text *result) {
    if (characters->nbytes > 0 && !characters->data)
        return damaged();
    return st_recode(characters->data, characters->nbytes, encoding_of(characters), encoding,
                     result);
}

static st_status read_item(const matvar_t *source, st_item *item) {
    if (source->class_type == MAT_C_CHAR) {
        ST_TEXT(text);
        ST_TRY(decode(source, "UTF-8", &text));
        item->text = st_text_move(&text);
        return ST_OK;
    }
    if (!source->data)
        return damaged();
    item->number = st_number_to_double(number_type_of(source), source->data);
    return ST_OK;
}

/* A matrix of characters has a text in each row, padded with spaces. */
static st_status read_text_rows(const matvar_t *source, st_variable *variable) {
    ST_TEXT(wide);
    ST_TRY(decode(source, ST_UTF32, &wide));
    const int64_t rows = (int64_t)source->dims[0], columns = (int64_t)source->dims[1];
    if (wide.size != count_of(source) * sizeof(uint32_t))
        return damaged();
    ST_ARENA(scratch, &st_host_heap);
    uint32_t *line = st_arena_take(&scratch, columns, sizeof *line);
    ST_TRY(scratch.status);
    st_item *items;
    ST_TRY(st_variable_add_items(variable, ST_VARIABLE_LIST, rows, &items));
    for (int64_t row = 0; row < rows; row++) {
        int64_t length = 0;
        for (int64_t column = 0; column < columns; column++) {
            memcpy(&line[column], wide.bytes + (column * rows + row) * sizeof *line, sizeof *line);
            length = line[column] == ' ' ? length : column + 1;
        }
        ST_TEXT(text);
        ST_TRY(st_recode(line, length * sizeof *line, ST_UTF32, "UTF-8", &text));
        items[row].text = st_text_move(&text);
    }
    return ST_OK;
}

static bool is_own_number(mat_t *mat, const matvar_t *source) {
    const char *header = Mat_GetHeader(mat);
    return source->class_type == MAT_C_DOUBLE && header && strstr(header, OWN_HEADER_MARK);
}

static st_status read_content(mat_t *mat, matvar_t *source, st_variable *variable) {
    variable->left_out = unloadable_content(source);
    if (variable->left_out)
        return ST_OK;
    const bool is_empty_list = source->class_type == MAT_C_CELL && count_of(source) == 0;
    if (!is_empty_list && (Mat_VarReadDataAll(mat, source) != 0 || logged_failure()))
        return damaged();
    st_item *items;
    if (source->class_type == MAT_C_CELL) {
        ST_TRY(st_variable_add_items(variable, ST_VARIABLE_LIST, count_of(source), &items));
        for (int i = 0; i < variable->count; i++)
            ST_TRY(read_item(Mat_VarGetCell(source, i), &items[i]));
        return ST_OK;
    }
    const bool is_text = source->class_type == MAT_C_CHAR;
    if (is_item(source) && (is_text || is_own_number(mat, source))) {
        ST_TRY(st_variable_add_items(variable, ST_VARIABLE_ITEM, 1, &items));
        return read_item(source, items);
    }
    return is_text ? read_text_rows(source, variable) : read_array(source, variable);
}

static st_status read_variable(mat_t *mat, matvar_t *source, st_variables *variables) {
    if (!source->name || !*source->name)
        return ST_OK; /* where MATLAB keeps the insides of objects */
    st_variable *variable;
    ST_TRY(st_variables_add(variables, source->name, strlen(source->name), &variable));
    return st_about_variable(source->name, read_content(mat, source, variable));
}

static st_status read_elements(FILE *file, mat_t *mat, st_variables *variables) {
    element_walk walk;
    ST_TRY(start_walk(file, &walk));
    while (walk.next < walk.end) {
        ST_TRY(pass_element(&walk));
        watch_log();
        MATVAR(source);
        source = Mat_VarReadNextInfo(mat);
        if (!source)
            return damaged();
        if (*walk.object_name) {
            st_variable *object;
            ST_TRY(st_variables_add(variables, walk.object_name, sizeof walk.object_name, &object));
            object->left_out = OBJECT;
        } else {
            ST_TRY(read_variable(mat, source, variables));
        }
    }
    return ST_OK;
}

static st_status read_version_5(const char *path, mat_t *mat, st_variables *variables) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    const st_status status = read_elements(file, mat, variables);
    (void)fclose(file);
    return status;
}

static st_status read_other_version(mat_t *mat, st_variables *variables) {
    if (logged_failure())
        return damaged();
    while (true) {
        watch_log();
        MATVAR(source);
        source = Mat_VarReadNextInfo(mat);
        if (!source)
            return logged_failure() ? damaged() : ST_OK;
        ST_TRY(read_variable(mat, source, variables));
    }
}

st_status read_mat(const char *path, st_variables *variables) {
    ST_TRY(st_check_is_file(path));
    watch_log();
    mat_t *mat = Mat_Open(path, MAT_ACC_RDONLY);
    if (!mat)
        return ST_FAIL(ST_FILE_ERROR, "it is not in MATLAB's format; in Octave, use save -v7");
    const st_status status = Mat_GetVersion(mat) == MAT_FT_MAT5
                                 ? read_version_5(path, mat, variables)
                                 : read_other_version(mat, variables);
    (void)Mat_Close(mat);
    return status;
}
