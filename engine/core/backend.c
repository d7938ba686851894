#include "core/backend.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/plugin_path.h"

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

/* How many of `instruction_sets` this processor runs. */
static int usable_instruction_sets(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return 1;
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq"))
        return 2;
    return 3;
#else
    return 1;
#endif
}

static st_status choose_instruction_set(const char **name) {
    const int usable = usable_instruction_sets();
    const char *best = instruction_sets[usable - 1];
    const char *wanted = getenv("STRIATE_SIMD");
    *name = wanted && *wanted ? wanted : best;
    for (int i = 0; i < usable; i++)
        if (strcmp(*name, instruction_sets[i]) == 0)
            return ST_OK;
    return ST_FAIL(ST_NO_DEVICE,
                   "STRIATE_SIMD is '%s'; it takes baseline, avx2 or avx512, and the highest that "
                   "this processor runs is %s",
                   *name, best);
}

static st_status load_plugin(st_device device, const st_backend **backend) {
    const char *name = "cuda";
    if (device == ST_CPU)
        ST_TRY(choose_instruction_set(&name));
    char path[PATH_MAX];
    st_plugin_path(name, path);
    if (access(path, F_OK) != 0)
        return ST_FAIL(ST_NO_DEVICE, "the %s plug-in is missing (%s); %s", name, path,
                       device == ST_CUDA ? "install the CUDA toolkit and run scripts/setup again"
                                         : "run scripts/setup again");
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const st_backend *table = plugin ? dlsym(plugin, "st_plugin") : nullptr;
    if (!table)
        return ST_FAIL(ST_NO_DEVICE, "the %s plug-in cannot be loaded: %s", name, dlerror());
    if (table->version != ST_BACKEND_VERSION)
        return ST_FAIL(ST_NO_DEVICE, "%s is from another release; run scripts/setup again", path);
    ST_TRY(table->open());
    *backend = table;
    return ST_OK;
}

st_status st_backend_of(st_device device, const st_backend **backend) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic(const st_backend *) loaded[2];
    if (device != ST_CPU && device != ST_CUDA)
        return ST_FAIL(ST_INVALID, "there is no device number %d", (int)device);
    if (!loaded[device]) {
        pthread_mutex_lock(&lock);
        const st_backend *table = loaded[device];
        const st_status status = table ? ST_OK : load_plugin(device, &table);
        loaded[device] = table;
        pthread_mutex_unlock(&lock);
        ST_TRY(status);
    }
    *backend = loaded[device];
    return ST_OK;
}

const char *st_device_name(st_device device) {
    return device == ST_CUDA ? "cuda" : "cpu";
}

st_status st_device_open(st_device device) {
    const st_backend *backend;
    return st_backend_of(device, &backend);
}

st_status st_device_describe(st_device device, const char **description) {
    const st_backend *backend;
    ST_TRY(st_backend_of(device, &backend));
    *description = backend->hardware->description;
    return ST_OK;
}

st_status st_device_synchronize(st_device device) {
    const st_backend *backend;
    ST_TRY(st_backend_of(device, &backend));
    return backend->hardware->heap->synchronize();
}
