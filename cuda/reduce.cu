/* Reductions, in passes that each shorten every line. A line is dealt out like cards to several
 * threads, so neighbouring threads read neighbouring values along whichever dimension it runs. */
#include "heap.cuh"
#include "kernels/reduction.h"
#include "kernels/tensor.h"
#include "runtime.cuh"

constexpr int THREADS = 256;
constexpr int VALUES_A_THREAD = 64;
constexpr int LOADS_IN_FLIGHT = 8;
constexpr int SECTOR = 8; /* the floats in the least piece of memory that a card reads */

struct pass {
    st_reduction reduction;
    st_lines lines;
    const double *centres;
    int64_t length, hands; /* items a line, before and after */
    st_partial *partials;  /* outer x hands x inner; nullptr in the last pass */
    double *results;
};

static __device__ __forceinline__ st_partial as_partial(st_reduction reduction, float value,
                                                        int64_t place, double centre) {
    return st_partial_of(reduction, value, place, centre);
}

static __device__ __forceinline__ st_partial as_partial(st_reduction, st_partial partial, int64_t,
                                                        double) {
    return partial;
}

/* Items are values in the first pass, and partial results after it. */
template <typename Item>
static __global__ void shorten(const Item *items, const __grid_constant__ pass job) {
    const int64_t thread = grid_thread(), inner = job.lines.inner, step = job.hands * inner;
    if (thread >= job.lines.outer * step)
        return;
    const int64_t outer = thread / step, hand = thread % step / inner;
    const int64_t line = outer * inner + thread % inner;
    const Item *own = items + outer * job.length * inner + thread % step;
    const int count = (int)st_parts(job.length - hand, job.hands);
    const double centre = job.centres ? job.centres[line] : 0;

    st_partial merged = st_partial_empty(job.reduction);
    for (int first = 0; first < count; first += LOADS_IN_FLIGHT) {
        Item loaded[LOADS_IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            loaded[i] = own[min(first + i, count - 1) * step];
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            const int64_t place = hand + (first + i) * job.hands;
            if (first + i < count)
                merged = st_partial_merge(job.reduction, merged,
                                          as_partial(job.reduction, loaded[i], place, centre));
        }
    }
    if (job.partials)
        job.partials[thread] = merged;
    else
        job.results[line] = st_partial_finish(job.reduction, merged, job.lines.length);
}

/* Unless lines are short, enough threads share each to use every byte that is read. */
static int64_t hands_for(int64_t length, int64_t inner) {
    const int64_t fill_a_sector = length > 2 * SECTOR ? st_parts(SECTOR, inner) : 1;
    return st_max(st_parts(length, VALUES_A_THREAD), fill_a_sector);
}

st_status kernel_reduce(st_reduction reduction, st_lines lines, const double *centres,
                        double *results) {
    ST_ARENA(scratch, &device_heap);
    pass job = {reduction, lines, centres, lines.length, 0, nullptr, results};
    do {
        const st_partial *earlier = job.partials;
        job.hands = hands_for(job.length, lines.inner);
        const int64_t threads = lines.outer * job.hands * lines.inner;
        job.partials = nullptr;
        if (job.hands > 1)
            job.partials = (st_partial *)st_arena_take(&scratch, threads, sizeof(st_partial));
        ST_TRY(scratch.status);
        const int64_t blocks = st_parts(threads, THREADS);
        ST_TRY(earlier ? launch(shorten<st_partial>, blocks, THREADS, 0, earlier, job)
                       : launch(shorten<float>, blocks, THREADS, 0, lines.values, job));
        job.length = job.hands;
    } while (job.partials);
    return ST_OK;
}
