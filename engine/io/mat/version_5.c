#include "io/mat/version_5.h"

#include <errno.h>
#include <string.h>

#include "core/integer.h"
#include "core/memory.h"
#include "io/input.h"
#include "io/mat/content.h"
#include "io/mat/element.h"

constexpr int OWN_ORDER_MARK = 'M' << 8 | 'I';
constexpr int TAG_SIZE = 8;                  /* to a multiple of which every part is padded */
constexpr int LONGEST_DESCRIPTION = 1 << 12; /* of a name or a shape, in bytes */

typedef struct {
    st_byte_source *source;
    const mat_header *header;
    bool is_swapped;
    st_arena memory; /* for the array that is being read */
} array_reader;

typedef struct {
    uint32_t type, size;
    int padding; /* after its data */
} part_tag;

static st_status damaged(const char *part) {
    return ST_FAIL(ST_FILE_ERROR, "it is damaged (it has no valid %s)", part);
}

static st_status read_word(array_reader *reader, uint32_t *word) {
    ST_TRY(st_take_bytes(reader->source, word, sizeof *word));
    *word = reader->is_swapped ? __builtin_bswap32(*word) : *word;
    return ST_OK;
}

/* Data of up to four bytes may lie in the second half of their tag. */
static st_status read_tag(array_reader *reader, part_tag *tag) {
    uint32_t first;
    ST_TRY(read_word(reader, &first));
    *tag = (part_tag){.type = first & 0xffff, .size = first >> 16};
    if (tag->size > sizeof first)
        return damaged("tag");
    if (tag->size > 0) {
        tag->padding = (int)(sizeof first - tag->size);
        return ST_OK;
    }
    ST_TRY(read_word(reader, &tag->size));
    tag->padding = (int)(st_round_up(tag->size, TAG_SIZE) - tag->size);
    return ST_OK;
}

/* Reads a part whose items have `item_size` bytes, in this machine's order and with a zero after
 * them. The last padding of a variable may be missing, so it is left to `skip_padding`. */
static st_status read_data(array_reader *reader, const part_tag *tag, int item_size, void **data) {
    if (tag->size > reader->source->bytes_left || tag->size > INT32_MAX)
        return ST_FAIL(ST_FILE_ERROR, "it is truncated");
    char *bytes = st_arena_take(&reader->memory, tag->size + 1, 1);
    ST_TRY(reader->memory.status);
    ST_TRY(st_take_bytes(reader->source, bytes, tag->size));
    bytes[tag->size] = '\0';
    if (reader->is_swapped)
        st_swap_bytes(bytes, (int)tag->size / item_size, item_size);
    *data = bytes;
    return ST_OK;
}

static st_status skip_padding(array_reader *reader, const part_tag *tag) {
    char padding[TAG_SIZE];
    return st_take_bytes(reader->source, padding, tag->padding);
}

/* Reads one of the parts that describe an array. */
static st_status read_description(array_reader *reader, const char *part, size_t item_size,
                                  void **items, int *count) {
    part_tag tag;
    ST_TRY(read_tag(reader, &tag));
    if (tag.type > MAT_T_UTF32 || Mat_SizeOf(tag.type) != item_size ||
        tag.size > LONGEST_DESCRIPTION)
        return damaged(part);
    *count = (int)(tag.size / item_size);
    ST_TRY(read_data(reader, &tag, (int)item_size, items));
    return skip_padding(reader, &tag);
}

static st_status read_shape(array_reader *reader, matvar_t *array) {
    void *words;
    ST_TRY(read_description(reader, "shape", sizeof(int32_t), &words, &array->rank));
    array->dims = st_arena_take(&reader->memory, array->rank, sizeof *array->dims);
    ST_TRY(reader->memory.status);
    for (int dim = 0; dim < array->rank; dim++) {
        const int32_t size = ((const int32_t *)words)[dim];
        if (size < 0)
            return damaged("shape");
        array->dims[dim] = size;
    }
    return array->rank > 0 ? ST_OK : damaged("shape");
}

/* Reads all of an array up to its values. An object such as a string or a table has no shape. */
static st_status read_outline(array_reader *reader, matvar_t *array) {
    void *part;
    int count;
    ST_TRY(read_description(reader, "class", sizeof(uint32_t), &part, &count));
    const uint32_t flags = count == 2 ? *(const uint32_t *)part : 0, class = flags & 0xff;
    if (class == MAT_C_EMPTY || class > MAT_C_OPAQUE + 1) /* which MATLAB uses, and does not list */
        return damaged("class");
    *array = (matvar_t){.class_type = class, .isComplex = (flags & MAT_F_COMPLEX) != 0};
    if (class != MAT_C_OPAQUE)
        ST_TRY(read_shape(reader, array));
    ST_TRY(read_description(reader, "name", 1, &part, &count));
    array->name = part;
    return ST_OK;
}

/* Numbers may be stored in a narrower type than their class has. */
static st_status find_number_type(const matvar_t *array, const part_tag *tag,
                                  const st_number_type **type) {
    static const char KINDS[] = {
        [MAT_T_DOUBLE] = 'f', [MAT_T_SINGLE] = 'f', [MAT_T_INT8] = 'i',  [MAT_T_UINT8] = 'u',
        [MAT_T_INT16] = 'i',  [MAT_T_UINT16] = 'u', [MAT_T_INT32] = 'i', [MAT_T_UINT32] = 'u',
        [MAT_T_INT64] = 'i',  [MAT_T_UINT64] = 'u',
    };
    const bool is_known = tag->type < sizeof KINDS;
    *type = is_known ? st_number_type_of(KINDS[tag->type], (int)Mat_SizeOf(tag->type)) : nullptr;
    if (!*type)
        return damaged("type");
    if ((double)count_of(array) * (*type)->size != tag->size)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (its values do not fit its shape)");
    return ST_OK;
}

static st_status read_tensor(array_reader *reader, const matvar_t *array, const part_tag *tag,
                             st_variable *variable) {
    const st_number_type *type;
    ST_TRY(find_number_type(array, tag, &type));
    st_npy_layout layout = layout_of(array, type);
    layout.is_swapped = reader->is_swapped;
    return st_variable_read_tensor(reader->source, &layout, variable);
}

static st_status read_characters(array_reader *reader, const part_tag *tag, matvar_t *array) {
    const int size = tag->type <= MAT_T_UTF32 ? (int)Mat_SizeOf(tag->type) : 0;
    if (size != 1 && size != 2 && size != 4)
        return damaged("type");
    array->data_type = tag->type;
    array->nbytes = tag->size;
    return read_data(reader, tag, size, &array->data);
}

static st_status read_item(array_reader *reader, matvar_t *array, const part_tag *tag,
                           st_item *item) {
    if (array->class_type == MAT_C_CHAR) {
        ST_TRY(read_characters(reader, tag, array));
        return take_text(array, item);
    }
    const st_number_type *type;
    ST_TRY(find_number_type(array, tag, &type));
    ST_TRY(read_data(reader, tag, type->size, &array->data));
    item->number = st_number_to_double(type, array->data);
    return ST_OK;
}

/* Stops at the first cell that is neither a text nor a number. */
static st_status read_list(array_reader *reader, int64_t count, st_variable *variable) {
    if (count > reader->source->bytes_left / TAG_SIZE)
        return ST_FAIL(ST_FILE_ERROR, "it is damaged (it has fewer cells than its shape says)");
    st_item *items;
    ST_TRY(st_variable_add_items(variable, ST_VARIABLE_LIST, count, &items));
    part_tag tag = {};
    for (int64_t i = 0; i < count; i++) {
        ST_TRY(st_check_interrupt());
        st_arena_free(&reader->memory);
        ST_TRY(skip_padding(reader, &tag));
        ST_TRY(read_tag(reader, &tag));
        if (tag.type != MAT_T_MATRIX)
            return damaged("cell");
        matvar_t cell = {};
        if (tag.size > 0)
            ST_TRY(read_outline(reader, &cell));
        if (!is_item(&cell)) {
            variable->kind = ST_VARIABLE_LEFT_OUT;
            variable->left_out = UNLISTED_CELLS;
            return ST_OK;
        }
        ST_TRY(read_tag(reader, &tag));
        ST_TRY(read_item(reader, &cell, &tag, &items[i]));
    }
    return ST_OK;
}

static st_status read_content(array_reader *reader, matvar_t *array, st_variable *variable) {
    variable->left_out = unloadable_content(array);
    if (variable->left_out)
        return ST_OK;
    if (array->class_type == MAT_C_CELL)
        return read_list(reader, count_of(array), variable);
    part_tag tag;
    ST_TRY(read_tag(reader, &tag));
    const bool is_text = array->class_type == MAT_C_CHAR;
    if (is_text ? is_item(array) : is_own_number(reader->header->text, array)) {
        st_item *item;
        ST_TRY(st_variable_add_items(variable, ST_VARIABLE_ITEM, 1, &item));
        return read_item(reader, array, &tag, item);
    }
    if (!is_text)
        return read_tensor(reader, array, &tag, variable);
    ST_TRY(read_characters(reader, &tag, array));
    return take_text_rows(array, variable);
}

static st_status read_variable(array_reader *reader, mat_element *element, part_tag tag,
                               st_variables *variables) {
    if (element->is_compressed)
        ST_TRY(read_tag(reader, &tag));
    if (tag.type != MAT_T_MATRIX)
        return damaged("tag");
    matvar_t array;
    ST_TRY(read_outline(reader, &array));
    if (!*array.name)
        return ST_OK; /* where MATLAB keeps the insides of objects */
    st_variable *variable;
    ST_TRY(st_variables_add(variables, array.name, strlen(array.name), &variable));
    st_status status = read_content(reader, &array, variable);
    if (status == ST_OK && !variable->left_out)
        status = finish_element(element, TAG_SIZE + (int64_t)tag.size);
    return st_about_variable(variable->name, status);
}

/* Moves `place` from the start of an element to that of the next. */
static st_status read_element(FILE *file, const mat_header *header, int64_t *place, int64_t end,
                              st_variables *variables) {
    if (fseeko(file, *place, SEEK_SET) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    st_byte_source rest = {st_read_file, file, end - *place};
    array_reader reader = {
        &rest, header, header->order_mark != OWN_ORDER_MARK, {.heap = &st_host_heap}};
    part_tag tag;
    ST_TRY(read_tag(&reader, &tag));
    if (tag.size > rest.bytes_left)
        return ST_FAIL(ST_FILE_ERROR, "it is truncated");
    *place += TAG_SIZE + (int64_t)tag.size;

    mat_element element;
    reader.source = &element.source;
    st_status status = open_element(file, tag.size, tag.type == MAT_T_COMPRESSED, &element);
    if (status == ST_OK)
        status = read_variable(&reader, &element, tag, variables);
    close_element(&element);
    st_arena_free(&reader.memory);
    return status;
}

bool read_version_5_header(FILE *file, mat_header *header) {
    if (fread(header, sizeof *header, 1, file) != 1)
        return false;
    header->text[sizeof header->text - 1] = '\0';
    if (header->order_mark == OWN_ORDER_MARK)
        return header->version == MAT_FT_MAT5;
    return __builtin_bswap16(header->order_mark) == OWN_ORDER_MARK &&
           __builtin_bswap16(header->version) == MAT_FT_MAT5;
}

st_status read_version_5(FILE *file, int64_t size, const mat_header *header,
                         st_variables *variables) {
    for (int64_t place = sizeof *header; place < size;)
        ST_TRY(read_element(file, header, &place, size, variables));
    return ST_OK;
}
