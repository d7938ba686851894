/* The shape of a graph of neighbours, worked out on the host. */
#pragma once

#include "learn/sparse.h"

/* Fails unless the graph of these points is in one piece, taking its edges both ways. The message
 * gives the sizes of the pieces, and a number of neighbours that would join them. */
st_status st_check_connected(const st_backend *backend, st_matrix points, st_neighbors graph);

/* The number of least groups of rows whose entries all lie in the group's own columns. For I - W,
 * each gives a vector that the matrix takes to zero. */
st_status st_count_closed_groups(const st_sparse_pair *pair, int *count);

/* New places for the rows of a connected graph that keep neighbours near one another: the order of
 * a breadth-first search from its rim, after Cuthill and McKee. */
st_status st_order_rows(const st_sparse_pair *pair, int64_t *places);
