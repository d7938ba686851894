/* The inside of a sheet. */
#pragma once

#include "core/memory.h"
#include "io/text.h"

typedef struct {
    const char **cells;
    int64_t count;
    int64_t line;
} st_sheet_row;

struct st_sheet {
    st_text text; /* parsing leaves the cells in it, one after another */
    st_arena memory;
    st_sheet_row *rows;
    int64_t row_count;
    int64_t first_column, column_count;
    char separator, decimal;
};

/* As it is in the file; empty beyond the end of its row. */
static inline const char *st_sheet_cell(const st_sheet *sheet, int64_t row, int64_t column) {
    const int64_t place = sheet->first_column + column;
    return place < sheet->rows[row].count ? sheet->rows[row].cells[place] : "";
}

/* The decimal mark that the cells show, or else the usual one with the sheet's separator. */
char st_sheet_find_decimal(const st_sheet *sheet);
