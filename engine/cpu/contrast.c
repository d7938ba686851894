/* The passes between Contrast's blurs. They are bound by memory, and left to the compiler. */
#include "kernels/population.h"

#include <math.h>

st_status kernel_take_details(const float *values, const float *means, int64_t count,
                              float *details, float *squares) {
    for (int64_t i = 0; i < count; i++) {
        const float detail = values[i] - means[i];
        details[i] = detail;
        squares[i] = detail * detail;
    }
    return ST_OK;
}

st_status kernel_divide_details(const float *variances, int64_t count, float least,
                                float *details) {
    for (int64_t i = 0; i < count; i++)
        details[i] /= least + sqrtf(variances[i]);
    return ST_OK;
}
