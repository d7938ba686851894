/* Matching of sparse templates, with a block for each template and view. Its threads read the same
 * afferents at neighbouring places, so those loads are broadcasts and the input's are coalesced. */
#include "kernels/templates.h"
#include "maps.cuh"

constexpr int WHOLE_MAP_THREADS = 256;

/* The units of one patch that a template looks at. */
struct sparse_patch {
    const st_afferent *afferents, *end;
    int64_t corner;
    int pitch, plane_cells;

    __device__ int64_t at(const st_afferent &unit) const {
        return corner + (int64_t)unit.feature * plane_cells + (unit.row * pitch + unit.column);
    }
};

struct moments {
    float total, first, second; /* the sums of w, w x and w x^2 */
};

/* Of x = delta - centre. */
static __device__ moments sum_moments(const st_map &input, const sparse_patch &patch, bool weighted,
                                      float centre) {
    moments sums = {};
    for (const st_afferent *unit = patch.afferents; unit < patch.end; unit++) {
        const int64_t at = patch.at(*unit);
        const float weight = weighted ? __ldg(input.activity + at) * unit->activity : 1;
        const float x = __ldg(input.disparity + at) - unit->disparity - centre;
        sums.total += weight;
        sums.first += weight * x;
        sums.second += weight * x * x;
    }
    return sums;
}

static __device__ float respond(const st_map &input, const st_dictionary &dictionary,
                                const sparse_patch &patch, float sharpness) {
    float shape = 0;
#pragma unroll 4
    for (const st_afferent *unit = patch.afferents; unit < patch.end; unit++) {
        const float difference = __ldg(input.activity + patch.at(*unit)) - unit->activity;
        shape += difference * difference;
    }
    const float response = __expf(-shape * sharpness);
    if (!input.disparity)
        return response;

    const moments plain = sum_moments(input, patch, dictionary.weighted, 0);
    const float mean = plain.first / fmaxf(plain.total, ST_LEAST_WEIGHT);
    const float spread = sum_moments(input, patch, dictionary.weighted, mean).second;
    const float depth = dictionary.relative * spread + dictionary.absolute * plain.second;
    const float factor = __expf(-fmaxf(depth * sharpness, 0));
    return response * (dictionary.mismatch + (1 - dictionary.mismatch) * factor);
}

static __global__ void __launch_bounds__(WHOLE_MAP_THREADS, 2)
    match_sparse(const __grid_constant__ st_map input,
                 const __grid_constant__ st_dictionary dictionary, const st_region *regions,
                 const __grid_constant__ st_map output) {
    const int view = (int)blockIdx.y, feature = (int)blockIdx.x;
    const int index = output.first_feature + feature;
    for (int k = 0; k < output.shape.levels; k++) {
        const st_level &level = output.shape.level[k];
        const st_level &source = input.shape.level[level.source];
        const st_region region = st_region_of(regions, &output, feature, k);
        float *plane = output.activity + st_map_plane(&output, view, k, feature);
        const int places = region.rows.count * region.columns.count;
        for (int place = (int)threadIdx.x; place < places; place += (int)blockDim.x) {
            const st_patch where = {view, level.source,
                                    region.rows.first + place / region.columns.count,
                                    region.columns.first + place % region.columns.count, 0};
            const sparse_patch patch = {dictionary.afferents + dictionary.first_afferent[index],
                                        dictionary.afferents + dictionary.first_afferent[index + 1],
                                        st_patch_row(&input, &where, 0, 0), source.columns,
                                        st_level_cells(&source)};
            plane[where.row * level.columns + where.column] =
                respond(input, dictionary, patch, dictionary.sharpness[index]);
        }
    }
}

st_status kernel_sparse_templates(const st_map *input, const st_dictionary *dictionary,
                                  st_needs needs, const st_map *output) {
    const dim3 grid(output->shape.features, st_map_views(output));
    const int threads = needs.regions ? (int)WARP : (int)WHOLE_MAP_THREADS;
    return launch(match_sparse, grid, threads, 0, *input, *dictionary, needs.regions, *output);
}
