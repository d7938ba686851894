/* Tensors, archives and tables in files. A save that fails leaves the old file whole. Part of
 * striate.h. */
#pragma once

/* Fails as a save to `path` would for want of a folder or of permission, and changes nothing. */
st_status st_check_writable(const char *path);

/* Removes the temporary file of a save that is under way, on file systems where that has a name.
 * For the handler of a signal that ends the process. */
void st_discard_draft(void);

st_status st_bytes_save(const char *path, const char *bytes, size_t count);

/* Renames a finished file within its folder, and waits for the disk. Even after a power cut, `path`
 * is then whole or as it was. */
st_status st_file_commit(const char *draft, const char *path);

/* Writes NumPy's .npy format, as float32 in row-major order. */
st_status st_npy_save(const char *path, const st_tensor *tensor);

/* Reads an array of any real type, byte order and array order onto the host. `overflows` counts the
 * values that were too large for a float: those that became infinite, and whole numbers that were
 * rounded. A column-major array keeps that order, so it is not contiguous. */
st_status st_npy_load(const char *path, int64_t *overflows, st_tensor **result);

typedef struct {
    const char *name;
    const char *text; /* NULL for a tensor, which is stored as .npy */
    const st_tensor *tensor;
} st_archive_entry;

/* Writes a zip. The same entries always give the same bytes. */
st_status st_archive_save(const char *path, const st_archive_entry *entries, int count);

/* A zip that is open for reading. Messages name the entry, and leave naming the file to callers. */
typedef struct st_archive st_archive;

st_status st_archive_open(const char *path, st_archive **result);
void st_archive_free(st_archive *archive);

/* The text lasts until the archive is freed. */
st_status st_archive_text(st_archive *archive, const char *name, const char **text);
st_status st_archive_tensor(st_archive *archive, const char *name, st_tensor **result);

/* A text or a number. */
typedef struct {
    const char *text; /* UTF-8; NULL for a number */
    double number;
} st_item;

int st_is_utf8(const char *text);

typedef enum {
    ST_VARIABLE_TENSOR,
    ST_VARIABLE_ITEM, /* items[0] alone */
    ST_VARIABLE_LIST,
    ST_VARIABLE_LEFT_OUT /* it is in a file, but cannot be loaded */
} st_variable_kind;

typedef struct {
    const char *name;
    st_variable_kind kind;
    const st_tensor *tensor;
    const st_item *items;
    int64_t count;        /* of items */
    int64_t overflows;    /* once loaded, as in st_npy_load */
    const char *left_out; /* what it holds in that case, such as "complex numbers" */
} st_variable;

/* What a file held. It owns all that it points to. */
typedef struct {
    st_variable *list;
    int count;
} st_variables;

void st_variables_free(st_variables *variables);

/* A view of a variable's tensor that outlives the variable. */
st_status st_variable_tensor(const st_variable *variable, st_tensor **result);

/* NumPy's .npz. A list must be all text or all numbers. */
st_status st_npz_save(const char *path, const st_variable *variables, int count, int compress);
st_status st_npz_load(const char *path, st_variables **result);

typedef struct {
    int compress;
    int version_7_3; /* even if version 5 could hold every variable */
} st_mat_options;

/* MATLAB's .mat. Names must be valid in MATLAB. One thread at a time may use these two.
 * Saving, and loading any version but 5, start a child process and wait for it. */
st_status st_mat_save(const char *path, const st_variable *variables, int count,
                      const st_mat_options *options);
st_status st_mat_load(const char *path, st_variables **result);

/* Writes lists and matrices with the same number of rows side by side, under their names if they
 * have them. Text that a spreadsheet would take for a formula or a number gets an apostrophe. */
st_status st_csv_save(const char *path, const st_variable *columns, int count);

/* The cells of a CSV file, without the blank rows and columns around them. Messages leave naming
 * the file to callers. */
typedef struct st_sheet st_sheet;

typedef struct {
    char separator, decimal; /* 0 to find them from the file */
    int skip;                /* lines to pass over first */
} st_csv_dialect;

st_status st_sheet_open(const char *path, const st_csv_dialect *dialect, st_sheet **result);
void st_sheet_free(st_sheet *sheet);

int64_t st_sheet_rows(const st_sheet *sheet);
int64_t st_sheet_columns(const st_sheet *sheet);

/* From here on, rows and columns must lie within the sheet. */

/* The line of the file on which a row starts, counted from 1. */
int64_t st_sheet_line(const st_sheet *sheet, int64_t row);

/* Whether a cell has the apostrophe that st_csv_save adds. */
int st_sheet_is_marked_text(const st_sheet *sheet, int64_t row, int64_t column);

/* A cell without that apostrophe. It lasts until the sheet is freed. */
const char *st_sheet_text(const st_sheet *sheet, int64_t row, int64_t column);

/* Whether a cell is a number, which it then gives. */
int st_sheet_number(const st_sheet *sheet, int64_t row, int64_t column, double *number);

/* Whether a cell is empty, or says NA or the like. */
int st_sheet_is_missing(const st_sheet *sheet, int64_t row, int64_t column);

typedef struct {
    int64_t first_row;
    const int64_t *columns;
    int64_t column_count;
    int allow_missing; /* as NaN */
} st_sheet_part;

st_status st_sheet_tensor(const st_sheet *sheet, const st_sheet_part *part, int64_t *overflows,
                          st_tensor **result);
