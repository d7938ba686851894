/* The passes between Contrast's blurs. */
#include "kernels/population.h"

#include "runtime.cuh"

constexpr int THREADS = 256;

static __global__ void take_details(const float *values, const float *means, int64_t count,
                                    float *details, float *squares) {
    const int64_t i = grid_thread();
    if (i >= count)
        return;
    const float detail = values[i] - means[i];
    details[i] = detail;
    squares[i] = detail * detail;
}

st_status kernel_take_details(const float *values, const float *means, int64_t count,
                              float *details, float *squares) {
    return launch(take_details, st_parts(count, THREADS), THREADS, 0, values, means, count, details,
                  squares);
}

static __global__ void divide_details(const float *variances, int64_t count, float least,
                                      float *details) {
    const int64_t i = grid_thread();
    if (i < count)
        details[i] /= least + sqrtf(variances[i]);
}

st_status kernel_divide_details(const float *variances, int64_t count, float least,
                                float *details) {
    return launch(divide_details, st_parts(count, THREADS), THREADS, 0, variances, count, least,
                  details);
}
