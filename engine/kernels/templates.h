/* The arithmetic of S2 that all back ends share.
 *
 * Kernels find the two distances from running sums:
 *
 *     shape = sum f^2 - 2 sum f t + sum t^2        spread = sum w delta^2 - (sum w delta)^2 / sum w
 *
 * Each is a small difference of large terms when the tuning is sharp or the disparities are far
 * apart. Where that leaves the response in doubt, the unit is worked out again from the
 * definition. */
#pragma once

#include "kernels/hmax.h"

constexpr float ST_LEAST_WEIGHT = 1e-12F;
constexpr float ST_SUM_ERROR = 2e-6F; /* a generous bound on the relative error of a running sum */
constexpr float ST_HARMLESS_DOUBT = 3e-4F;  /* in an exponent */
constexpr float ST_SILENT_EXPONENT = 12.0F; /* beyond which any response is as good as 0 */

typedef enum { ST_SHAPE_ONLY, ST_WEIGHTED_DEPTH, ST_PLAIN_DEPTH } st_comparison;

ST_INLINE st_comparison st_comparison_of(const st_map *input, const st_dictionary *dictionary) {
    if (!input->disparity)
        return ST_SHAPE_ONLY;
    return dictionary->weighted ? ST_WEIGHTED_DEPTH : ST_PLAIN_DEPTH;
}

/* Depth can only lower a response. So a place whose shape distance is beyond this cannot tie with
 * `best`, whatever the rounding. */
ST_INLINE float st_most_shape(float best, float sharpness) {
    return (10 * ST_TIE - logf(best)) / sharpness;
}

ST_INLINE float st_exact_response(const st_map *input, const st_patch *patch,
                                  const st_dictionary *dictionary, int index) {
    const int size = dictionary->size;
    const int features = input->shape.features;
    const int lane = index % ST_TEMPLATE_BLOCK;
    const st_template_unit *unit =
        dictionary->units + (int64_t)(index / ST_TEMPLATE_BLOCK) * features * size * size;
    double shape = 0, total = 0, first = 0, second = 0;
    for (int cell = 0; cell < size * size; cell++) {
        for (int feature = 0; feature < features; feature++, unit++) {
            const int64_t place = st_patch_row(input, patch, feature, cell / size) + cell % size;
            const double f = input->activity[place];
            const double t = unit->activity[lane];
            const double weight = dictionary->weighted ? f * t : 1;
            const double delta =
                input->disparity ? (double)input->disparity[place] - unit->disparity[lane] : 0;
            shape += (f - t) * (f - t);
            total += weight;
            first += weight * delta;
            second += weight * delta * delta;
        }
    }
    const double spread = fmax(second - first * first / fmax(total, (double)ST_LEAST_WEIGHT), 0.0);
    const double depth = fmax(dictionary->relative * spread + dictionary->absolute * second, 0.0);
    const double sharpness = dictionary->sharpness[index];
    const float depth_factor = expf((float)(-depth * sharpness));
    return expf((float)(-shape * sharpness)) *
           (dictionary->mismatch + (1 - dictionary->mismatch) * depth_factor);
}
