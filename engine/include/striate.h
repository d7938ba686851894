/* Striate: hierarchical models of vision. This header is the whole public surface.
 *
 * A call that can fail returns a status, leaves a message for st_error() and changes none of its
 * outputs. Outputs come last. Indices start at 0. The engine never prints, exits or aborts. */
#ifndef STRIATE_H
#define STRIATE_H

#ifndef ST_FFI /* LuaJIT knows these types already */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Each part may use the ones before it. */
/* clang-format off */
#include "striate/runtime.h"
#include "striate/progress.h"
#include "striate/tensor.h"
#include "striate/tensor_math.h"
#include "striate/storage.h"
#include "striate/image.h"
#include "striate/dataset.h"
#include "striate/digest.h"
#include "striate/stimuli.h"
#include "striate/chain.h"
#include "striate/hmax.h"
#include "striate/population.h"
#include "striate/ica.h"
#include "striate/linear.h"
#include "striate/manifold.h"
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
