/* Picking slices of a tensor by their indices. */
#include "core/parallel.h"
#include "kernels/tensor.h"

constexpr int VALUES_A_TASK = 1 << 15;

typedef struct {
    st_lines lines;
    const int64_t *places;
    int64_t count, slices_a_task;
    float *values;
} gather_job;

static st_status gather_slices(const void *context, int64_t task, void *) {
    const gather_job job = *(const gather_job *)context;
    const int64_t inner = job.lines.inner, first = task * job.slices_a_task;
    const int64_t end = st_min(first + job.slices_a_task, job.lines.outer * job.count);
    const float *source = job.lines.values + first / job.count * job.lines.length * inner;
    for (int64_t slice = first, i = first % job.count; slice < end; slice++) {
        if (inner == 1)
            job.values[slice] = source[job.places[i]];
        else
            memcpy(job.values + slice * inner, source + job.places[i] * inner,
                   inner * sizeof *source);
        if (++i == job.count) {
            i = 0;
            source += job.lines.length * inner;
        }
    }
    return ST_OK;
}

st_status kernel_gather(st_lines lines, const int64_t *places, int64_t count, float *values) {
    gather_job job = {lines, places, count, st_parts(VALUES_A_TASK, lines.inner), nullptr};
    job.values = values;
    return st_parallel_for(st_parts(lines.outer * count, job.slices_a_task), 0, gather_slices,
                           &job);
}
