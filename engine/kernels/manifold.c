#include "kernels/manifold.h"

const struct st_manifold_kernels manifold_kernels = {
    .fingerprint_rows = kernel_fingerprint_rows,
    .row_norms = kernel_row_norms,
    .row_means = kernel_row_means,
    .select_neighbors = kernel_select_neighbors,
    .local_weights = kernel_local_weights,
    .sparse_multiply = kernel_sparse_multiply,
    .sparse_gram = kernel_sparse_gram,
    .dissimilarities = kernel_dissimilarities,
};
