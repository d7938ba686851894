#include "kernels/plugin.h"

#include "cpu/simd.h"

st_hardware plugin_hardware = {
    .device = ST_CPU,
    .description = INSTRUCTION_SET,
    .heap = &st_host_heap,
    .slab_bytes = 2 << 20,
};

st_status plugin_open(void) {
    return ST_OK;
}
