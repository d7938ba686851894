/* Parts a CSV file into cells, by libcsv. */
#include "io/sheet.h"

#include <csv.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "core/integer.h"
#include "io/csv_cell.h"
#include "io/input.h"

static const char UTF8_MARK[] = "\xef\xbb\xbf";
constexpr int SAMPLED_LINES = 50;
constexpr int CELL_GROWTH = 1 << 16; /* libcsv's own 128 bytes are slow after an unclosed quote */
constexpr double FREE_CELLS = 1e6;
constexpr double CELLS_A_BYTE = 16;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static st_status read_whole(FILE *file, st_text *text) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    text->bytes = calloc(facts.st_size + 1, 1);
    if (!text->bytes)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    text->size = fread(text->bytes, 1, facts.st_size, file);
    return ferror(file) ? ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno)) : ST_OK;
}

static st_status read_bytes(const char *path, st_text *text) {
    ST_TRY(st_check_is_file(path));
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    const st_status status = read_whole(file, text);
    (void)fclose(file);
    return status;
}

/* Spreadsheets save UTF-8, UTF-16 with a byte-order mark, or Windows-1252. */
static const char *encoding_of(const st_text *text) {
    if (starts_with(text->bytes, "\xff\xfe") || starts_with(text->bytes, "\xfe\xff"))
        return "UTF-16";
    return strlen(text->bytes) < text->size || st_is_utf8(text->bytes) ? "UTF-8" : "WINDOWS-1252";
}

static st_status read_as_utf8(const char *path, st_text *text) {
    ST_TRY(read_bytes(path, text));
    const char *encoding = encoding_of(text);
    if (strcmp(encoding, "UTF-8") != 0) {
        st_text recoded;
        ST_TRY(st_recode(text->bytes, text->size, encoding, "UTF-8", &recoded));
        free(text->bytes);
        *text = recoded;
    }
    if (strlen(text->bytes) < text->size)
        return ST_FAIL(ST_FILE_ERROR, "it has zero bytes, as no text has; save it as CSV in UTF-8");
    return ST_OK;
}

/* Lines end in LF, CRLF or CR. */
static const char *next_line(const char *text) {
    const char *end = strpbrk(text, "\r\n");
    if (!end)
        return strchrnul(text, '\0');
    return end + (starts_with(end, "\r\n") ? 2 : 1);
}

/* Whether most of the first lines have this character outside quotes. */
static bool parts_most_lines(const char *text, char separator) {
    int lines = 0, parted_lines = 0;
    for (; *text && lines < SAMPLED_LINES; text += strspn(text, "\r\n")) {
        bool is_quoted = false, is_parted = false;
        for (; *text && (is_quoted || (*text != '\r' && *text != '\n')); text++) {
            is_quoted ^= *text == '"';
            is_parted |= !is_quoted && *text == separator;
        }
        lines++;
        parted_lines += is_parted;
    }
    return 2 * parted_lines > lines;
}

/* Commas come last, as they may be decimal marks. */
static char find_separator(const char *text) {
    if (parts_most_lines(text, ';'))
        return ';';
    return parts_most_lines(text, '\t') ? '\t' : ',';
}

/* What Excel's line "sep=;" names, or 0. */
static char named_separator(const char *line) {
    line += *line == '"';
    const size_t start = strlen("sep=");
    const bool is_named = strncasecmp(line, "sep=", start) == 0 && line[start] &&
                          (strchr("\"\r\n", line[start + 1]) || line[start + 1] == line[start]);
    return is_named ? line[start] : '\0';
}

typedef struct {
    st_sheet *sheet;
    char *free_text; /* always behind what the parser has still to read */
    const char **row_start, **next_cell;
    int64_t line, row_line;
} sheet_builder;

static void add_cell(void *text, size_t size, void *state) {
    sheet_builder *builder = state;
    *builder->next_cell++ = memcpy(builder->free_text, text, size);
    builder->free_text[size] = '\0';
    builder->free_text += size + 1;
}

static void end_row(int, void *state) {
    sheet_builder *builder = state;
    st_sheet *sheet = builder->sheet;
    const int64_t count = builder->next_cell - builder->row_start;
    sheet->rows[sheet->row_count++] = (st_sheet_row){builder->row_start, count, builder->row_line};
    builder->row_start = builder->next_cell;
    builder->row_line = builder->line + 1;
}

static st_status reserve(sheet_builder *builder, const char *text) {
    st_sheet *sheet = builder->sheet;
    const char separator = sheet->separator;
    int64_t lines = 1, separators = 0;
    for (size_t i = 0, size = strlen(text); i < size; i++) {
        lines += (text[i] == '\n') | (text[i] == '\r');
        separators += text[i] == separator;
    }
    sheet->rows = st_arena_take(&sheet->memory, lines, sizeof *sheet->rows);
    builder->row_start = builder->next_cell =
        (const char **)st_arena_take(&sheet->memory, lines + separators, sizeof(char *));
    return sheet->memory.status;
}

/* Between tabs that part cells there are missing values. */
static bool is_blank_line(const char *line, char separator) {
    return strchr("\r\n", line[strspn(line, separator == '\t' ? " " : " \t")]) != nullptr;
}

/* Line by line, so that each row and each failure has its line. */
static st_status parse(st_sheet *sheet, const char *text, int64_t line) {
    sheet_builder builder = {sheet, sheet->text.bytes, .line = line, .row_line = line};
    ST_TRY(reserve(&builder, text));
    [[gnu::cleanup(csv_free)]] struct csv_parser parser = {};
    (void)csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, sheet->separator);
    csv_set_blk_size(&parser, CELL_GROWTH);
    for (; *text; builder.line++) {
        ST_TRY(st_check_interrupt());
        const size_t size = next_line(text) - text;
        const bool is_between_rows = builder.row_line == builder.line;
        if (is_between_rows && is_blank_line(text, sheet->separator))
            end_row(0, &builder); /* libcsv would pass over it */
        else if (csv_parse(&parser, text, size, add_cell, end_row, &builder) != size)
            break;
        text += size;
    }
    if (csv_error(&parser) == CSV_ENOMEM)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    if (csv_error(&parser) != CSV_SUCCESS || csv_fini(&parser, add_cell, end_row, &builder) != 0)
        return ST_FAIL(ST_FILE_ERROR,
                       "line %" PRId64 " has a quote (\") that is out of place or "
                       "never closed",
                       builder.row_line);
    return ST_OK;
}

/* Drops blank rows and columns from the edges. Empty lines go too, except in a single column,
 * where they stand for missing values. */
static void trim(st_sheet *sheet) {
    int64_t top = INT64_MAX, bottom = -1, left = INT64_MAX, right = -1;
    for (int64_t row = 0; row < sheet->row_count; row++) {
        for (int64_t column = 0; column < sheet->rows[row].count; column++) {
            if (*sheet->rows[row].cells[column] == '\0')
                continue;
            top = st_min(top, row);
            bottom = row;
            left = st_min(left, column);
            right = st_max(right, column);
        }
    }
    sheet->row_count = 0;
    for (int64_t row = top; row <= bottom; row++)
        if (sheet->rows[row].count > 0 || left == right)
            sheet->rows[sheet->row_count++] = sheet->rows[row];
    sheet->first_column = st_min(left, right);
    sheet->column_count = right + 1 - sheet->first_column;
}

/* Short rows count as filled up, so one long row among many would make a vast table. */
static st_status check_area(const st_sheet *sheet) {
    const double area = (double)sheet->row_count * (double)sheet->column_count;
    if (area > FREE_CELLS + CELLS_A_BYTE * (double)sheet->text.size)
        return ST_FAIL(ST_FILE_ERROR,
                       "most of its %" PRId64 " rows are far shorter than the longest, which has "
                       "%" PRId64 " columns",
                       sheet->row_count, sheet->column_count);
    return ST_OK;
}

static st_status fill(st_sheet *sheet, const char *path, const st_csv_dialect *dialect) {
    ST_TRY(read_as_utf8(path, &sheet->text));
    const char *text = sheet->text.bytes;
    while (starts_with(text, UTF8_MARK))
        text += strlen(UTF8_MARK);
    const char named = named_separator(text);
    const int64_t skipped = st_max(dialect->skip, named != '\0');
    for (int64_t line = 0; line < skipped && *text; line++)
        text = next_line(text);
    sheet->separator = dialect->separator ? dialect->separator : named;
    if (!sheet->separator)
        sheet->separator = find_separator(text);
    ST_TRY(parse(sheet, text, skipped + 1));
    trim(sheet);
    if (sheet->row_count == 0)
        return ST_FAIL(ST_FILE_ERROR, "it is empty");
    ST_TRY(check_area(sheet));
    sheet->decimal = dialect->decimal ? dialect->decimal : st_sheet_find_decimal(sheet);
    return ST_OK;
}

st_status st_sheet_open(const char *path, const st_csv_dialect *dialect, st_sheet **result) {
    st_sheet *sheet = malloc(sizeof *sheet);
    if (!sheet)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    *sheet = (st_sheet){.memory = {.heap = &st_host_heap}};
    const st_status status = fill(sheet, path, dialect);
    if (status == ST_OK)
        *result = sheet;
    else
        st_sheet_free(sheet);
    return status;
}

void st_sheet_free(st_sheet *sheet) {
    if (!sheet)
        return;
    free(sheet->text.bytes);
    st_arena_free(&sheet->memory);
    free(sheet);
}

int64_t st_sheet_rows(const st_sheet *sheet) {
    return sheet->row_count;
}

int64_t st_sheet_columns(const st_sheet *sheet) {
    return sheet->column_count;
}

int64_t st_sheet_line(const st_sheet *sheet, int64_t row) {
    return sheet->rows[row].line;
}

int st_sheet_is_marked_text(const st_sheet *sheet, int64_t row, int64_t column) {
    const char *cell = st_sheet_cell(sheet, row, column);
    return *cell == '\'' && st_needs_apostrophe(cell + 1);
}

const char *st_sheet_text(const st_sheet *sheet, int64_t row, int64_t column) {
    return st_sheet_cell(sheet, row, column) + st_sheet_is_marked_text(sheet, row, column);
}
