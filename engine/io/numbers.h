/* The types of real number that files hold, and their conversion to floats. */
#pragma once

typedef enum {
    ST_BOOLEAN,
    ST_INT8,
    ST_INT16,
    ST_INT32,
    ST_INT64,
    ST_UINT8,
    ST_UINT16,
    ST_UINT32,
    ST_UINT64,
    ST_FLOAT16,
    ST_FLOAT32,
    ST_FLOAT64,
    ST_LONG_DOUBLE,
} st_number_name;

typedef struct {
    st_number_name name;
    char kind; /* NumPy's letter: b, i, u or f */
    int size;  /* in bytes */
} st_number_type;

/* nullptr if there is no such type. */
const st_number_type *st_number_type_of(char kind, int size);

/* Reverses the bytes of each item. */
void st_swap_bytes(void *items, int count, int size);

/* Floats hold every whole number up to this. */
constexpr float ST_FLOAT_WHOLE_LIMIT = 0x1p24F;

/* Whether a number was too large for the float made of it: it became infinite, or it is whole, as
 * an identifier or a count is, and was rounded. */
bool st_is_overflow(double number, float value);

/* Returns how many were too large in that sense. */
int st_numbers_to_floats(const st_number_type *type, const void *items, int count, float *values);

double st_number_to_double(const st_number_type *type, const void *item);
