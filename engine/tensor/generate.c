/* Ranges and random tensors. They are made on the host, so they are the same for every device. */
#include "core/parallel.h"
#include "core/random.h"
#include "core/tensor.h"

/* Each run of this many values has a random sequence of its own. */
constexpr int RUN = 4096;

typedef struct {
    st_distribution distribution;
    uint64_t seed, stream;
    float *values;
    int64_t count;
} random_job;

st_status st_tensor_range(double first, double step, int64_t count, st_tensor **result) {
    st_tensor *range;
    ST_TRY(st_tensor_new(ST_CPU, 1, &count, &range));
    for (int64_t i = 0; i < count; i++)
        range->data[i] = (float)(first + (double)i * step);
    *result = range;
    return ST_OK;
}

/* In [0, 1) as a float too: rounding a double could give 1. */
static float unit_float(uint64_t bits) {
    return (float)(bits & 0xffffff) * 0x1p-24F;
}

static st_status draw_run(const void *context, int64_t run, void *) {
    const random_job *job = context;
    st_random random = st_random_start(job->seed, job->stream, (uint64_t)run, 0);
    const int64_t end = st_min((run + 1) * RUN, job->count);
    for (int64_t i = run * RUN; i < end; i += 2) {
        const uint64_t bits = st_random_bits(&random);
        float pair[2] = {unit_float(bits), unit_float(bits >> 40)};
        if (job->distribution == ST_NORMAL) {
            /* Box and Muller's transform, with 40 bits for the radius so that the tails are long.
             */
            const float radius = sqrtf(-2 * logf((float)((int64_t)(bits >> 24) + 1) * 0x1p-40F));
            const float angle = 2 * (float)M_PI * pair[0];
            pair[0] = radius * cosf(angle);
            pair[1] = radius * sinf(angle);
        }
        job->values[i] = pair[0];
        if (i + 1 < end)
            job->values[i + 1] = pair[1];
    }
    return ST_OK;
}

st_status st_tensor_random(st_distribution distribution, uint64_t seed, uint64_t stream, int dims,
                           const int64_t *shape, st_tensor **result) {
    ST_TENSOR(drawn);
    ST_TRY(st_tensor_new(ST_CPU, dims, shape, &drawn));
    const random_job job = {distribution, seed, stream, drawn->data, st_tensor_count(drawn)};
    ST_TRY(st_parallel_for(st_parts(job.count, RUN), 0, draw_run, &job));
    *result = st_tensor_move(&drawn);
    return ST_OK;
}
