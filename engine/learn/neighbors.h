/* Which rows are nearest to one another, and which are equal, on any device. */
#pragma once

#include "core/tensor.h"
#include "kernels/manifold.h"

/* The exact `count` nearest points of each query, in an arena of the device's. With `are_points`,
 * query i is point i and does not find itself. There must be enough points. */
st_status st_find_neighbors(const st_backend *backend, st_matrix queries, st_matrix points,
                            bool are_points, int count, st_arena *arena, st_neighbors *found);

/* The same for the points among themselves, in an arena of the host's. */
st_status st_find_neighbor_graph(const st_backend *backend, st_matrix points, int count,
                                 st_arena *host, st_neighbors *graph);

/* Numbers the distinct rows in the order in which they first come, telling them apart by 64-bit
 * fingerprints. numbers[i] is row i's number and firsts[j] the first row with number j. Both are on
 * the host, with room for all rows. */
st_status st_number_rows(const st_backend *backend, st_matrix rows, int64_t *numbers,
                         int64_t *firsts, int64_t *distinct_count);
