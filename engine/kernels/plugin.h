/* What a plug-in defines besides its kernels. */
#pragma once

#include "core/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

ST_KERNEL extern st_hardware plugin_hardware;

/* Checks that the device can be used, and completes `plugin_hardware`. */
ST_KERNEL st_status plugin_open(void);

#ifdef __cplusplus
}
#endif
