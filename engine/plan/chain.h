/* The inside of a chain, for the rest of plan/. */
#pragma once

#include "plan/plan.h"

struct st_chain {
    st_layers layers;
    st_device device;
    const st_backend *backend;
    st_plan *plans; /* one for each thread, as each may be at an image of another size */
    int plan_count;
    st_arena memory; /* holds the chain itself */

    /* A branch is a chain that starts with its trunk's layers. So it checks shapes and signs from
     * the image on, though it runs only its own. */
    st_chain *branches, *next_branch;
    int trunk_layers;
};

/* Makes sure that every thread has a plan. */
st_status st_chain_open_plans(st_chain *chain);

/* Makes the calling thread's plans fit `input`: the chain's own, and those of its branches. */
st_status st_chain_update_plans(const st_chain *chain, const st_shape *input);

/* By those plans, roughly the most memory that an image takes, and how many are best run at once.
 */
int64_t st_chain_bytes_per_image(const st_chain *chain);
int st_chain_batch_size(const st_chain *chain);

/* Refuses values that the chain cannot take, given what `inspect` found among those of an input
 * of this shape. */
st_status st_chain_check_findings(const st_chain *chain, const st_shape *input, int findings);

/* Runs `inspect` on runs of `count` values of the device, and gives its findings on the host. */
st_status st_chain_inspect(const st_chain *chain, st_arena *scratch, const float *values, int runs,
                           int64_t count, int32_t *findings);

/* The activity or disparity of `map`, with no gaps and on `device`. */
st_status st_map_hold(const st_map *map, const st_tensor *given, st_device device,
                      st_tensor **array);
