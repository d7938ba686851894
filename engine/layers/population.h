/* What ICA needs to know of a Population step in order to do its sums. */
#pragma once

#include "kernels/population.h"
#include "layers/layer.h"

/* Whether a step is a Population one, with few enough regions to be summed tile by tile. */
bool st_population_takes_tiles(const st_step *step);

/* The parts of such a step's regions that lie in a tile. Tiles must come row by row. */
void st_population_pieces(const st_step *step, st_area tile, st_pieces *pieces);
