/* What each element-wise operation makes of single values, for every back end. */
#pragma once

#include <math.h>

#include "core/integer.h"
#include "striate.h"

ST_INLINE int st_operand_count(st_operation operation) {
    if (operation < ST_OP_ADD)
        return 1;
    return operation < ST_OP_CLAMP ? 2 : 3;
}

/* Unlike fminf and fmaxf, these two pass NaN on. */
ST_INLINE float st_lesser(float a, float b) {
    return ((a < b) | (a != a)) ? a : b;
}

ST_INLINE float st_greater(float a, float b) {
    return ((a > b) | (a != a)) ? a : b;
}

ST_INLINE float st_sign(float a) {
    return fabsf(a) > 0 ? copysignf(1, a) : a;
}

ST_INLINE float st_modulo(float a, float b) {
    const float rest = fmodf(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Callers pass a constant `operation` where speed matters, which leaves one case of the switch. */
[[gnu::always_inline]] ST_INLINE float st_operate(st_operation operation, float a, float b,
                                                  float c) {
    switch (operation) {
    case ST_OP_COPY:
        break;
    case ST_OP_NEGATE:
        return -a;
    case ST_OP_ABS:
        return fabsf(a);
    case ST_OP_SIGN:
        return st_sign(a);
    case ST_OP_FLOOR:
        return floorf(a);
    case ST_OP_CEIL:
        return ceilf(a);
    case ST_OP_ROUND:
        return rintf(a);
    case ST_OP_SQRT:
        return sqrtf(a);
    case ST_OP_EXP:
        return expf(a);
    case ST_OP_LOG:
        return logf(a);
    case ST_OP_SIN:
        return sinf(a);
    case ST_OP_COS:
        return cosf(a);
    case ST_OP_TAN:
        return tanf(a);
    case ST_OP_TANH:
        return tanhf(a);
    case ST_OP_SIGMOID:
        return 1 / (1 + expf(-a));
    case ST_OP_IS_NAN:
        return (float)(a != a);
    case ST_OP_IS_FINITE:
        return (float)(fabsf(a) < INFINITY);
    case ST_OP_ADD:
        return a + b;
    case ST_OP_SUBTRACT:
        return a - b;
    case ST_OP_MULTIPLY:
        return a * b;
    case ST_OP_DIVIDE:
        return a / b;
    case ST_OP_MODULO:
        return st_modulo(a, b);
    case ST_OP_POWER:
        return powf(a, b);
    case ST_OP_ATAN2:
        return atan2f(a, b);
    case ST_OP_MINIMUM:
        return st_lesser(a, b);
    case ST_OP_MAXIMUM:
        return st_greater(a, b);
    case ST_OP_LESS:
        return (float)(a < b);
    case ST_OP_LESS_EQUAL:
        return (float)(a <= b);
    case ST_OP_EQUAL:
        return (float)(a == b);
    case ST_OP_NOT_EQUAL:
        return (float)(a != b);
    case ST_OP_CLAMP:
        return st_lesser(c, st_greater(a, b));
    case ST_OP_WHERE:
        return a != 0 ? b : c;
    }
    return a;
}
