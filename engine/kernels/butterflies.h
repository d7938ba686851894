/* The steps of a Fourier transform of ST_TILE points, sized to stay in registers.
 *
 * Every back end uses these. It first defines `st_lanes`, the type of the values that it works on
 * side by side: a vector on the CPU, a float in a CUDA thread.
 *
 * The transform is X[k] = sum of x[n] exp(2 pi i k n / ST_TILE). With ST_TILE = P Q, it takes two
 * rounds (Cooley and Tukey, decimation in time):
 *
 *     for q < Q:  Y[q][0..P) = st_first_round of x[q], x[q + Q], x[q + 2 Q], ...
 *     for k < P:  X[k], X[k + P], X[k + 2 P], ... = st_second_round of Y[0..Q)[k] */
#pragma once

#include "kernels/population.h"

/* Counts are constants, and all loops must unroll for the arrays to become registers. */
#ifdef __CUDACC__
#define ST_UNROLLED static __device__ __forceinline__
#define ST_UNROLL _Pragma("unroll")
#define ST_TABLE static __device__ const
#else
#define ST_UNROLLED [[gnu::always_inline]] static inline
#define ST_UNROLL _Pragma("GCC unroll 32")
#define ST_TABLE static const
#endif

constexpr int ST_QUARTER_TURN = ST_TILE / 4;
constexpr int ST_LONGEST_ROUND = 32;

typedef struct {
    st_lanes re, im;
} st_complex;

/* sin(2 pi t / ST_TILE), far enough to give the cosines of half a turn too. */
ST_TABLE float st_sines[3 * ST_QUARTER_TURN] = {
    0.000000000F,  0.049067674F,  0.098017140F,  0.146730474F,  0.195090322F,  0.242980180F,
    0.290284677F,  0.336889853F,  0.382683432F,  0.427555093F,  0.471396737F,  0.514102744F,
    0.555570233F,  0.595699304F,  0.634393284F,  0.671558955F,  0.707106781F,  0.740951125F,
    0.773010453F,  0.803207531F,  0.831469612F,  0.857728610F,  0.881921264F,  0.903989293F,
    0.923879533F,  0.941544065F,  0.956940336F,  0.970031253F,  0.980785280F,  0.989176510F,
    0.995184727F,  0.998795456F,  1.000000000F,  0.998795456F,  0.995184727F,  0.989176510F,
    0.980785280F,  0.970031253F,  0.956940336F,  0.941544065F,  0.923879533F,  0.903989293F,
    0.881921264F,  0.857728610F,  0.831469612F,  0.803207531F,  0.773010453F,  0.740951125F,
    0.707106781F,  0.671558955F,  0.634393284F,  0.595699304F,  0.555570233F,  0.514102744F,
    0.471396737F,  0.427555093F,  0.382683432F,  0.336889853F,  0.290284677F,  0.242980180F,
    0.195090322F,  0.146730474F,  0.098017140F,  0.049067674F,  0.000000000F,  -0.049067674F,
    -0.098017140F, -0.146730474F, -0.195090322F, -0.242980180F, -0.290284677F, -0.336889853F,
    -0.382683432F, -0.427555093F, -0.471396737F, -0.514102744F, -0.555570233F, -0.595699304F,
    -0.634393284F, -0.671558955F, -0.707106781F, -0.740951125F, -0.773010453F, -0.803207531F,
    -0.831469612F, -0.857728610F, -0.881921264F, -0.903989293F, -0.923879533F, -0.941544065F,
    -0.956940336F, -0.970031253F, -0.980785280F, -0.989176510F, -0.995184727F, -0.998795456F,
};

/* Part by part: GCC sends a whole struct that is assigned through memory. */
ST_UNROLLED st_complex st_copy(const st_complex *value) {
    const st_complex copy = {value->re, value->im};
    return copy;
}

ST_UNROLLED st_complex st_product(st_complex a, st_complex b) {
    const st_complex product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
}

/* sum + a b */
ST_UNROLLED st_complex st_add_product(st_complex sum, st_complex a, st_complex b) {
    const st_complex result = {sum.re + a.re * b.re - a.im * b.im,
                               sum.im + a.re * b.im + a.im * b.re};
    return result;
}

/* a + b, a - b */
ST_UNROLLED void st_butterfly(st_complex *a, st_complex *b) {
    const st_complex sum = {a->re + b->re, a->im + b->im};
    b->re = a->re - b->re;
    b->im = a->im - b->im;
    *a = sum;
}

/* The same with b turned by an angle. Taking the difference as 2 a - sum makes it six fused
 * multiply-adds, and the whole transform as cheap as a split-radix one. */
ST_UNROLLED void st_turned_butterfly(st_complex *a, st_complex *b, int angle) {
    const float sine = st_sines[angle], cosine = st_sines[angle + ST_QUARTER_TURN];
    const st_complex sum = {a->re + cosine * b->re - sine * b->im,
                            a->im + cosine * b->im + sine * b->re};
    b->re = 2.0F * a->re - sum.re;
    b->im = 2.0F * a->im - sum.im;
    *a = sum;
}

/* `index` with the order of its log2(count) bits reversed. */
ST_UNROLLED int st_reversed(int index, int count) {
    const int five_bits =
        (index & 1) << 4 | (index & 2) << 2 | (index & 4) | (index & 8) >> 2 | (index & 16) >> 4;
    return five_bits / (ST_LONGEST_ROUND / count);
}

/* Joins the transforms of `half` points each into ones of twice as many. */
ST_UNROLLED void st_join_halves(st_complex *points, int count, int half, int k, bool is_first) {
    ST_UNROLL
    for (int i = 0; i < count / 2; i++) {
        const int place = i % half, low = 2 * (i - place) + place;
        st_complex *a = &points[low], *b = &points[low + half];

        /* A quarter turn is free, and leaves half as many angles to look up. */
        int angle = place * (ST_TILE / 2 / half);
        if (angle >= ST_QUARTER_TURN) {
            const st_complex turned = {-b->im, b->re};
            *b = turned;
            angle -= ST_QUARTER_TURN;
        }
        if (is_first && angle == 0)
            st_butterfly(a, b);
        else
            st_turned_butterfly(a, b, angle + k * (count / 2 / half));
    }
}

ST_UNROLLED void st_round(st_complex *values, int count, int k, bool is_first) {
    st_complex points[ST_LONGEST_ROUND];
    ST_UNROLL
    for (int i = 0; i < count; i++)
        points[i] = st_copy(&values[st_reversed(i, count)]);
    ST_UNROLL
    for (int stage = 0; 1 << stage < ST_LONGEST_ROUND; stage++)
        if (1 << stage < count)
            st_join_halves(points, count, 1 << stage, k, is_first);
    ST_UNROLL
    for (int i = 0; i < count; i++)
        values[i] = st_copy(&points[i]);
}

ST_UNROLLED void st_first_round(st_complex *values, int count) {
    st_round(values, count, 0, true);
}

ST_UNROLLED void st_second_round(st_complex *values, int count, int k) {
    st_round(values, count, k, false);
}
