#include "kernels/population.h"

const struct st_population_kernels population_kernels = {
    .correlate = kernel_correlate,
    .filter_spectra = kernel_filter_spectra,
    .window_spectra = kernel_window_spectra,
    .correlate_tile = kernel_correlate_tile,
    .sum_tile = kernel_sum_tile,
    .sum_regions = kernel_sum_regions,
    .normalize_regions = kernel_normalize_regions,
    .take_details = kernel_take_details,
    .divide_details = kernel_divide_details,
};
