/* A pass: items of a dataset taken through a chain, in batches and on all threads. */
#pragma once

#include "plan/chain.h"

/* Items that lie next to each other in a pass, and have one size. */
typedef struct {
    int64_t position; /* of the first, in the pass */
    const st_plan *plan;
    st_run *run;
    st_map input;
} st_batch;

typedef struct st_pass st_pass;

struct st_pass {
    st_chain *chain;
    const st_dataset *data;
    const int64_t *items; /* nullptr for those from `first` on */
    int64_t first, count;

    /* Runs the batch's plan and uses the result. Called from several threads at once, and again
     * for the same items, in smaller batches, if it runs out of memory. */
    st_status (*work)(const st_pass *pass, const st_batch *batch);
    const void *context;

    double *seconds; /* nullptr, or has the time of reading and of each layer added to it */
};

st_status st_pass_run(const st_pass *pass);

/* The number in the dataset of the item at a position. */
int64_t st_pass_item(const st_pass *pass, int64_t position);

/* The shapes that go into the chain and come out of it for one item. */
st_status st_item_shapes(const st_chain *chain, const st_dataset *data, int64_t item,
                         st_shape *input, st_shape *output);

typedef struct {
    char text[ST_MESSAGE_CAPACITY / 4];
} st_item_name;

st_item_name st_item_describe(const st_dataset *data, int64_t item);

/* Passes a status on, and starts a message about bad input with the item's name. */
st_status st_blame_item(const st_dataset *data, int64_t item, st_status status);
