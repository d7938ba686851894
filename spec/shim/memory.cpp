/* Device memory: pages that only the device's own work may touch, between guards that none may. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "core/integer.h"
#include "core/memory.h"
#include "shim.h"

constexpr int GUARD_BYTES = 1 << 20;

/* It ends at a guard. The engine may read its first and last ST_MARGIN bytes, but not write them.
 */
struct allocation {
    char *pages;
    size_t page_bytes, bytes;
    bool is_open;

    char *end() const {
        return pages + page_bytes;
    }

    char *start() const {
        return end() - st_round_up(bytes, ST_MARGIN);
    }
};

/* By the end of the guard that follows. Never destroyed, as memory may be freed during exit. */
static auto &allocations = *new std::map<const void *, allocation>;
static auto &opened = *new std::vector<allocation *>;
static size_t used_bytes;

void shim::poison(void *start, size_t bytes) {
    std::fill_n((uint64_t *)start, bytes / sizeof POISON, POISON);
}

static bool is_poison(const char *start, size_t bytes) {
    const auto *words = (const uint64_t *)start;
    return std::ranges::all_of(std::span(words, bytes / sizeof *words),
                               [](uint64_t word) { return word == shim::POISON; });
}

char *shim::reserve(size_t bytes) {
    void *start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? nullptr : (char *)start;
}

static allocation *allocation_around(const void *address) {
    const auto found = allocations.upper_bound(address);
    if (found == allocations.end() || address < found->second.pages - GUARD_BYTES)
        return nullptr;
    return &found->second;
}

bool shim::is_on_device(const void *address) {
    return allocation_around(address) != nullptr;
}

bool shim::open_memory(const void *start, size_t bytes) {
    allocation *found = allocation_around(start);
    if (!found || start < found->pages || (const char *)start + bytes > found->end())
        return false;
    if (!found->is_open) {
        mprotect(found->pages, found->page_bytes, PROT_READ | PROT_WRITE);
        found->is_open = true;
        opened.push_back(found);
    }
    return true;
}

bool shim::close_memory() {
    bool intact = true;
    for (allocation *open : opened) {
        intact = intact && is_poison(open->pages, open->start() + ST_MARGIN - open->pages) &&
                 is_poison(open->end() - ST_MARGIN, ST_MARGIN);
        mprotect(open->pages, open->page_bytes, PROT_NONE);
        open->is_open = false;
    }
    opened.clear();
    return intact;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    const std::lock_guard<std::mutex> locked(shim::device_lock);
    *all_bytes = shim::settings().memory_bytes;
    *free_bytes = *all_bytes - used_bytes;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes) {
    const std::lock_guard<std::mutex> locked(shim::device_lock);
    if (bytes > shim::settings().memory_bytes - used_bytes)
        return cudaErrorMemoryAllocation;
    const size_t page_bytes = st_round_up(bytes, getpagesize());
    char *guard = shim::reserve(GUARD_BYTES + page_bytes + GUARD_BYTES);
    if (!guard)
        return cudaErrorMemoryAllocation;
    const allocation made = {guard + GUARD_BYTES, page_bytes, bytes, false};
    mprotect(made.pages, page_bytes, PROT_READ | PROT_WRITE);
    shim::poison(made.pages, page_bytes);
    mprotect(made.pages, page_bytes, PROT_NONE);
    allocations[made.end() + GUARD_BYTES] = made;
    used_bytes += bytes;
    *data = made.start();
    return cudaSuccess;
}

cudaError_t cudaFree(void *data) {
    const std::lock_guard<std::mutex> locked(shim::device_lock);
    const allocation *found = allocation_around(data);
    if (!found || data != found->start())
        return cudaErrorInvalidValue;
    used_bytes -= found->bytes;
    munmap(found->pages - GUARD_BYTES, GUARD_BYTES + found->page_bytes + GUARD_BYTES);
    allocations.erase(found->end() + GUARD_BYTES);
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **data, size_t bytes) {
    *data = malloc(bytes);
    return *data ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *data) {
    free(data);
    return cudaSuccess;
}

static void open_for_copy(const void *start, size_t bytes, bool on_device) {
    if (on_device && bytes > 0 && !shim::open_memory(start, bytes))
        shim::fail("a copy is out of range of the device's memory");
    if (!on_device && shim::is_on_device(start))
        shim::fail("a copy takes the device's memory for the host's");
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
    return shim::enqueue([=] {
        open_for_copy(source, bytes, kind != cudaMemcpyHostToDevice);
        open_for_copy(target, bytes, kind != cudaMemcpyDeviceToHost);
        memcpy(target, source, bytes);
    });
}

cudaError_t cudaMemsetAsync(void *target, int byte, size_t bytes, cudaStream_t /*stream*/) {
    return shim::enqueue([=] {
        open_for_copy(target, bytes, true);
        memset(target, byte, bytes);
    });
}
