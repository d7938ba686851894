/* What one of MATLAB's arrays loads as, whatever the version of its file. */
#pragma once

#include "io/mat/plugin.h"
#include "io/numbers.h"

extern const char UNLISTED_CELLS[];

/* INT64_MAX if it would be more. */
int64_t count_of(const matvar_t *source);

/* nullptr unless it holds real numbers. */
const st_number_type *number_type_of(const matvar_t *source);

/* For an array that can be loaded as a tensor, and is stored as `type`. */
st_npy_layout layout_of(const matvar_t *source, const st_number_type *type);

/* Whether it is one text or one number. */
bool is_item(const matvar_t *source);

/* Whether Striate wrote it for a number. `header` is the file's, and may be nullptr. */
bool is_own_number(const char *header, const matvar_t *source);

/* What it holds, if that cannot be loaded; or else nullptr. It does not look within cells. */
const char *unloadable_content(const matvar_t *source);

st_status take_text(const matvar_t *source, st_item *item);

/* A matrix of characters has a text in each row, padded with spaces. */
st_status take_text_rows(const matvar_t *source, st_variable *variable);
