/* How a number or a text is spelled in a cell, whatever the locale. */
#pragma once

#include <locale.h>

locale_t st_c_locale(void);

/* Each gives false unless the whole text is a decimal number with this mark, Inf or NaN. */
bool st_parse_double(const char *text, char decimal, double *number);
bool st_parse_float(const char *text, char decimal, float *number);

/* Whether a text is written after an apostrophe, as it would otherwise be taken for a formula, a
 * number, a blank or a text that has been given one. */
bool st_needs_apostrophe(const char *text);
