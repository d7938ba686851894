#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "core/memory.h"

constexpr int HUGE_PAGE = 2 << 20;
constexpr int LEAST_WEIGHED = 256 << 20;

double st_host_bytes(void) {
    struct sysinfo machine = {};
    (void)sysinfo(&machine);
    return ((double)machine.totalram + (double)machine.totalswap) * machine.mem_unit;
}

/* Linux grants more than it has, and kills the process that then uses it. */
static bool is_beyond_machine(size_t bytes) {
    return bytes >= LEAST_WEIGHED && (double)(bytes + mallinfo2().hblkhd) > st_host_bytes();
}

static void *allocate(size_t bytes) {
    if (is_beyond_machine(bytes))
        return nullptr;
    const bool large = bytes >= HUGE_PAGE;
    void *data = nullptr;
    if (posix_memalign(&data, large ? HUGE_PAGE : ST_MARGIN, bytes) != 0)
        return nullptr;
    /* Faulting in small pages costs more than most kernels that fill them. */
    if (large)
        (void)madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

static st_status copy(void *target, const void *source, size_t bytes) {
    if (bytes > 0)
        memcpy(target, source, bytes);
    return ST_OK;
}

static st_status synchronize(void) {
    return ST_OK;
}

const st_heap st_host_heap = {
    .name = "host",
    .cache_limit = 192 << 20,
    .allocate = allocate,
    .release = free,
    .upload = copy,
    .download = copy,
    .copy = copy,
    .synchronize = synchronize,
};
