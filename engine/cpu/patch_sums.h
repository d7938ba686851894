/* From the sums over a patch to S2's response; kernels/templates.h has the formulas. */
#pragma once

#include "cpu/simd.h"
#include "kernels/templates.h"

/* The sum of f^2 over each patch of some rows. It sums over features and rows first, in `columns`,
 * and then along the row. */
static inline void sum_energy(const st_map *input, const st_patch *corner, int rows, int size,
                              float *energy, float *columns) {
    const int width = input->shape.level[corner->level].columns;
    const int places = width - size + 1;
    for (int row = 0; row < rows; row++, energy += places) {
        for (int x = 0; x < width; x += LANES) {
            vec sum = {};
            for (int feature = 0; feature < input->shape.features; feature++) {
                const float *source = input->activity + st_patch_row(input, corner, feature, row);
                for (int64_t i = 0; i < size; i++)
                    sum += vec_load(source + i * width + x) * vec_load(source + i * width + x);
            }
            vec_store(columns + x, sum);
        }
        for (int x = 0; x < places; x += LANES) {
            vec sum = {};
            for (int i = 0; i < size; i++)
                sum += vec_load(columns + x + i);
            vec_store_upto(energy + x, sum, places - x);
        }
    }
}

typedef struct {
    vec total, first, second; /* of w, w delta and w delta^2 */
} patch_sums;

/* `squares` is the sum of f^2 and t^2. Gives the lanes whose response is in doubt. */
ALWAYS_INLINE unsigned respond(st_comparison comparison, const st_dictionary *dictionary,
                               vec sharpness, vec squares, float units, patch_sums sums,
                               vec *response) {
    const vec zero = {};
    const vec shape = vec_max(squares - 2 * sums.total, zero) * sharpness;
    const vec shape_doubt = squares * sharpness * ST_SUM_ERROR;
    mask doubtful = vec_less(vec_splat(ST_HARMLESS_DOUBT), shape_doubt) &
                    vec_less(shape, shape_doubt + ST_SILENT_EXPONENT);
    *response = vec_exp(-shape);
    if (comparison == ST_SHAPE_ONLY)
        return mask_bits(doubtful);

    const vec weight = comparison == ST_PLAIN_DEPTH ? vec_splat(units) : sums.total;
    const vec mean = sums.first * vec_reciprocal(vec_max(weight, vec_splat(ST_LEAST_WEIGHT)));
    const vec spread = vec_max(sums.second - mean * sums.first, zero);
    const vec depth =
        (dictionary->relative * spread + dictionary->absolute * sums.second) * sharpness;
    const vec depth_doubt = dictionary->relative * ST_SUM_ERROR * sums.second * sharpness;
    doubtful |= vec_less(vec_splat(ST_HARMLESS_DOUBT), depth_doubt) &
                vec_less(shape + depth, depth_doubt + ST_SILENT_EXPONENT);
    *response *= dictionary->mismatch + (1 - dictionary->mismatch) * vec_exp(-vec_max(depth, zero));
    return mask_bits(doubtful);
}
