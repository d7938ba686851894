/* Reads the cells of a sheet as numbers. */
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "core/integer.h"
#include "core/parallel.h"
#include "core/tensor.h"
#include "io/csv_cell.h"
#include "io/numbers.h"
#include "io/sheet.h"

static const char DIGITS[] = "0123456789";
constexpr int LONGEST_SHOWN = 40;

/* Whether a number such as 1,234 or 12.345 could as well be one with its thousands marked. */
static bool could_mark_thousands(const char *cell) {
    cell += strspn(cell, " +-");
    const size_t before = strspn(cell, DIGITS);
    return *cell != '0' && before >= 1 && before <= 3 && cell[before] &&
           strspn(cell + before + 1, DIGITS) == 3 && strchr(" ", cell[before + 4]);
}

char st_sheet_find_decimal(const st_sheet *sheet) {
    for (int64_t row = 0; row < sheet->row_count; row++) {
        for (int64_t column = 0; column < sheet->column_count; column++) {
            const char *cell = st_sheet_cell(sheet, row, column), *mark = strpbrk(cell, ".,");
            double number;
            if (mark && mark[1] && !could_mark_thousands(cell) &&
                st_parse_double(cell, *mark, &number))
                return *mark;
        }
    }
    return sheet->separator == ';' ? ',' : '.';
}

int st_sheet_number(const st_sheet *sheet, int64_t row, int64_t column, double *number) {
    return st_parse_double(st_sheet_cell(sheet, row, column), sheet->decimal, number);
}

int st_sheet_is_missing(const st_sheet *sheet, int64_t row, int64_t column) {
    static const char *const SPELLINGS[] = {"", "NA", "N/A", "#N/A", "null"};
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        if (strcasecmp(st_sheet_cell(sheet, row, column), SPELLINGS[i]) == 0)
            return true;
    return false;
}

static const char *problem_of(const st_sheet *sheet, int64_t row, int64_t column) {
    const char *cell = st_sheet_cell(sheet, row, column);
    double number;
    if (st_sheet_is_missing(sheet, row, column))
        return "is not a number; to read such cells as NaN, use missing = true";
    if (st_parse_double(cell, ',', &number))
        return "has a comma; use decimal = ',' if that is the decimal mark, or else save the file "
               "without marks for thousands";
    if (st_parse_double(cell, '.', &number))
        return "has a point; use decimal = '.' if that is the decimal mark, or else save the file "
               "without marks for thousands";
    if (cell[strspn(cell, "0123456789+-.eE \t|")] == '\0' && strpbrk(cell, " \t|"))
        return "is not a number; if it is several, give the separator, as in separator = ' '";
    if (strpbrk(cell, DIGITS))
        return "is not a plain number, with no unit, brackets or marks for thousands";
    return "is not a number; see the options header, row_names, skip and as";
}

static st_status refuse(const st_sheet *sheet, int64_t row, int64_t column) {
    const int64_t line = sheet->rows[row].line, place = sheet->first_column + column + 1;
    const char *cell = st_sheet_cell(sheet, row, column);
    return ST_FAIL(ST_FILE_ERROR, "line %" PRId64 ", column %" PRId64 ": '%.*s' %s", line, place,
                   (int)st_min((int64_t)strcspn(cell, "\r\n"), LONGEST_SHOWN), cell,
                   problem_of(sheet, row, column));
}

/* With an exponent, as in 1.23456792e+09, a number does not claim to be exact. */
static bool has_overflowed(const char *cell, char decimal, float value) {
    if (isinf(value))
        return strpbrk(cell, DIGITS) != nullptr;
    double number;
    return fabsf(value) >= ST_FLOAT_WHOLE_LIMIT && !strpbrk(cell, "eE") &&
           st_parse_double(cell, decimal, &number) && st_is_overflow(number, value);
}

typedef struct {
    const st_sheet *sheet;
    const st_sheet_part *part;
    const st_tensor *target;
    _Atomic int64_t *overflows;
} conversion;

static st_status convert_row(const void *context, int64_t index, void *) {
    const conversion *job = context;
    const st_sheet *sheet = job->sheet;
    const int64_t row = job->part->first_row + index;
    const int64_t cells = sheet->rows[row].count,
                  widest = sheet->first_column + sheet->column_count;
    if (cells > 0 && cells < widest)
        return ST_FAIL(ST_FILE_ERROR,
                       "line %" PRId64 " ends after column %" PRId64 ", but others have %" PRId64,
                       sheet->rows[row].line, cells, widest);
    float *value = job->target->data + index * job->target->shape[1];
    for (int64_t i = 0; i < job->part->column_count; i++, value++) {
        const int64_t column = job->part->columns[i];
        const char *cell = st_sheet_cell(sheet, row, column);
        if (!st_parse_float(cell, sheet->decimal, value)) {
            if (!job->part->allow_missing || !st_sheet_is_missing(sheet, row, column))
                return refuse(sheet, row, column);
            *value = NAN;
        } else if (has_overflowed(cell, sheet->decimal, *value)) {
            ++*job->overflows;
        }
    }
    return ST_OK;
}

st_status st_sheet_tensor(const st_sheet *sheet, const st_sheet_part *part, int64_t *overflows,
                          st_tensor **result) {
    const int64_t shape[] = {sheet->row_count - part->first_row, part->column_count};
    if (shape[0] < 1 || shape[1] < 1)
        return ST_FAIL(ST_FILE_ERROR,
                       "it has no numbers below its header and beside its row names");
    ST_TENSOR(tensor);
    ST_TRY(st_tensor_new(ST_CPU, 2, shape, &tensor));
    _Atomic int64_t overflowed = 0;
    ST_TRY(
        st_parallel_for(shape[0], 0, convert_row, &(conversion){sheet, part, tensor, &overflowed}));
    *overflows = overflowed;
    *result = st_tensor_move(&tensor);
    return ST_OK;
}
