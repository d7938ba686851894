/* Linear models of rows, and their evaluation. Part of striate.h.
 *
 * `rows` is an N x D tensor of finite values, and results lie on its device. A fitted mean comes
 * with its `rounding`, by which float32 overstates it: that matters to a column whose values vary
 * in their last digits alone. */
#pragma once

/* log(value + offset), for values that are not negative. */
st_status st_rows_log(const st_tensor *rows, double offset, st_tensor **result);

/* Gives each row unit length; a row of zeros stays as it is. */
st_status st_rows_normalize(const st_tensor *rows, st_tensor **result);

/* Each column's mean and standard deviation, over N - 1. */
st_status st_standardize_fit(const st_tensor *rows, st_tensor **mean, st_tensor **rounding,
                             st_tensor **deviations);

/* z-scores; 0 in a column whose deviation is 0. */
st_status st_standardize_apply(const st_tensor *rows, const st_tensor *mean,
                               const st_tensor *rounding, const st_tensor *deviations,
                               st_tensor **result);

/* Up to `dims` principal axes, one a row, and the standard deviation along each. There are fewer
 * if the others' singular values are not above 1e-5 of the largest. */
st_status st_pca_fit(const st_tensor *rows, int dims, st_tensor **mean, st_tensor **rounding,
                     st_tensor **axes, st_tensor **deviations);

/* Centred scores, divided by their deviations to the power `whiten`. */
st_status st_pca_apply(const st_tensor *rows, const st_tensor *mean, const st_tensor *rounding,
                       const st_tensor *axes, const st_tensor *deviations, double whiten,
                       st_tensor **scores);

/* Each row's class, as one of 0..count-1. */
typedef struct {
    const int32_t *numbers;
    int64_t rows;
    int32_t count;
} st_classes;

/* Ridge regression on one-against-all targets of 1 and -1: a row of `weights` and a `bias` for
 * each class. A `*lambda` of 0 is replaced by the one with the least leave-one-out error. */
st_status st_rls_fit(const st_tensor *rows, const st_classes *classes, double *lambda,
                     st_tensor **mean, st_tensor **rounding, st_tensor **weights, st_tensor **bias);

/* (rows - mean) weights', to which the bias is still to be added. */
st_status st_rls_apply(const st_tensor *rows, const st_tensor *mean, const st_tensor *rounding,
                       const st_tensor *weights, st_tensor **scores);

typedef struct {
    int32_t train; /* rows a class; every class must have more */
    int32_t repeats;
    int32_t pca;     /* dimensions to keep, or 0 for no PCA */
    bool pca_on_all; /* rather than on each split's training rows */
    uint64_t seed;
} st_splits;

/* The train * classes training rows of one split, in rising order. */
st_status st_splits_draw(const st_splits *splits, const st_classes *classes, int64_t repeat,
                         int32_t *training);

/* Fits RLS to each split and tests it on the other rows. Gives each split's accuracy, as the mean
 * over classes, and the share of each class's test rows (a row) that went to each class. */
st_status st_splits_score(const st_tensor *rows, const st_classes *classes, const st_splits *splits,
                          double *accuracies, st_tensor **confusion);

/* The chance that Student's t with `freedom` degrees of freedom is further from 0 than `t`. */
double st_student_tails(double t, double freedom);
