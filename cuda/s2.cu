/* Template matching, with the five multiply-adds a unit that engine/cpu/s2.c explains. A thread
 * takes a few places and a few templates. All of a warp read the same templates, so those loads
 * are broadcasts. */
#include "kernels/templates.h"
#include "maps.cuh"

constexpr int THREADS = 64;
constexpr int PLACES = 2;
constexpr int TEMPLATES = 8;

struct place_sums {
    float total[TEMPLATES], first[TEMPLATES], second[TEMPLATES];
    float energy;
};

/* A place of the output, and the patch of the input under it. */
struct place {
    int level, cell;
    st_patch patch;
    int64_t corner; /* of the patch's first feature */
    int width, plane_cells;
};

static __device__ place place_at(const st_map &input, const st_map &output, int index) {
    const int view = (int)blockIdx.y;
    const int level = level_of(output.shape, 1, index);
    const st_level &found = output.shape.level[level];
    const st_level &source = input.shape.level[found.source];
    const int cell = index - found.first_cell;
    const st_patch patch = {view, found.source, cell / found.columns, cell % found.columns, 0};
    return {level,          cell,
            patch,          st_patch_row(&input, &patch, 0, 0),
            source.columns, st_level_cells(&source)};
}

static __device__ __forceinline__ void load_templates(const float *source,
                                                      float values[TEMPLATES]) {
#pragma unroll
    for (int i = 0; i < TEMPLATES; i += 4) {
        const float4 four = __ldg((const float4 *)(source + i));
        values[i] = four.x;
        values[i + 1] = four.y;
        values[i + 2] = four.z;
        values[i + 3] = four.w;
    }
}

template <st_comparison COMPARISON>
static __device__ __forceinline__ void add_unit(const st_map &input, const int64_t at[PLACES],
                                                const st_template_unit *unit, int lane,
                                                place_sums sums[PLACES]) {
    float t[TEMPLATES], e[TEMPLATES], te[TEMPLATES];
    load_templates(unit->activity + lane, t);
    load_templates(unit->disparity + lane, e);
    load_templates(unit->product + lane, te);
#pragma unroll
    for (int p = 0; p < PLACES; p++) {
        const float f = __ldg(input.activity + at[p]);
        const float d = COMPARISON == ST_SHAPE_ONLY ? 0 : __ldg(input.disparity + at[p]);
        const float fd = f * d;
        sums[p].energy += f * f;
#pragma unroll
        for (int k = 0; k < TEMPLATES; k++) {
            sums[p].total[k] += f * t[k];
            if (COMPARISON == ST_WEIGHTED_DEPTH) {
                const float f_delta = fmaf(-f, e[k], fd);
                sums[p].first[k] += f_delta * t[k];
                sums[p].second[k] += f_delta * fmaf(d, t[k], -te[k]);
            } else if (COMPARISON == ST_PLAIN_DEPTH) {
                sums[p].first[k] += d - e[k];
                sums[p].second[k] += (d - e[k]) * (d - e[k]);
            }
        }
    }
}

static __device__ bool is_in_doubt(float exponent, float doubt) {
    return doubt > ST_HARMLESS_DOUBT && exponent < doubt + ST_SILENT_EXPONENT;
}

/* Tells whether the response is in doubt. */
template <st_comparison COMPARISON>
static __device__ __forceinline__ bool respond(const st_dictionary &dictionary, int index,
                                               float units, const place_sums &sums, int k,
                                               float *response) {
    const float sharpness = __ldg(dictionary.sharpness + index);
    const float squares = sums.energy + __ldg(dictionary.energy + index);
    const float shape = fmaxf(squares - 2 * sums.total[k], 0) * sharpness;
    const bool doubts_shape = is_in_doubt(shape, squares * sharpness * ST_SUM_ERROR);
    *response = __expf(-shape);
    if (COMPARISON == ST_SHAPE_ONLY)
        return doubts_shape;

    const float weight = COMPARISON == ST_PLAIN_DEPTH ? units : sums.total[k];
    const float mean = __fdividef(sums.first[k], fmaxf(weight, ST_LEAST_WEIGHT));
    const float spread = fmaxf(sums.second[k] - mean * sums.first[k], 0);
    const float depth =
        (dictionary.relative * spread + dictionary.absolute * sums.second[k]) * sharpness;
    *response *= dictionary.mismatch + (1 - dictionary.mismatch) * __expf(-fmaxf(depth, 0));
    return doubts_shape || is_in_doubt(shape + depth, dictionary.relative * ST_SUM_ERROR *
                                                          sums.second[k] * sharpness);
}

template <st_comparison COMPARISON>
static __global__ void __launch_bounds__(THREADS)
    match_templates(const __grid_constant__ st_map input,
                    const __grid_constant__ st_dictionary dictionary,
                    const __grid_constant__ st_map output) {
    const int groups = (output.shape.features + TEMPLATES - 1) / TEMPLATES;
    const int first_feature = (int)(blockIdx.x % groups) * TEMPLATES;
    const int first_template = output.first_feature + first_feature;
    const int first_place = (int)(blockIdx.x / groups) * THREADS * PLACES + (int)threadIdx.x;
    const int size = dictionary.size;
    const int features = input.shape.features;
    const int64_t units = (int64_t)features * size * size;

    place places[PLACES];
#pragma unroll
    for (int p = 0; p < PLACES; p++)
        places[p] = place_at(input, output, min(first_place + p * THREADS, output.shape.cells - 1));

    place_sums sums[PLACES] = {};
    const st_template_unit *unit = dictionary.units + first_template / ST_TEMPLATE_BLOCK * units;
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++) {
            int64_t at[PLACES];
#pragma unroll
            for (int p = 0; p < PLACES; p++)
                at[p] = places[p].corner + (row * places[p].width + column);
#pragma unroll 2
            for (int feature = 0; feature < features; feature++, unit++) {
                add_unit<COMPARISON>(input, at, unit, first_template % ST_TEMPLATE_BLOCK, sums);
#pragma unroll
                for (int p = 0; p < PLACES; p++)
                    at[p] += places[p].plane_cells;
            }
        }
    }

    const int count = min((int)TEMPLATES, output.shape.features - first_feature);
    const auto target_of = [&](const place &own, int k) {
        return output.activity + own.cell +
               st_map_plane(&output, own.patch.view, own.level, first_feature + k);
    };
    unsigned doubtful = 0; /* a bit for each place and template */
#pragma unroll
    for (int p = 0; p < PLACES; p++) {
#pragma unroll
        for (int k = 0; k < TEMPLATES; k++) {
            if (k < count && first_place + p * THREADS < output.shape.cells)
                doubtful |= respond<COMPARISON>(dictionary, first_template + k, (float)units,
                                                sums[p], k, target_of(places[p], k))
                            << (p * TEMPLATES + k);
        }
    }
    for (; doubtful; doubtful &= doubtful - 1) {
        const int bit = __ffs((int)doubtful) - 1;
        const place own = place_at(input, output, first_place + bit / TEMPLATES * THREADS);
        *target_of(own, bit % TEMPLATES) =
            st_exact_response(&input, &own.patch, &dictionary, first_template + bit % TEMPLATES);
    }
}

st_status kernel_templates(const st_map *input, const st_dictionary *dictionary, st_needs,
                           const st_map *output) {
    const st_comparison comparison = st_comparison_of(input, dictionary);
    auto kernel = match_templates<ST_SHAPE_ONLY>;
    if (comparison == ST_WEIGHTED_DEPTH)
        kernel = match_templates<ST_WEIGHTED_DEPTH>;
    else if (comparison == ST_PLAIN_DEPTH)
        kernel = match_templates<ST_PLAIN_DEPTH>;
    const int64_t blocks = st_parts(output->shape.cells, THREADS * PLACES) *
                           st_parts(output->shape.features, TEMPLATES);
    return launch(kernel, dim3((unsigned)blocks, st_map_views(output)), THREADS, 0, *input,
                  *dictionary, *output);
}
