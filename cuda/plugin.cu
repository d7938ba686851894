/* Opens the first card that CUDA_VISIBLE_DEVICES leaves, or says why it cannot be used. */
#include "kernels/plugin.h"

#include <stdio.h>

#include "heap.cuh"
#include "runtime.cuh"

constexpr int OLDEST_CAPABILITY = 75;
constexpr int FULL_BATCH_BYTES = 256 << 20; /* keeps every multiprocessor of a large card busy */

static char description[320];

st_hardware plugin_hardware = {.device = ST_CUDA, .description = description, .heap = &device_heap};

/* The runtime gives one error for a missing and for an old driver; the version tells them apart. */
static st_status check_driver() {
    int driver = 0;
    ST_TRY(check(cudaDriverGetVersion(&driver)));
    if (driver == 0)
        return ST_FAIL(ST_NO_DEVICE, "no NVIDIA driver was found (libcuda.so.1); install one, or "
                                     "use the device 'cpu'");
    if (driver / 1000 < CUDART_VERSION / 1000)
        return ST_FAIL(ST_NO_DEVICE,
                       "the NVIDIA driver is too old: it runs CUDA %d.%d, and Striate was built "
                       "with CUDA %d; update the driver, or build with an older toolkit",
                       driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return ST_OK;
}

static st_status find_card(cudaDeviceProp *properties) {
    int cards = 0;
    const cudaError_t error = cudaGetDeviceCount(&cards);
    if (error == cudaErrorNoDevice)
        return ST_FAIL(ST_NO_DEVICE, "the NVIDIA driver finds no GPU; see what nvidia-smi lists "
                                     "and CUDA_VISIBLE_DEVICES allows, or use the device 'cpu'");
    ST_TRY(check(error));
    ST_TRY(check(cudaGetDeviceProperties(properties, 0)));
    if (properties->major * 10 + properties->minor < OLDEST_CAPABILITY)
        return ST_FAIL(ST_NO_DEVICE,
                       "the GPU (%s) is too old: it has compute capability %d.%d, and Striate "
                       "needs %d.%d or higher; use the device 'cpu'",
                       properties->name, properties->major, properties->minor,
                       OLDEST_CAPABILITY / 10, OLDEST_CAPABILITY % 10);
    return ST_OK;
}

st_status plugin_open(void) {
    cudaDeviceProp properties;
    size_t free_bytes, all_bytes;
    ST_TRY(check_driver());
    ST_TRY(find_card(&properties));
    ST_TRY(check(cudaMemGetInfo(&free_bytes, &all_bytes)));

    card.multiprocessors = properties.multiProcessorCount;
    card.shared_bytes = properties.sharedMemPerBlockOptin;
    snprintf(description, sizeof description, "%s (sm_%d%d, %.0f GB)", properties.name,
             properties.major, properties.minor, (double)all_bytes / (1 << 30));

    /* Each thread holds a batch and a slab, and half of a small card is left for all else. */
    plugin_hardware.batch_bytes = st_min(FULL_BATCH_BYTES, free_bytes / 4 / st_threads());
    plugin_hardware.slab_bytes = plugin_hardware.batch_bytes;
    /* cudaFree stops every stream, so the cache has room for all the threads' batches. */
    device_heap.cache_limit = free_bytes / 2;
    return ST_OK;
}
