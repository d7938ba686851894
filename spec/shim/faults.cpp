/* Turns what a kernel does wrong into the error that a card would give, with more said. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <atomic>

#include "shim.h"

static std::atomic<bool> failed;
static char failure[1024];
static thread_local bool attempting;
static jmp_buf escape;
static struct sigaction earlier_action;

/* The kernel is given as `addr2line -Cfe` takes it. */
static void append_place() {
    Dl_info module;
    if (!shim::running_kernel || !dladdr(shim::running_kernel, &module))
        return;
    const size_t used = strlen(failure);
    snprintf(failure + used, sizeof failure - used,
             ", near thread (%u, %u, %u) of block (%u, %u, %u) of the kernel at %s %#tx",
             threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y, blockIdx.z,
             module.dli_fname, (const char *)shim::running_kernel - (char *)module.dli_fbase);
}

void shim::fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    if (!attempting) { /* the compiler's checks cover a module's host code too */
        fprintf(stderr, "shim: %s\n", failure);
        abort();
    }
    append_place();
    failed = true;
    longjmp(escape, 1);
}

/* Device memory is closed to all, and opened when the device's own work touches it. */
static void on_segmentation_fault(int /*signal*/, siginfo_t *fault, void * /*context*/) {
    if (attempting) {
        if (!shim::open_memory(fault->si_addr, 1))
            shim::fail("an address is out of range");
        return;
    }
    static const char message[] = "shim: the host touched the device's memory\n";
    if (shim::is_on_device(fault->si_addr))
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
    sigaction(SIGSEGV, &earlier_action, nullptr); /* which gets the fault when it repeats */
}

[[gnu::constructor]] static void catch_faults() {
    struct sigaction action = {};
    action.sa_sigaction = on_segmentation_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGSEGV, &action, &earlier_action);
}

void shim::attempt(const std::function<void()> &work) {
    if (failed)
        return;
    attempting = true;
    if (setjmp(escape) == 0) {
        work();
        if (!close_memory())
            fail("a write is just out of range");
    }
    running_kernel = nullptr;
    attempting = false;
}

cudaError_t shim::device_status() {
    return failed ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaGetLastError() {
    return shim::device_status();
}

const char *cudaGetErrorString(cudaError_t error) {
    if (error == cudaErrorLaunchFailure)
        return failure;
    return error == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                  : "invalid argument";
}

/* How every report of -fsanitize=undefined starts. */
struct source_place {
    const char *file;
    unsigned line;
};

extern "C" void __wrap___ubsan_handle_out_of_bounds_abort(const source_place *place) {
    shim::fail("an index is out of range at %s:%u", place->file, place->line);
}

extern "C" void __wrap___ubsan_handle_type_mismatch_v1_abort(const source_place *place) {
    shim::fail("an address is misaligned at %s:%u", place->file, place->line);
}
