#include "io/mat/content.h"

#include <stdckdint.h>
#include <string.h>

#include "core/memory.h"
#include "io/text.h"

const char UNLISTED_CELLS[] = "cells that are not one list of texts or numbers";

int64_t count_of(const matvar_t *source) {
    int64_t count = source->rank > 0;
    for (int dim = 0; dim < source->rank; dim++)
        if (ckd_mul(&count, count, source->dims[dim]))
            count = INT64_MAX;
    return count;
}

const st_number_type *number_type_of(const matvar_t *source) {
    static const char KINDS[] = {
        [MAT_C_DOUBLE] = 'f', [MAT_C_SINGLE] = 'f', [MAT_C_INT8] = 'i',  [MAT_C_UINT8] = 'u',
        [MAT_C_INT16] = 'i',  [MAT_C_UINT16] = 'u', [MAT_C_INT32] = 'i', [MAT_C_UINT32] = 'u',
        [MAT_C_INT64] = 'i',  [MAT_C_UINT64] = 'u',
    };
    if (source->isComplex || (size_t)source->class_type >= sizeof KINDS)
        return nullptr;
    return st_number_type_of(KINDS[source->class_type], (int)Mat_SizeOfClass(source->class_type));
}

st_npy_layout layout_of(const matvar_t *source, const st_number_type *type) {
    st_npy_layout layout = {type->kind, type->size, .is_column_major = true, .dims = source->rank};
    for (int dim = 0; dim < source->rank; dim++)
        layout.shape[dim] = (int64_t)source->dims[dim];
    return layout;
}

static bool is_vector(const matvar_t *source) {
    return source->rank == 2 && (source->dims[0] <= 1 || source->dims[1] <= 1);
}

bool is_item(const matvar_t *source) {
    if (source && source->class_type == MAT_C_CHAR)
        return source->rank == 2 && source->dims[0] <= 1;
    return source && number_type_of(source) && count_of(source) == 1;
}

bool is_own_number(const char *header, const matvar_t *source) {
    return source->class_type == MAT_C_DOUBLE && count_of(source) == 1 && header &&
           strstr(header, OWN_HEADER_MARK);
}

const char *unloadable_content(const matvar_t *source) {
    if (source->class_type == MAT_C_STRUCT)
        return "a struct";
    if (source->class_type == MAT_C_SPARSE)
        return "a sparse matrix";
    if (source->class_type == MAT_C_FUNCTION)
        return "a function";
    if (source->class_type == MAT_C_CELL)
        return is_vector(source) ? nullptr : UNLISTED_CELLS;
    if (source->class_type == MAT_C_CHAR)
        return source->rank == 2 ? nullptr : "text in more than two dimensions";
    if (source->isComplex)
        return "complex numbers";
    if (source->rank > ST_MAX_DIMS)
        return "more dimensions than a tensor has";
    return number_type_of(source) ? nullptr : "an object, such as a string array or a table";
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
    const size_t size = characters->data ? characters->nbytes : 0;
    return st_recode(characters->data, size, encoding_of(characters), encoding, result);
}

st_status take_text(const matvar_t *source, st_item *item) {
    ST_TEXT(text);
    ST_TRY(decode(source, "UTF-8", &text));
    item->text = st_text_move(&text);
    return ST_OK;
}

st_status take_text_rows(const matvar_t *source, st_variable *variable) {
    ST_TEXT(wide);
    ST_TRY(decode(source, ST_UTF32, &wide));
    if ((int64_t)(wide.size / sizeof(uint32_t)) != count_of(source))
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (its text does not fit its shape)");
    const int64_t rows = (int64_t)source->dims[0], columns = (int64_t)source->dims[1];
    if (columns == 0)
        ST_TRY(st_check_empty_texts(rows));
    ST_ARENA(scratch, &st_host_heap);
    uint32_t *line = st_arena_take(&scratch, columns, sizeof *line);
    ST_TRY(scratch.status);
    st_item *items;
    ST_TRY(st_variable_add_items(variable, ST_VARIABLE_LIST, rows, &items));
    for (int64_t row = 0; row < rows; row++) {
        ST_TRY(st_check_interrupt());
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
