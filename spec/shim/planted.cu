/* Small kernels, each with a switch that plants a bug, to show what the shim catches. */
#include "heap.cuh"
#include "reduce.cuh"

constexpr int THREADS = 128;

/* Sound, each of these reverses THREADS values. */
using reversal = void(const float *input, float *output, bool planted);

static __device__ unsigned mirror() {
    return THREADS - 1 - threadIdx.x;
}

static __device__ void reverse_through(float *tile, const float *input, float *output, bool wait) {
    tile[threadIdx.x] = input[threadIdx.x];
    if (wait)
        __syncthreads();
    output[threadIdx.x] = tile[mirror()];
}

static __global__ void missing_barrier(const float *input, float *output, bool planted) {
    __shared__ float tile[THREADS];
    reverse_through(tile, input, output, !planted);
}

static __global__ void missing_barrier_before_reuse(const float *input, float *output,
                                                    bool planted) {
    float *tile = dynamic_shared<float>();
    reverse_through(tile, input, output, true);
    if (!planted)
        __syncthreads();
    tile[threadIdx.x] = 0;
}

static __global__ void divergent_barrier(const float *input, float *output, bool planted) {
    if (!planted || threadIdx.x % 2 == 0)
        __syncwarp();
    reverse_through(dynamic_shared<float>(), input, output, true);
}

static __global__ void far_read(const float *input, float *output, bool planted) {
    output[threadIdx.x] = input[mirror() + (planted ? THREADS : 0)];
}

static __global__ void write_after(const float *input, float *output, bool planted) {
    output[threadIdx.x + planted] = input[mirror()];
}

static __global__ void write_before(const float *input, float *output, bool planted) {
    output[(int)threadIdx.x - planted] = input[mirror()];
}

static __global__ void static_shared_index(const float *input, float *output, bool planted) {
    __shared__ float tile[THREADS];
    tile[threadIdx.x] = input[threadIdx.x];
    __syncthreads();
    output[threadIdx.x] = tile[mirror() + planted];
}

static __global__ void dynamic_shared_index(const float *input, float *output, bool planted) {
    reverse_through(dynamic_shared<float>() + planted, input, output, true);
}

static __global__ void misaligned_vector(const float *input, float *output, bool planted) {
    const float2 pair = ((const float2 *)(input + planted))[mirror() / 2];
    output[threadIdx.x] = mirror() % 2 == 0 ? pair.x : pair.y;
}

/* Gives each thread what eight collective operations make of the input. */
static __global__ void collectives(const float *input, float *output) {
    const float value = input[threadIdx.x];
    float *own = output + (size_t)threadIdx.x * 8;
    own[0] = block_sum(value);
    own[1] = block_max(value);
    own[2] = warp_sum(value, 8);
    own[3] = __shfl_sync(ALL_LANES, value, 3);
    own[4] = __shfl_up_sync(ALL_LANES, value, 1);
    own[5] = __shfl_down_sync(ALL_LANES, value, 1, 16);
    own[6] = (float)__syncthreads_count(value > 100);
    own[7] = -1;
    if (threadIdx.x % WARP >= 20)
        return;
    own[7] = (float)__ballot_sync(ALL_LANES, (int)value % 2);
}

static const struct {
    const char *name;
    reversal *kernel;
} reversals[] = {
    {"missing_barrier", missing_barrier},
    {"missing_barrier_before_reuse", missing_barrier_before_reuse},
    {"divergent_barrier", divergent_barrier},
    {"far_read", far_read},
    {"write_after", write_after},
    {"write_before", write_before},
    {"static_shared_index", static_shared_index},
    {"dynamic_shared_index", dynamic_shared_index},
    {"misaligned_vector", misaligned_vector},
};

static st_status run_case(const char *name, bool planted, const float *host_input,
                          const float *input, float *output) {
    const auto is = [=](const char *other) { return strcmp(name, other) == 0; };
    for (const auto &[known, kernel] : reversals)
        if (is(known))
            return launch(kernel, 1, THREADS, THREADS * sizeof(float), input, output, planted);
    if (is("collectives"))
        return launch(collectives, 1, THREADS, 0, input, output);
    if (is("host_pointer"))
        return launch(far_read, 1, THREADS, 0, planted ? host_input : input, output, false);
    if (is("large_grid"))
        return launch(far_read, dim3(1, planted ? 65536 : 1), THREADS, 0, input, output, false);
    if (is("large_shared"))
        return launch(far_read, 1, THREADS, card.shared_bytes + planted, input, output, false);
    if (is("host_access"))
        return launch(far_read, 1, THREADS, 0, input, output, planted && input[0] < 0);
    return ST_FAIL(ST_INVALID, "there is no case '%s'", name);
}

/* Runs a case on THREADS values of the host's, and fills `count` others. */
extern "C" st_status run_planted(const char *name, bool planted, const float *host_input,
                                 float *host_output, int count) {
    ST_TRY(st_device_open(ST_CUDA));
    ST_ARENA(arena, &device_heap);
    const auto *input = (float *)st_arena_upload(&arena, host_input, THREADS, sizeof(float));
    auto *output = (float *)st_arena_take(&arena, count, sizeof(float));
    ST_TRY(arena.status);
    ST_TRY(run_case(name, planted, host_input, input, output));
    return device_heap.download(host_output, output, count * sizeof(float));
}
