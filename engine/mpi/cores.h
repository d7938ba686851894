/* The cores of a node, and how its ranks share them. */
#pragma once

/* Undoes a binding that mpirun made unasked. Call it before any thread starts. */
void leave_default_binding(void);

/* How many cores this rank may run on, and its share of them among the ranks that may too. All
 * ranks call it. */
void count_cores(int *usable, int *share);
