/* Small sums on whole numbers, for the host and for CUDA kernels alike. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define ST_INLINE static inline __host__ __device__
#else
#define ST_INLINE static inline
#endif

ST_INLINE int64_t st_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

ST_INLINE int64_t st_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* How many parts of `size` it takes to cover `count`. */
ST_INLINE int64_t st_parts(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

ST_INLINE int64_t st_round_up(int64_t count, int64_t multiple) {
    return st_parts(count, multiple) * multiple;
}
