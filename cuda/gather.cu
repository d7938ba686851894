/* Picking slices of a tensor by their indices. */
#include "kernels/tensor.h"
#include "runtime.cuh"

constexpr int THREADS = 256;
constexpr int VALUES_A_THREAD = 8;

/* Each slice is dealt out to `hands` threads, which saves most of the divisions. */
static __global__ void gather(st_lines lines, const int64_t *places, int64_t count, int64_t hands,
                              float *__restrict__ values) {
    const int64_t slice = grid_thread() / hands, outer = slice / count;
    if (outer >= lines.outer)
        return;
    const float *__restrict__ source =
        lines.values + (outer * lines.length + places[slice % count]) * lines.inner;
    for (int64_t i = grid_thread() % hands; i < lines.inner; i += hands)
        values[slice * lines.inner + i] = source[i];
}

st_status kernel_gather(st_lines lines, const int64_t *places, int64_t count, float *values) {
    const int64_t hands =
        st_min(lines.inner, st_round_up(st_parts(lines.inner, VALUES_A_THREAD), WARP));
    return launch(gather, st_parts(lines.outer * count * hands, THREADS), THREADS, 0, lines, places,
                  count, hands, values);
}
