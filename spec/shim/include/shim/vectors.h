/* CUDA's vector types, with the alignment that a card insists on. */
#pragma once

namespace shim {

template <typename T> struct alignas(2 * sizeof(T)) vector2 {
    T x, y;
};

template <typename T> struct vector3 {
    T x, y, z;
};

template <typename T> struct alignas(4 * sizeof(T)) vector4 {
    T x, y, z, w;
};

} // namespace shim

using float2 = shim::vector2<float>;
using float3 = shim::vector3<float>;
using float4 = shim::vector4<float>;
using double2 = shim::vector2<double>;
using int2 = shim::vector2<int>;
using int3 = shim::vector3<int>;
using int4 = shim::vector4<int>;
using uint2 = shim::vector2<unsigned>;
using uint3 = shim::vector3<unsigned>;
using uint4 = shim::vector4<unsigned>;
using uchar4 = shim::vector4<unsigned char>;

inline float2 make_float2(float x, float y) {
    return {x, y};
}

inline float4 make_float4(float x, float y, float z, float w) {
    return {x, y, z, w};
}

inline int2 make_int2(int x, int y) {
    return {x, y};
}

inline int4 make_int4(int x, int y, int z, int w) {
    return {x, y, z, w};
}

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {
    }
};
