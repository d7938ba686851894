#include "io/csv_cell.h"

#include <float.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

constexpr int LONGEST_NUMBER = 400; /* any double, written without an exponent */
constexpr uint64_t FLOAT_STEP = 1 << (DBL_MANT_DIG - FLT_MANT_DIG); /* in the steps of a double */

static locale_t c_locale;

static void create_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
}

locale_t st_c_locale(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, create_c_locale);
    return c_locale;
}

/* Spells a would-be number as strtod reads it. That also takes hexadecimal and "nan(...)", which
 * are not wanted. */
static bool respell(const char *text, char decimal, char spelled[LONGEST_NUMBER]) {
    int length = 0;
    for (; text[length]; length++) {
        const char character = text[length];
        if (length == LONGEST_NUMBER - 1 || character == 'x' || character == 'X' ||
            character == '(' || (character == '.' && decimal != '.'))
            return false;
        spelled[length] = character == decimal ? '.' : character;
    }
    while (length > 0 && spelled[length - 1] == ' ')
        length--;
    spelled[length] = '\0';
    return length > 0;
}

bool st_parse_double(const char *text, char decimal, double *number) {
    char spelled[LONGEST_NUMBER], *end;
    if (!respell(text, decimal, spelled))
        return false;
    *number = strtod_l(spelled, &end, st_c_locale());
    return *end == '\0';
}

/* Reads the commonest form, such as -0.125, several times faster than strtof. Its digits and its
 * power of ten are exact as doubles, so their quotient is the nearest double. That rounds to the
 * nearest float, unless it lies halfway between two. */
static bool parse_short_decimal(const char *text, char decimal, float *number) {
    const bool is_negative = *text == '-';
    int64_t digits = 0, scale = 1;
    int count = 0;
    bool is_fraction = false;
    for (text += is_negative; *text; text++) {
        if (*text == decimal && !is_fraction) {
            is_fraction = true;
            continue;
        }
        if (*text < '0' || *text > '9' || ++count > DBL_DIG)
            return false;
        digits = 10 * digits + (*text - '0');
        scale *= is_fraction ? 10 : 1;
    }
    const double quotient = (double)digits / (double)scale;
    uint64_t bits;
    memcpy(&bits, &quotient, sizeof bits);
    *number = (float)(is_negative ? -quotient : quotient);
    return count > 0 && bits % FLOAT_STEP != FLOAT_STEP / 2;
}

bool st_parse_float(const char *text, char decimal, float *number) {
    if (parse_short_decimal(text, decimal, number))
        return true;
    char spelled[LONGEST_NUMBER], *end;
    if (!respell(text, decimal, spelled))
        return false;
    *number = strtof_l(spelled, &end, st_c_locale());
    return *end == '\0';
}

bool st_needs_apostrophe(const char *text) {
    text += strspn(text, "'");
    text += strspn(text, " ");
    double number;
    return *text == '\0' || strchr("=+-@\t\r\n", *text) || st_parse_double(text, '.', &number) ||
           st_parse_double(text, ',', &number);
}
