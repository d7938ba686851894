/* The device's own arithmetic. The fast forms are exact here, so only a card shows their error. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include <type_traits>

namespace shim {

template <typename To, typename From> To same_bits(From value) {
    static_assert(sizeof(To) == sizeof(From));
    return __builtin_bit_cast(To, value);
}

template <typename T> T reciprocal_root(T value) {
    return 1 / sqrt(value);
}

template <typename T> void sine_and_cosine_of_pi_times(double value, T *sine, T *cosine) {
    *sine = (T)sin(M_PI * value);
    *cosine = (T)cos(M_PI * value);
}

} // namespace shim

/* Macros, since some releases of glibc declare these names and others do not. */
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
#define __fsqrt_rn sqrtf
#define __fmaf_rn fmaf
#define __frsqrt_rn shim::reciprocal_root<float>
#define rsqrtf shim::reciprocal_root<float>
#define rsqrt shim::reciprocal_root<double>
#define sincospif shim::sine_and_cosine_of_pi_times<float>
#define sincospi shim::sine_and_cosine_of_pi_times<double>

#define __float_as_int shim::same_bits<int, float>
#define __float_as_uint shim::same_bits<unsigned, float>
#define __int_as_float shim::same_bits<float, int>
#define __uint_as_float shim::same_bits<float, unsigned>
#define __double_as_longlong shim::same_bits<long long, double>
#define __longlong_as_double shim::same_bits<double, long long>

#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll

inline int __clz(unsigned bits) {
    return bits ? __builtin_clz(bits) : 32;
}

inline unsigned __umulhi(unsigned a, unsigned b) {
    return (unsigned)((uint64_t)a * b >> 32);
}

/* As on a card, a huge divisor gives zero. */
inline float __fdividef(float a, float b) {
    return fabsf(b) > 0x1p126F ? a * 0 : a / b;
}

inline float __frcp_rn(float value) {
    return 1 / value;
}

inline float __fdiv_rn(float a, float b) {
    return a / b;
}

/* These are never fused with their neighbours. */
inline float __fmul_rn(float a, float b) {
    const volatile float product = a * b;
    return product;
}

inline float __fadd_rn(float a, float b) {
    return fmaf(a, 1, b);
}

inline float __fsub_rn(float a, float b) {
    return fmaf(a, 1, -b);
}

inline float __saturatef(float value) {
    return fminf(fmaxf(value, 0), 1);
}

inline int __float2int_rn(float value) {
    return (int)lrintf(value);
}

inline int __float2int_rd(float value) {
    return (int)floorf(value);
}

/* Of a number and NaN, these give the number. */
template <typename A, typename B> auto min(A a, B b) {
    const std::common_type_t<decltype(+a), decltype(+b)> first = a, second = b;
    return first < second || isnan((double)second) ? first : second;
}

template <typename A, typename B> auto max(A a, B b) {
    const std::common_type_t<decltype(+a), decltype(+b)> first = a, second = b;
    return first > second || isnan((double)second) ? first : second;
}

template <typename T> T __ldg(const T *address) {
    return *address;
}

template <typename T> T __ldcg(const T *address) {
    return *address;
}

template <typename T> T __ldcs(const T *address) {
    return *address;
}

template <typename T> void __stcs(T *address, T value) {
    *address = value;
}
