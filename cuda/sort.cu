/* Sorting and selecting, by merging runs in pairs. Keys are distinct, so each finds its own place
 * with a binary search of the other run, and no thread waits for another. A run is cut to the
 * wanted count, so for a few greatest values each pass is half the work of the one before. */
#include <utility>

#include "heap.cuh"
#include "kernels/tensor.h"
#include "runtime.cuh"

constexpr int THREADS = 256;
constexpr int FIRST_WIDTH = WARP;

/* Pads a line's last run. No value has this key, as places have only 24 bits. */
constexpr uint64_t NO_KEY = UINT64_MAX;

/* Sorted runs of keys: line x run x width. */
struct runs {
    uint64_t *keys;
    int64_t lines;
    unsigned count, width;
};

static __host__ __device__ int64_t key_count(const runs &sorted) {
    return sorted.lines * sorted.count * sorted.width;
}

/* Each warp makes one run, in which a key's place is the number of smaller ones. */
static __global__ void start_runs(st_lines lines, bool descending, runs target) {
    __shared__ uint64_t keys[THREADS];
    const int64_t run = grid_thread() / FIRST_WIDTH, line = run / target.count;
    const unsigned lane = threadIdx.x % FIRST_WIDTH;
    const unsigned place = run % target.count * FIRST_WIDTH + lane;
    uint64_t key = NO_KEY;
    if (line < target.lines && place < lines.length) {
        const float *values = lines.values + st_line_start(line, lines.length, lines.inner);
        key = st_sort_key(values[place * lines.inner], place, descending);
    }
    keys[threadIdx.x] = key;
    __syncwarp();
    unsigned rank = 0;
#pragma unroll
    for (int other = 0; other < FIRST_WIDTH; other++)
        rank += keys[threadIdx.x - lane + other] < key;
    if (key == NO_KEY)
        rank = lane;
    if (line < target.lines && rank < target.width)
        target.keys[run * target.width + rank] = key;
}

/* How many keys of a run go before `key`. Among padding, the left run's comes first. */
static __device__ unsigned keys_before(const uint64_t *run, unsigned width, uint64_t key,
                                       bool run_is_left) {
    unsigned low = 0, high = width;
    while (low < high) {
        const unsigned middle = (low + high) / 2;
        if (run_is_left ? run[middle] <= key : run[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* One thread for each key of each pair. A last run with no partner gets one of padding. */
static __global__ void merge_pairs(runs source, runs target) {
    const unsigned threads_a_line = 2 * target.count * source.width;
    const int64_t line = grid_thread() / threads_a_line;
    if (line >= source.lines)
        return;
    const unsigned within_line = grid_thread() - line * threads_a_line;
    const unsigned run = within_line / source.width, partner = run ^ 1;
    const uint64_t *keys = source.keys + line * source.count * source.width;
    const uint64_t key = run < source.count ? keys[within_line] : NO_KEY;
    unsigned rank = within_line % source.width;
    if (partner < source.count)
        rank += keys_before(keys + partner * source.width, source.width, key, partner < run);
    if (rank < target.width)
        target.keys[(line * target.count + run / 2) * target.width + rank] = key;
}

static __global__ void read_out(st_lines lines, runs sorted, float *values, float *places) {
    const int64_t line = grid_thread() / sorted.width, rank = grid_thread() % sorted.width;
    if (line >= sorted.lines)
        return;
    const uint32_t place = (uint32_t)sorted.keys[grid_thread()];
    const int64_t target = st_line_start(line, sorted.width, lines.inner) + rank * lines.inner;
    values[target] =
        lines.values[st_line_start(line, lines.length, lines.inner) + place * lines.inner];
    places[target] = (float)place;
}

/* The shape of the runs after one more pass. */
static runs merged(runs sorted, int64_t count) {
    sorted.count = st_parts(sorted.count, 2);
    sorted.width = st_min(2 * sorted.width, count);
    return sorted;
}

st_status kernel_sort(st_lines lines, int64_t count, bool descending, float *values,
                      float *places) {
    runs sorted = {nullptr, lines.outer * lines.inner};
    sorted.count = st_parts(lines.length, FIRST_WIDTH);
    sorted.width = st_min(FIRST_WIDTH, count);
    int64_t most_keys = key_count(sorted);
    for (runs later = sorted; later.count > 1; later = merged(later, count))
        most_keys = st_max(most_keys, key_count(merged(later, count)));
    ST_ARENA(scratch, &device_heap);
    sorted.keys = (uint64_t *)st_arena_take(&scratch, most_keys, sizeof(uint64_t));
    uint64_t *spare = (uint64_t *)st_arena_take(&scratch, most_keys, sizeof(uint64_t));
    ST_TRY(scratch.status);

    ST_TRY(launch(start_runs, st_parts(sorted.lines * sorted.count * FIRST_WIDTH, THREADS), THREADS,
                  0, lines, descending, sorted));
    while (sorted.count > 1) {
        runs longer = merged(sorted, count);
        std::swap(longer.keys, spare);
        const int64_t threads = sorted.lines * 2 * longer.count * sorted.width;
        ST_TRY(launch(merge_pairs, st_parts(threads, THREADS), THREADS, 0, sorted, longer));
        sorted = longer;
    }
    return launch(read_out, st_parts(key_count(sorted), THREADS), THREADS, 0, lines, sorted, values,
                  places);
}
