/* Arithmetic on tensors. It follows IEEE 754, so 1 / 0 is infinite and NaN spreads. Part of
 * striate.h. */
#pragma once

/* Comparisons and tests give 0 or 1. */
typedef enum {
    /* Of one operand. */
    ST_OP_COPY,
    ST_OP_NEGATE,
    ST_OP_ABS,
    ST_OP_SIGN,
    ST_OP_FLOOR,
    ST_OP_CEIL,
    ST_OP_ROUND, /* halves go to the even neighbour */
    ST_OP_SQRT,
    ST_OP_EXP,
    ST_OP_LOG,
    ST_OP_SIN,
    ST_OP_COS,
    ST_OP_TAN,
    ST_OP_TANH,
    ST_OP_SIGMOID,
    ST_OP_IS_NAN,
    ST_OP_IS_FINITE,
    /* Of two. */
    ST_OP_ADD,
    ST_OP_SUBTRACT,
    ST_OP_MULTIPLY,
    ST_OP_DIVIDE,
    ST_OP_MODULO, /* with the sign of the divisor, as in Lua */
    ST_OP_POWER,
    ST_OP_ATAN2,
    ST_OP_MINIMUM,
    ST_OP_MAXIMUM,
    ST_OP_LESS,
    ST_OP_LESS_EQUAL,
    ST_OP_EQUAL,
    ST_OP_NOT_EQUAL,
    /* Of three. */
    ST_OP_CLAMP, /* a, kept within b..c */
    ST_OP_WHERE, /* b where a is not 0, and c elsewhere */
} st_operation;

typedef struct {
    const st_tensor *tensor; /* NULL for a number */
    float number;
} st_operand;

/* Applies an operation value by value. Shapes line up at their last dimensions, and a tensor
 * repeats along one where it has size 1 or none. At least one operand is a tensor. */
st_status st_tensor_apply(st_operation operation, const st_operand *operands, int count,
                          st_tensor **result);

/* Sums are worked out in double. NaN is both the least and the greatest value. */
typedef enum {
    ST_REDUCE_SUM,
    ST_REDUCE_MEAN,
    ST_REDUCE_NORM,     /* Euclidean */
    ST_REDUCE_VARIANCE, /* of a sample: over n - 1 */
    ST_REDUCE_DEVIATION,
    ST_REDUCE_MIN,
    ST_REDUCE_MAX,
    ST_REDUCE_ARGMIN, /* the first such place */
    ST_REDUCE_ARGMAX,
} st_reduction;

/* The result lacks dimension `dim`. */
st_status st_tensor_reduce(st_reduction reduction, const st_tensor *tensor, int dim,
                           st_tensor **result);
st_status st_tensor_reduce_all(st_reduction reduction, const st_tensor *tensor, double *result);

/* The first `count` values along `dim` once sorted, and where they were. Equal values keep their
 * order, and NaN is greater than any number. */
st_status st_tensor_sort(const st_tensor *tensor, int dim, int64_t count, bool descending,
                         st_tensor **values, st_tensor **places);

/* The slices along `dim` that `indices`, an array of the host's, lists. */
st_status st_tensor_index(const st_tensor *tensor, int dim, const int64_t *indices, int64_t count,
                          st_tensor **result);

/* The product over a's last dimension and b's rows. A vector is a row on the left and a column on
 * the right. If b is a stack of matrices, a is a like stack and they are multiplied in pairs. */
st_status st_tensor_matmul(const st_tensor *a, const st_tensor *b, st_tensor **result);
