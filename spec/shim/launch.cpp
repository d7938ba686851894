/* Checks a launch against a card's limits, and runs its blocks one after another. */
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <map>
#include <vector>

#include "core/integer.h"
#include "shim.h"

constexpr int DEFAULT_SHARED_BYTES = 48 << 10;
constexpr int SHARED_ROOM = 256 << 10;

static std::mutex limits_lock;
static std::map<const void *, size_t> shared_limits;

const void *shim::running_kernel;
void *dynamic_shared_memory;

/* The size of a kernel's static shared memory is not known here. */
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void * /*kernel*/) {
    attributes->sharedSizeBytes = 0;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute /*attribute*/, int value) {
    if ((size_t)value > shim::settings().shared_bytes)
        return cudaErrorInvalidValue;
    const std::lock_guard<std::mutex> locked(limits_lock);
    shared_limits[kernel] = value;
    return cudaSuccess;
}

static size_t shared_limit(const void *kernel) {
    const std::lock_guard<std::mutex> locked(limits_lock);
    return shared_limits.try_emplace(kernel, DEFAULT_SHARED_BYTES).first->second;
}

static uint64_t volume(dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

static bool is_within(dim3 size, dim3 most) {
    return volume(size) > 0 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

/* The ELF way to a module's thread-local storage, which it allocates on first use. */
struct tls_index {
    size_t module, offset;
};
extern "C" void *__tls_get_addr(tls_index *index);

static int poison_storage_if_at(dl_phdr_info *module, size_t /*size*/, void *base) {
    if (module->dlpi_addr != (uintptr_t)base)
        return 0;
    tls_index start = {module->dlpi_tls_modid, 0};
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            shim::poison(__tls_get_addr(&start), module->dlpi_phdr[i].p_memsz);
    return 1;
}

/* Values left by an earlier launch could hide a missing barrier. */
static void poison_static_shared(const void *kernel) {
    Dl_info module;
    if (dladdr(kernel, &module))
        dl_iterate_phdr(poison_storage_if_at, module.dli_fbase);
}

/* Dynamic shared memory ends at a guard. */
static char *open_shared_room() {
    char *room = shim::reserve((size_t)3 * SHARED_ROOM);
    if (!room || mprotect(room + SHARED_ROOM, SHARED_ROOM, PROT_READ | PROT_WRITE) != 0)
        shim::fail("there is no room for shared memory");
    return room + SHARED_ROOM;
}

static void run_grid(const cudaLaunchConfig_t &configuration, const std::function<void()> &thread) {
    static char *const shared_room = open_shared_room();
    const size_t shared_bytes = st_round_up(configuration.dynamicSmemBytes, alignof(float4));
    dynamic_shared_memory = shared_room + SHARED_ROOM - shared_bytes;
    gridDim = configuration.gridDim;
    blockDim = configuration.blockDim;
    const uint64_t blocks = volume(gridDim);
    const bool forward = shim::settings().order == shim::thread_order::forward;
    for (uint64_t turn = 0; turn < blocks; turn++) {
        const uint64_t block = forward ? turn : blocks - 1 - turn;
        blockIdx = {(unsigned)(block % gridDim.x), (unsigned)(block / gridDim.x % gridDim.y),
                    (unsigned)(block / gridDim.x / gridDim.y)};
        shim::poison(dynamic_shared_memory, shared_bytes);
        shim::run_block(thread);
    }
}

cudaError_t shim::launch(const cudaLaunchConfig_t &configuration, const void *kernel,
                         std::initializer_list<const void *> pointers,
                         const std::function<void()> &thread) {
    if (!is_within(configuration.gridDim, {INT32_MAX, 65535, 65535}) ||
        !is_within(configuration.blockDim, {1024, 1024, 64}) ||
        volume(configuration.blockDim) > 1024)
        return cudaErrorInvalidConfiguration;
    if (configuration.dynamicSmemBytes > shared_limit(kernel))
        return cudaErrorInvalidValue;
    return enqueue([=, parameters = std::vector<const void *>(pointers)] {
        running_kernel = kernel;
        for (size_t i = 0; i < parameters.size(); i++)
            if (parameters[i] && !is_on_device(parameters[i]))
                fail("parameter %zu does not point to the device's memory", i + 1);
        poison_static_shared(kernel);
        run_grid(configuration, thread);
    });
}
