#include "layers/resampling.h"

#include <math.h>

static double triangle(double distance, double width) {
    return fmax(0, 1 - distance / width);
}

st_axis_filter st_linear_filter(double step) {
    const double width = fmax(step, 1);
    return (st_axis_filter){.step = step, .radius = width, .weight = triangle, .width = width};
}

/* Keys's kernel, with a = -1/2. */
static double cubic(double distance, double width) {
    const double x = distance / width;
    if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

st_axis_filter st_cubic_filter(double step) {
    const double width = fmax(step, 1);
    return (st_axis_filter){.step = step, .radius = 2 * width, .weight = cubic, .width = width};
}

/* The most input cells that one output cell can reach. */
static int most_taps(const st_axis_filter *filter, int sources) {
    return (int)fmin(floor(2 * filter->radius) + 1, sources);
}

static double weight_at(const st_axis_filter *filter, double centre, int cell) {
    return filter->weight(fabs(cell - centre), filter->width);
}

/* `centre` is in input cells. Fills all of `weights`, with zeros after the span. */
static st_span sample(const st_axis_filter *filter, int sources, double centre, int taps,
                      float *weights) {
    int first = (int)fmax(ceil(centre - filter->radius), 0);
    int last = (int)fmin(fmin(floor(centre + filter->radius), sources - 1), first + taps - 1);
    while (first < last && weight_at(filter, centre, first) == 0)
        first++;
    while (first < last && weight_at(filter, centre, last) == 0)
        last--;

    double total = 0;
    for (int cell = first; cell <= last; cell++)
        total += weight_at(filter, centre, cell);
    for (int tap = 0; tap < taps; tap++) {
        const int cell = first + tap;
        weights[tap] = cell <= last ? (float)(weight_at(filter, centre, cell) / total) : 0;
    }
    return (st_span){first, last - first + 1};
}

static void sample_axis(const st_axis_filter *filter, int sources, int targets, int taps,
                        st_span *spans, float *weights) {
    for (int i = 0; i < targets; i++) {
        const double centre = (sources - 1) / 2.0 + (i - (targets - 1) / 2.0) * filter->step;
        spans[i] = sample(filter, sources, centre, taps, weights + (int64_t)i * taps);
    }
}

st_status st_resampling_new(const st_shape *input, const st_shape *output,
                            const st_axis_filter *filters, st_arena *memory,
                            st_resampling *resampling) {
    int count = 0;
    int64_t taps = 1;
    for (int64_t k = 0; k < output->levels; k++) {
        const st_level *source = &input->level[output->level[k].source];
        resampling->first_span[k] = count;
        count += output->level[k].rows + output->level[k].columns;
        taps = st_max(taps, most_taps(&filters[2 * k], source->rows));
        taps = st_max(taps, most_taps(&filters[2 * k + 1], source->columns));
    }

    ST_ARENA(scratch, &st_host_heap);
    st_span *spans = st_arena_take(&scratch, count, sizeof *spans);
    float *weights = st_arena_take(&scratch, count * taps, sizeof *weights);
    ST_TRY(scratch.status);
    for (int64_t k = 0; k < output->levels; k++) {
        const st_level *level = &output->level[k];
        const st_level *source = &input->level[level->source];
        const int down = resampling->first_span[k];
        const int across = down + level->rows;
        sample_axis(&filters[2 * k], source->rows, level->rows, (int)taps, spans + down,
                    weights + down * taps);
        sample_axis(&filters[2 * k + 1], source->columns, level->columns, (int)taps, spans + across,
                    weights + across * taps);
    }

    resampling->taps = (int32_t)taps;
    resampling->lowest = filters->weight == cubic ? 0 : -INFINITY;
    resampling->spans = st_arena_upload(memory, spans, count, sizeof *spans);
    resampling->weights = st_arena_upload(memory, weights, count * taps, sizeof *weights);
    return memory->status;
}
