#include "io/numbers.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static const st_number_type TYPES[] = {
    {ST_BOOLEAN, 'b', 1},
    {ST_INT8, 'i', 1},
    {ST_INT16, 'i', 2},
    {ST_INT32, 'i', 4},
    {ST_INT64, 'i', 8},
    {ST_UINT8, 'u', 1},
    {ST_UINT16, 'u', 2},
    {ST_UINT32, 'u', 4},
    {ST_UINT64, 'u', 8},
    {ST_FLOAT16, 'f', 2},
    {ST_FLOAT32, 'f', 4},
    {ST_FLOAT64, 'f', 8},
    {ST_LONG_DOUBLE, 'f', sizeof(long double)},
};

constexpr int TYPE_COUNT = sizeof TYPES / sizeof *TYPES;

const st_number_type *st_number_type_of(char kind, int size) {
    for (int i = 0; i < TYPE_COUNT; i++)
        if (TYPES[i].kind == kind && TYPES[i].size == size)
            return &TYPES[i];
    return nullptr;
}

static void reverse(unsigned char *bytes, int size) {
    for (int i = 0; i < size / 2; i++) {
        const unsigned char first = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = first;
    }
}

void st_swap_bytes(void *items, int count, int size) {
    uint16_t *pairs = items;
    uint32_t *quads = items;
    uint64_t *octets = items;
    if (size == 2)
        for (int i = 0; i < count; i++)
            pairs[i] = __builtin_bswap16(pairs[i]);
    else if (size == 4)
        for (int i = 0; i < count; i++)
            quads[i] = __builtin_bswap32(quads[i]);
    else if (size == 8)
        for (int i = 0; i < count; i++)
            octets[i] = __builtin_bswap64(octets[i]);
    else
        for (int64_t i = 0; i < count; i++)
            reverse((unsigned char *)items + i * size, size);
}

/* With its fields moved to a float's places, a half is too small by the difference of the biases.
 * An exponent of all ones stays so. */
static inline float from_half(uint32_t half) {
    const uint32_t top_exponent = (half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
    const uint32_t bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13 | top_exponent;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

static inline float item_as_float(st_number_name name, const void *items, int i) {
    switch (name) {
    case ST_BOOLEAN:
        return (float)(((const uint8_t *)items)[i] != 0);
    case ST_INT8:
        return ((const int8_t *)items)[i];
    case ST_INT16:
        return ((const int16_t *)items)[i];
    case ST_INT32:
        return (float)((const int32_t *)items)[i];
    case ST_INT64:
        return (float)((const int64_t *)items)[i];
    case ST_UINT8:
        return ((const uint8_t *)items)[i];
    case ST_UINT16:
        return ((const uint16_t *)items)[i];
    case ST_UINT32:
        return (float)((const uint32_t *)items)[i];
    case ST_UINT64:
        return (float)((const uint64_t *)items)[i];
    case ST_FLOAT16:
        return from_half(((const uint16_t *)items)[i]);
    case ST_FLOAT32:
        return ((const float *)items)[i];
    case ST_FLOAT64:
        return (float)((const double *)items)[i];
    default:
        return (float)((const long double *)items)[i];
    }
}

bool st_is_overflow(double number, float value) {
    if (isinf(value))
        return isfinite(number);
    /* Beyond 2^53 every double is whole, whatever it measures. */
    return value != number && fabs(number) < 0x1p53 && number == rint(number);
}

static bool has_overflowed(const st_number_type *type, const void *item, float value) {
    if (type->name == ST_LONG_DOUBLE)
        return isinf(value) && isfinite(*(const long double *)item);
    if (type->name == ST_INT64)
        return (long double)*(const int64_t *)item != value;
    if (type->name == ST_UINT64)
        return (long double)*(const uint64_t *)item != value;
    return st_is_overflow(st_number_to_double(type, item), value);
}

static int count_overflows(const st_number_type *type, const char *items, int count,
                           const float *values) {
    int suspects = 0, overflows = 0;
    for (int i = 0; i < count; i++)
        suspects += fabsf(values[i]) >= ST_FLOAT_WHOLE_LIMIT;
    for (int i = 0; i < count && suspects > 0; i++)
        overflows += fabsf(values[i]) >= ST_FLOAT_WHOLE_LIMIT &&
                     has_overflowed(type, items + (ptrdiff_t)i * type->size, values[i]);
    return overflows;
}

int st_numbers_to_floats(const st_number_type *type, const void *items, int count, float *values) {
    /* Unrolling gives each type a loop of its own, which the compiler vectorises. */
#pragma GCC unroll 16
    for (int known = 0; known < TYPE_COUNT; known++)
        if (known == (int)type->name)
            for (int i = 0; i < count; i++)
                values[i] = item_as_float((st_number_name)known, items, i);
    return type->size >= (int)sizeof(float) ? count_overflows(type, items, count, values) : 0;
}

double st_number_to_double(const st_number_type *type, const void *item) {
    switch (type->name) {
    case ST_INT32:
        return *(const int32_t *)item;
    case ST_UINT32:
        return *(const uint32_t *)item;
    case ST_INT64:
        return (double)*(const int64_t *)item;
    case ST_UINT64:
        return (double)*(const uint64_t *)item;
    case ST_FLOAT64:
        return *(const double *)item;
    default:
        return item_as_float(type->name, item, 0);
    }
}
