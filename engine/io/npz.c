/* NumPy's .npz: a zip with one .npy entry for each variable. */
#include <stdio.h>
#include <string.h>

#include "core/integer.h"
#include "io/archive.h"
#include "io/numbers.h"
#include "io/text.h"
#include "io/variables.h"
#include "io/zip_write.h"

static const char ENDING[] = ".npy";

/* An entry's comment, which NumPy passes over, tells items from a tensor of doubles. */
static const char ITEMS_COMMENT[] = "Striate: numbers, not a tensor";

static int dims_of(const st_variable *variable) {
    return variable->kind == ST_VARIABLE_LIST ? 1 : 0;
}

static st_status pack_numbers(const st_variable *variable, st_arena *memory, st_zip_entry *entry) {
    double *numbers = st_arena_take(memory, variable->count, sizeof *numbers);
    ST_TRY(memory->status);
    for (int64_t i = 0; i < variable->count; i++)
        numbers[i] = variable->items[i].number;
    entry->comment = ITEMS_COMMENT;
    entry->header = st_npy_header_of('f', sizeof *numbers, dims_of(variable), &variable->count);
    entry->body = numbers;
    entry->body_size = variable->count * sizeof *numbers;
    return ST_OK;
}

static int64_t count_characters(const char *utf8) {
    int64_t count = 0;
    for (; *utf8; utf8++)
        count += (*utf8 & 0xc0) != 0x80;
    return count;
}

/* Each text is in UTF-32, and padded with zeros to the length of the longest. */
static st_status pack_texts(const st_variable *variable, st_arena *memory, st_zip_entry *entry) {
    int64_t width = 1;
    for (int64_t i = 0; i < variable->count; i++)
        width = st_max(width, count_characters(variable->items[i].text));
    uint32_t *characters = st_arena_take_zeros(memory, variable->count * width, sizeof *characters);
    ST_TRY(memory->status);
    for (int64_t i = 0; i < variable->count; i++) {
        const char *text = variable->items[i].text;
        ST_TEXT(wide);
        ST_TRY(st_recode(text, strlen(text), "UTF-8", ST_UTF32, &wide));
        memcpy(characters + i * width, wide.bytes, wide.size);
    }
    entry->header = st_npy_header_of('U', width, dims_of(variable), &variable->count);
    entry->body = characters;
    entry->body_size = variable->count * width * sizeof *characters;
    return ST_OK;
}

static st_status pack(const st_variable *variable, st_arena *memory, st_zip_entry *entry) {
    const size_t name_size = strlen(variable->name) + sizeof ENDING;
    char *name = st_arena_take(memory, 1, name_size);
    ST_TRY(memory->status);
    snprintf(name, name_size, "%s%s", variable->name, ENDING);
    entry->name = name;
    if (variable->kind == ST_VARIABLE_TENSOR)
        return st_zip_entry_hold(entry, variable->tensor);
    int64_t texts = 0;
    for (int64_t i = 0; i < variable->count; i++)
        texts += variable->items[i].text != nullptr;
    if (texts > 0 && texts < variable->count)
        return ST_FAIL(ST_INVALID, "an array in a .npz cannot mix text and numbers");
    return texts > 0 ? pack_texts(variable, memory, entry) : pack_numbers(variable, memory, entry);
}

st_status st_npz_save(const char *path, const st_variable *variables, int count, int compress) {
    ST_ARENA(memory, &st_host_heap);
    [[gnu::cleanup(st_zip_entries_free)]] st_zip_entries entries = {};
    ST_TRY(st_zip_entries_new(count, &entries));
    for (int i = 0; i < count; i++)
        ST_TRY(
            st_about_variable(variables[i].name, pack(&variables[i], &memory, &entries.list[i])));
    return st_zip_save(path, &entries, compress);
}

static st_status unpack_item(const st_npy_layout *layout, void *bytes, st_item *item) {
    if (layout->kind == 'f') {
        memcpy(&item->number, bytes, sizeof item->number);
        return ST_OK;
    }
    const bool is_wide = layout->kind == 'U';
    if (is_wide && layout->is_swapped)
        st_swap_bytes(bytes, layout->item_size / (int)sizeof(uint32_t), sizeof(uint32_t));
    ST_TEXT(text);
    ST_TRY(st_recode(bytes, layout->item_size, is_wide ? ST_UTF32 : "UTF-8", "UTF-8", &text));
    item->text = strdup(text.bytes); /* without its padding */
    return item->text ? ST_OK : ST_FAIL(ST_NO_MEMORY, "out of host memory");
}

/* How many items there are in a single one, a row or a column; -1 for any other shape. */
static int64_t list_length(const st_npy_layout *layout) {
    int64_t length = 1;
    for (int dim = 0; dim < layout->dims; dim++) {
        if (length != 1 && layout->shape[dim] != 1)
            return -1;
        length *= layout->shape[dim];
    }
    return length;
}

static st_status read_items(st_byte_source *source, const st_npy_layout *layout,
                            st_variable *variable) {
    ST_TRY(st_npy_check_length(layout, source));
    if (layout->item_size == 0)
        ST_TRY(st_check_empty_texts(list_length(layout)));
    ST_ARENA(scratch, &st_host_heap);
    void *bytes = st_arena_take(&scratch, 1, layout->item_size);
    ST_TRY(scratch.status);
    const st_variable_kind kind = layout->dims == 0 ? ST_VARIABLE_ITEM : ST_VARIABLE_LIST;
    st_item *items;
    ST_TRY(st_variable_add_items(variable, kind, list_length(layout), &items));
    for (int64_t i = 0; i < variable->count; i++) {
        ST_TRY(st_check_interrupt());
        ST_TRY(st_take_bytes(source, bytes, layout->item_size));
        ST_TRY(unpack_item(layout, bytes, &items[i]));
    }
    return ST_OK;
}

static st_status read_entry(st_archive *archive, int64_t index, st_variable *variable) {
    ST_ARCHIVE_ENTRY(source);
    ST_TRY(st_archive_open_entry(archive, index, &source));
    const char *comment = zip_file_get_comment(archive->zip, index, nullptr, ZIP_FL_ENC_RAW);
    st_npy_layout layout;
    ST_TRY(st_npy_read_header(&source, &layout));
    const bool is_text = layout.kind == 'U' || layout.kind == 'S';
    const bool is_numbers = comment && strcmp(comment, ITEMS_COMMENT) == 0 && layout.kind == 'f' &&
                            layout.item_size == sizeof(double) && !layout.is_swapped;
    if ((is_text || is_numbers) && list_length(&layout) >= 0) {
        ST_TRY(read_items(&source, &layout, variable));
    } else if (st_npy_unreal_name(layout.kind)) {
        variable->left_out = is_text ? "a matrix of text" : st_npy_unreal_name(layout.kind);
        return ST_OK;
    } else {
        ST_TRY(st_variable_read_tensor(&source, &layout, variable));
    }
    return st_archive_check_end(&source);
}

static st_status read_variable(st_archive *archive, int64_t index, st_variables *variables) {
    const char *name = zip_get_name(archive->zip, index, 0);
    if (!name)
        return st_archive_failure(zip_get_error(archive->zip));
    const char *ending = strrchr(name, '.');
    const bool is_array = ending && strcmp(ending, ENDING) == 0;
    st_variable *variable;
    ST_TRY(st_variables_add(variables, name, is_array ? (size_t)(ending - name) : strlen(name),
                            &variable));
    if (!is_array) {
        variable->left_out = "something other than an array";
        return ST_OK;
    }
    return st_about_variable(variable->name, read_entry(archive, index, variable));
}

static st_status read_npz(const char *path, st_variables *variables) {
    st_archive *archive;
    ST_TRY(st_archive_open(path, &archive));
    st_status status = ST_OK;
    for (int64_t i = 0; i < zip_get_num_entries(archive->zip, 0) && status == ST_OK; i++)
        status = read_variable(archive, i, variables);
    st_archive_free(archive);
    return status;
}

st_status st_npz_load(const char *path, st_variables **result) {
    return st_variables_load(path, read_npz, result);
}
