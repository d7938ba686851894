/* A plan: a chain's layers as steps for one size of image, with the needless work taken out. */
#pragma once

#include "plan/shapes.h"

/* Keeps a batch's views within one dimension of a GPU's grid. */
constexpr int ST_MOST_IMAGES = 1024;

typedef struct {
    st_layers layers;
    const st_backend *backend;
    st_step *steps; /* one a layer */
    int first;      /* the steps before this one are left to another plan, which gives their map */
    bool is_ready;
    st_shape input, output;
    int first_in_slabs; /* the step from which on maps are made in slabs; or the count of steps */
    st_arena memory;
} st_plan;

/* Sets up a plan that is not yet for any size. It borrows the layers. */
st_status st_plan_open(st_layers layers, int first, const st_backend *backend, st_plan *plan);
void st_plan_close(st_plan *plan);

/* Makes the plan fit `input`. Steps whose own input stays the same keep their tables. */
st_status st_plan_update(st_plan *plan, const st_shape *input);

/* Roughly the memory that each image of a batch takes. */
int64_t st_plan_bytes_per_image(const st_plan *plan);

/* Takes the input of step `first`. Leaves the last map in `output`, with its memory from the run's
 * scratch, or fills its rows. */
st_status st_plan_run(const st_plan *plan, st_run *run, const st_map *input, st_map *output);
