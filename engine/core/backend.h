/* The back-end table: all that the engine asks of a device.
 *
 * Every back end is a plug-in that defines the functions declared in kernels/. There is one for
 * each of the CPU's instruction sets, and one for CUDA. A kernel's pointers lead to the device's
 * memory unless it says otherwise, and its work may still be queued when it returns. */
#pragma once

#include "core/memory.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Raised whenever this table or one that it points to changes. */
constexpr int ST_BACKEND_VERSION = 1;

/* Marks what each plug-in defines for itself, under the same name as the others. */
#define ST_KERNEL [[gnu::visibility("hidden")]]

typedef struct {
    st_device device;
    const char *description;
    const st_heap *heap;
    size_t batch_bytes; /* working memory worth filling with one batch; 0 for image by image */
    size_t slab_bytes;  /* the size of the pieces in which to make a map that is only reduced */
} st_hardware;

typedef struct {
    int version;
    const st_hardware *hardware; /* filled in by `open` */
    st_status (*open)(void);

    const struct st_tensor_kernels *tensor;
    const struct st_algebra_kernels *algebra;
    const struct st_map_kernels *map;
    const struct st_hmax_kernels *hmax;
    const struct st_population_kernels *population;
    const struct st_ica_kernels *ica;
    const struct st_manifold_kernels *manifold;
} st_backend;

/* Loads a device's plug-in on first use. */
st_status st_backend_of(st_device device, const st_backend **backend);

/* "cpu" or "cuda". */
const char *st_device_name(st_device device);

#ifdef __cplusplus
}
#endif
