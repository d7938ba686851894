/* Gathers the variables of a file as it is read. */
#pragma once

#include "io/npy_header.h"

/* Reads a file into `variables`. Its message need not name the file. */
typedef st_status st_variables_reader(const char *path, st_variables *variables);

st_status st_variables_load(const char *path, st_variables_reader *reader, st_variables **result);

/* The new variable counts as left out until it is filled, and moves when another is added. */
st_status st_variables_add(st_variables *variables, const char *name, size_t name_size,
                           st_variable **added);

/* Gives a variable the values that come next in `source`. */
st_status st_variable_read_tensor(st_byte_source *source, const st_npy_layout *layout,
                                  st_variable *variable);

/* Gives a variable `count` cleared items. Their texts must come from malloc. */
st_status st_variable_add_items(st_variable *variable, st_variable_kind kind, int64_t count,
                                st_item **items);

/* Texts of no width take no room in a file, so its size says nothing of how many there are. */
st_status st_check_empty_texts(int64_t count);

/* Starts a failure's message with the variable's name. */
st_status st_about_variable(const char *name, st_status status);
