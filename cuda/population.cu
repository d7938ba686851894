#include "kernels/population.h"

#include "reduce.cuh"

constexpr int THREADS = 128;

/* A warp has one region of one feature of one view. */
static __global__ void sum_regions(const __grid_constant__ st_map input, const st_area *regions,
                                   int count, int64_t warps, float *sums) {
    const int64_t warp = grid_thread() / WARP;
    if (warp >= warps)
        return;
    const int lane = threadIdx.x % WARP, index = (int)(warp % count);
    const int feature = (int)(warp / count % input.shape.features);
    const int view = (int)(warp / count / input.shape.features);
    const st_area region = regions[index];
    const int64_t pitch = input.shape.level[region.level].columns;
    const float *values = st_area_corner(&input, view, feature, region);

    /* Column by column, so that no chain of additions is long enough to lose precision. */
    float total = 0;
    for (int x = lane; x < region.columns; x += WARP) {
        float sum = 0;
#pragma unroll 8
        for (int y = 0; y < region.rows; y++)
            sum += values[y * pitch + x];
        total += sum;
    }
    total = warp_sum(total);
    if (lane == 0)
        sums[((int64_t)view * count + index) * input.all_features + input.first_feature + feature] =
            total;
}

st_status kernel_sum_regions(const st_map *input, const st_area *regions, int count, float *sums) {
    const int64_t warps = (int64_t)st_map_views(input) * input->shape.features * count;
    return launch(sum_regions, st_parts(warps, THREADS / WARP), THREADS, 0, *input, regions, count,
                  warps, sums);
}

/* A block has one region of one view. */
static __global__ void normalize_regions(const st_area *regions, int count, int features,
                                         float *sums) {
    float *shares = sums + (int64_t)blockIdx.x * features;
    double total = 0;
    for (int feature = threadIdx.x; feature < features; feature += THREADS)
        total += shares[feature];
    total = block_sum(total);
    for (int feature = threadIdx.x; feature < features; feature += THREADS)
        shares[feature] = st_share(shares[feature], total, regions[blockIdx.x % count], features);
}

st_status kernel_normalize_regions(const st_area *regions, int count, int views, int features,
                                   float *sums) {
    return launch(normalize_regions, views * count, THREADS, 0, regions, count, features, sums);
}
