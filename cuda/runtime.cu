#include "runtime.cuh"

#include <map>
#include <mutex>

card_limits card;

st_status check(cudaError_t error) {
    if (error == cudaSuccess)
        return ST_OK;
    /* The runtime would repeat the error to the next caller, cuBLAS included. */
    (void)cudaGetLastError();
    if (error == cudaErrorMemoryAllocation)
        return ST_FAIL(ST_NO_MEMORY, "out of GPU memory");
    return ST_FAIL(ST_NO_DEVICE, "the GPU failed: %s", cudaGetErrorString(error));
}

/* Straight to the card's limit, so that no thread lowers it under another's launch. */
static st_status raise_limit(const void *kernel, size_t *limit) {
    cudaFuncAttributes attributes;
    ST_TRY(check(cudaFuncGetAttributes(&attributes, kernel)));
    const size_t room = card.shared_bytes - attributes.sharedSizeBytes;
    ST_TRY(check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)room)));
    *limit = room;
    return ST_OK;
}

st_status allow_shared_memory(const void *kernel, size_t dynamic_bytes) {
    static std::mutex lock;
    static std::map<const void *, size_t> limits;
    const std::lock_guard<std::mutex> locked(lock);
    size_t *limit = &limits[kernel];
    if (*limit == 0)
        ST_TRY(raise_limit(kernel, limit));
    if (dynamic_bytes > *limit)
        return ST_FAIL(ST_INVALID,
                       "this needs %zu KB of shared memory a block, and the GPU has %zu KB; use "
                       "smaller sizes or the CPU",
                       (dynamic_bytes + 1023) / 1024, *limit / 1024);
    return ST_OK;
}
