#include "kernels/population.h"

#include "core/parallel.h"
#include "cpu/area.h"

typedef struct {
    const st_map *input;
    const st_area *regions;
    int count;
    float *sums;
} region_job;

static st_status sum_feature(const void *job, int64_t index, void *) {
    const region_job *work = job;
    const st_map *input = work->input;
    const int view = (int)(index / input->shape.features);
    const int feature = (int)(index % input->shape.features);
    float *sums = work->sums + (int64_t)view * work->count * input->all_features +
                  input->first_feature + feature;
    for (int64_t i = 0; i < work->count; i++) {
        const st_area region = work->regions[i];
        sums[i * input->all_features] =
            sum_area(st_area_corner(input, view, feature, region),
                     input->shape.level[region.level].columns, region.rows, region.columns);
    }
    return ST_OK;
}

st_status kernel_sum_regions(const st_map *input, const st_area *regions, int count, float *sums) {
    const region_job job = {input, regions, count, sums};
    return st_parallel_for((int64_t)st_map_views(input) * input->shape.features, 0, sum_feature,
                           &job);
}

st_status kernel_normalize_regions(const st_area *regions, int count, int views, int features,
                                   float *sums) {
    for (int64_t i = 0; i < (int64_t)views * count; i++) {
        float *shares = sums + i * features;
        double total = 0;
        for (int feature = 0; feature < features; feature++)
            total += shares[feature];
        for (int feature = 0; feature < features; feature++)
            shares[feature] = st_share(shares[feature], total, regions[i % count], features);
    }
    return ST_OK;
}
