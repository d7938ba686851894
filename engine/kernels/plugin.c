/* The files of this folder are compiled into every plug-in, so each table is written once and a
 * back end that lacks a kernel does not link. */
#include "kernels/plugin.h"

ST_KERNEL extern const struct st_tensor_kernels tensor_kernels;
ST_KERNEL extern const struct st_algebra_kernels algebra_kernels;
ST_KERNEL extern const struct st_map_kernels map_kernels;
ST_KERNEL extern const struct st_hmax_kernels hmax_kernels;
ST_KERNEL extern const struct st_population_kernels population_kernels;
ST_KERNEL extern const struct st_ica_kernels ica_kernels;
ST_KERNEL extern const struct st_manifold_kernels manifold_kernels;

[[gnu::visibility("default")]] const st_backend st_plugin = {
    .version = ST_BACKEND_VERSION,
    .hardware = &plugin_hardware,
    .open = plugin_open,
    .tensor = &tensor_kernels,
    .algebra = &algebra_kernels,
    .map = &map_kernels,
    .hmax = &hmax_kernels,
    .population = &population_kernels,
    .ica = &ica_kernels,
    .manifold = &manifold_kernels,
};
