/* Learning filters by independent component analysis. Part of striate.h. */
#pragma once

typedef struct {
    int32_t filters;
    int32_t iterations;    /* exactly this many plain FastICA steps; 0 for the fast solver */
    int32_t max_passes;    /* over the patches, after which the fast solver gives up */
    double tolerance;      /* for `change` */
    uint64_t seed, stream; /* the stream tells apart the layers that share a seed */
} st_ica_options;

typedef struct {
    bool converged;  /* whether `change` is within the tolerance */
    int32_t passes;  /* over the patches */
    double change;   /* the most that one FastICA step would move a filter, in 1 - |cos| */
    double log_cosh; /* the mean over sources and patches; lower is sparser */
    double variance; /* the share of the patches' variance that the filters span */
} st_ica_report;

/* Learns filters from count x features x size x size patches, on their device. `weights` turn a
 * patch into sources of unit variance, and `basis` turns those back into the patch; both are
 * filters x features x size x size. A fit that does not converge succeeds, and its report tells. */
st_status st_ica_fit(const st_tensor *patches, const st_ica_options *options, st_ica_report *report,
                     st_tensor **weights, st_tensor **basis);
