#include "io/csv_cell.h"

#include <stdlib.h>
#include <string.h>
#include <threads.h>

constexpr int LONGEST_NUMBER = 400; /* any double, written without an exponent */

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

bool st_parse_float(const char *text, char decimal, float *number) {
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
