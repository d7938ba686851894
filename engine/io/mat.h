/* What the plug-in for MATLAB's files offers. It is built from io/mat. */
#pragma once

#include "io/safe_write.h"
#include "io/variables.h"

typedef struct {
    const st_variable *variables;
    int count;
    st_mat_options options;
} st_mat_content;

typedef struct {
    st_variables_reader *read;
    st_writer *write; /* takes an st_mat_content */
} st_mat_plugin;
