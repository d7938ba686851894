/* Writes CSV with commas and decimal points. Text is always quoted. */
#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/tensor.h"
#include "io/csv_cell.h"
#include "io/safe_write.h"
#include "io/text.h"

constexpr int MOST_DECIMALS = 8;

/* A list, or a matrix on the host. */
typedef struct {
    const st_variable *variable;
    st_tensor *values;
    int64_t width;
} column_block;

typedef struct {
    column_block *blocks;
    int count;
    int64_t rows;
} csv_table;

static st_status write_text(FILE *file, const char *text, const char *suffix) {
    char *marked;
    if (asprintf(&marked, "'%s%s", text, suffix) < 0)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    const char *cell = st_needs_apostrophe(marked + 1) ? marked : marked + 1;
    (void)csv_fwrite(file, cell, strlen(cell));
    free(marked);
    return ST_OK;
}

static void write_number(FILE *file, double number, int digits) {
    if (isnan(number))
        (void)fputs("NaN", file);
    else if (isinf(number))
        (void)fputs(number > 0 ? "Inf" : "-Inf", file);
    else
        (void)fprintf(file, "%.*g", digits, number);
}

static void write_double(FILE *file, double number) {
    char brief[32];
    double read_back;
    snprintf(brief, sizeof brief, "%.15g", number);
    write_number(file, number,
                 st_parse_double(brief, '.', &read_back) && read_back == number ? 15 : 17);
}

/* Nine digits always give a float back, but 0.1 should not be 0.100000001. A number with this few
 * decimals is never so near the middle between two floats that going through a double matters. */
static void write_float(FILE *file, float number) {
    double scale = 1;
    for (int decimals = 0; decimals <= MOST_DECIMALS && fabsf(number) < 1e9F; decimals++) {
        const double rounded = rint(number * scale) / scale;
        if ((float)rounded == number) {
            write_number(file, rounded, 9);
            return;
        }
        scale *= 10;
    }
    write_number(file, number, 9);
}

static st_status write_cell(FILE *file, const column_block *block, int64_t row, int64_t column) {
    if (row < 0) {
        char suffix[32] = "";
        if (block->values && block->values->dims == 2)
            snprintf(suffix, sizeof suffix, "_%" PRId64, column + 1);
        return write_text(file, block->variable->name, suffix);
    }
    if (block->values)
        write_float(file, block->values->data[row * block->width + column]);
    else if (block->variable->items[row].text)
        return write_text(file, block->variable->items[row].text, "");
    else
        write_double(file, block->variable->items[row].number);
    return ST_OK;
}

/* Row -1 is the header. */
static st_status write_rows(FILE *file, const csv_table *table) {
    const bool has_header = table->blocks[0].variable->name != nullptr;
    for (int64_t row = has_header ? -1 : 0; row < table->rows && !ferror(file); row++) {
        ST_TRY(st_check_interrupt());
        for (int i = 0; i < table->count; i++) {
            for (int64_t column = 0; column < table->blocks[i].width; column++) {
                if (i > 0 || column > 0)
                    (void)putc_unlocked(',', file);
                ST_TRY(write_cell(file, &table->blocks[i], row, column));
            }
        }
        (void)putc_unlocked('\n', file);
    }
    return ST_OK;
}

static bool is_all_ascii(const csv_table *table) {
    bool is_ascii = true;
    for (int i = 0; i < table->count; i++) {
        const st_variable *variable = table->blocks[i].variable;
        is_ascii &= !variable->name || st_is_ascii(variable->name);
        for (int64_t k = 0; k < variable->count; k++)
            is_ascii &= !variable->items[k].text || st_is_ascii(variable->items[k].text);
    }
    return is_ascii;
}

static st_status write_table(FILE *file, const void *table) {
    if (!is_all_ascii(table))
        (void)fputs("\xef\xbb\xbf", file); /* without which Excel does not read UTF-8 */
    locale_t users_locale = uselocale(st_c_locale());
    const st_status status = write_rows(file, table);
    uselocale(users_locale);
    return status;
}

static st_status add_block(csv_table *table, const st_variable *variable) {
    column_block *block = &table->blocks[table->count++];
    *block = (column_block){variable, .width = 1};
    int64_t rows = variable->count;
    if (variable->kind == ST_VARIABLE_TENSOR) {
        const st_tensor *tensor = variable->tensor;
        if (tensor->dims > 2 || st_tensor_count(tensor) == 0)
            return ST_FAIL(ST_INVALID, "a .csv cannot hold a tensor of %s; reshape it, or use .npy",
                           st_tensor_describe(tensor).text);
        ST_TRY(st_tensor_contiguous(tensor, ST_CPU, &block->values));
        rows = tensor->dims > 0 ? tensor->shape[0] : 1;
        block->width = st_tensor_count(tensor) / rows;
    }
    if (table->count > 1 && rows != table->rows)
        return ST_FAIL(ST_INVALID,
                       "the columns of a .csv must be of one length, but '%s' has %" PRId64
                       " rows and '%s' has %" PRId64,
                       table->blocks[0].variable->name, table->rows, variable->name, rows);
    table->rows = rows;
    return ST_OK;
}

st_status st_csv_save(const char *path, const st_variable *columns, int count) {
    if (count < 1)
        return ST_FAIL(ST_INVALID, "there are no columns to save");
    ST_ARENA(scratch, &st_host_heap);
    csv_table table = {.blocks = st_arena_take(&scratch, count, sizeof *table.blocks)};
    st_status status = scratch.status;
    for (int i = 0; i < count && status == ST_OK; i++)
        status = add_block(&table, &columns[i]);
    if (status == ST_OK)
        status = st_write_safely(path, write_table, &table);
    for (int i = 0; i < table.count; i++)
        st_tensor_free(table.blocks[i].values);
    return status;
}
