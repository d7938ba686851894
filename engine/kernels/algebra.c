#include "kernels/algebra.h"

const struct st_algebra_kernels algebra_kernels = {
    .multiply = kernel_multiply,
    .self_product = kernel_self_product,
    .convert = kernel_convert,
    .accumulate = kernel_accumulate,
    .square = kernel_square,
    .column_means = kernel_column_means,
    .find_outside = kernel_find_outside,
    .row_peaks = kernel_row_peaks,
    .scale_rows = kernel_scale_rows,
    .normalize_rows = kernel_normalize_rows,
    .offset_log = kernel_offset_log,
};
