/* MATLAB's files, by matio. */
#pragma once

#include <matio.h>

#include "io/mat.h"

/* In a header, it says that tensors are single, so that a lone double was a number. */
#define OWN_HEADER_MARK "written by Striate"

st_variables_reader read_mat;
st_writer write_mat;

/* Some of matio's failures show only in its log or in errno. This forgets them, and keeps the log
 * quiet. */
void watch_log(void);

bool has_failed(void);

/* The first failure in the log since then, or nullptr. */
const char *logged_failure(void);

static inline void drop_matvar(matvar_t **variable) {
    Mat_VarFree(*variable);
}

/* Declares a variable of matio's that is freed when it goes out of scope. */
#define MATVAR(name) [[gnu::cleanup(drop_matvar)]] matvar_t *name = nullptr
