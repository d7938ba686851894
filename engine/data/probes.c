/* A grid of probes, each at the strongest upright edge of its cell, is matched along the whole row
 * of the other eye. Few matches are needed but nearly all must be right, so any in doubt is
 * dropped. */
#include "data/probes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/integer.h"

constexpr int MOST_COLUMNS = 320; /* wider images are shrunk first */
constexpr int GRID = ST_PROBE_GRID;
constexpr int HEIGHT = 7; /* of the window that is matched */
constexpr int WIDTH = 9;

/* A cost is |a - b|^2 / (|a|^2 + |b|^2) for two windows less their means: 1 for unrelated ones. */
constexpr float WORST_COST = 0.2F;
constexpr float RIVAL_RATIO = 2.0F;    /* any other place must cost this many times as much... */
constexpr float RIVAL_MARGIN = 0.02F;  /* ...and this much more */
constexpr float FAINTEST_EDGE = 0.02F; /* of the strongest in its row */
constexpr float NEIGHBOR_GAP = 1.0F;   /* the pixels by which two probes may differ and yet agree */

typedef struct {
    int rows, columns;
    float *values;
} plane;

/* The sum of all features over squares of `factor` pixels. Taking off the first pixel
 * keeps the sums of squares exact on a bright image of little contrast. */
static st_status shrink(const st_tensor *image, int factor, st_arena *memory, plane *small) {
    small->rows = (int)(image->shape[1] / factor);
    small->columns = (int)(image->shape[2] / factor);
    const int64_t area = (int64_t)small->rows * small->columns;
    small->values = st_arena_take(memory, area, sizeof(float));
    ST_TRY(memory->status);
    memset(small->values, 0, area * sizeof(float));
    for (int64_t feature = 0; feature < image->shape[0]; feature++) {
        const float *first = image->data + feature * image->stride[0];
        for (int64_t row = 0; row < (int64_t)small->rows * factor; row++) {
            const float *source = first + row * image->shape[2];
            float *target = small->values + row / factor * small->columns;
            for (int offset = 0; offset < factor; offset++)
                for (int column = 0; column < small->columns; column++)
                    target[column] += source[column * factor + offset] - *first;
        }
    }
    return ST_OK;
}

/* HEIGHT rows of a plane. Windows are numbered by their first column. */
typedef struct {
    const float *values;
    int columns, windows;
    float mean[MOST_COLUMNS];
    float energy[MOST_COLUMNS]; /* the sum of squares about the mean */
    float edge[MOST_COLUMNS];   /* how sharply the image changes across the middle column */
} band;

static void measure_band(const plane *image, int top, band *strip) {
    const int columns = image->columns;
    strip->values = image->values + (int64_t)top * columns;
    strip->columns = columns;
    strip->windows = columns - WIDTH + 1;
    float sums[MOST_COLUMNS] = {};
    float squares[MOST_COLUMNS] = {};
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < columns; column++) {
            const float value = strip->values[row * columns + column];
            sums[column] += value;
            squares[column] += value * value;
        }
    }
    for (int window = 0; window < strip->windows; window++) {
        float sum = 0;
        float square = 0;
        for (int column = 0; column < WIDTH; column++) {
            sum += sums[window + column];
            square += squares[window + column];
        }
        strip->mean[window] = sum / (HEIGHT * WIDTH);
        strip->energy[window] = square - sum * strip->mean[window];
        strip->edge[window] = fabsf(sums[window + WIDTH / 2 + 1] - sums[window + WIDTH / 2]);
    }
}

static void compare_along_row(const band *left, int probe, const band *right,
                              float *restrict costs) {
    memset(costs, 0, right->windows * sizeof *costs);
    for (int row = 0; row < HEIGHT; row++) {
        float weights[WIDTH];
        for (int column = 0; column < WIDTH; column++)
            weights[column] =
                left->values[row * left->columns + probe + column] - left->mean[probe];
        const float *other = right->values + (int64_t)row * right->columns;
        for (int window = 0; window < right->windows; window++)
            for (int column = 0; column < WIDTH; column++)
                costs[window] += weights[column] * other[window + column];
    }
    for (int window = 0; window < right->windows; window++)
        costs[window] = 1 - 2 * costs[window] / (left->energy[probe] + right->energy[window]);
}

/* The disparity of the left band's window, or NaN if it has no clear match. */
static float match(const band *left, int probe, const band *right) {
    float costs[MOST_COLUMNS];
    compare_along_row(left, probe, right, costs);
    int best = 0;
    for (int window = 1; window < right->windows; window++)
        if (costs[window] < costs[best])
            best = window;
    if (best == 0 || best == right->windows - 1 || !(costs[best] < WORST_COST))
        return NAN;
    for (int window = 0; window < right->windows; window++)
        if (abs(window - best) > 2 && costs[window] < RIVAL_RATIO * costs[best] + RIVAL_MARGIN)
            return NAN;
    const float curvature = costs[best - 1] + costs[best + 1] - 2 * costs[best];
    return (float)(probe - best) - (costs[best - 1] - costs[best + 1]) / (2 * curvature);
}

static int strongest_edge(const band *strip, int first, int end) {
    int strongest = first;
    for (int window = first; window < end; window++)
        if (strip->edge[window] > strip->edge[strongest])
            strongest = window;
    return strongest;
}

/* Small images get a coarser grid, so that no two probes are nearly the same window. */
static void probe_grid(const plane *eyes, float found[GRID][GRID]) {
    const int tops = eyes[0].rows - HEIGHT + 1;
    const int windows = eyes[0].columns - WIDTH + 1;
    const int rows = (int)st_min(GRID, st_parts(tops, HEIGHT));
    const int columns = (int)st_min(GRID, st_parts(windows, WIDTH));
    for (int row = 0; row < rows && windows > 0; row++) {
        band left;
        band right;
        measure_band(&eyes[0], (2 * row + 1) * tops / (2 * rows), &left);
        measure_band(&eyes[1], (2 * row + 1) * tops / (2 * rows), &right);
        const float faintest = FAINTEST_EDGE * left.edge[strongest_edge(&left, 0, windows)];
        for (int column = 0; column < columns; column++) {
            const int probe =
                strongest_edge(&left, column * windows / columns, (column + 1) * windows / columns);
            if (left.edge[probe] > faintest)
                found[row][column] = match(&left, probe, &right);
        }
    }
}

/* A wrong match seldom agrees with those around it. */
static bool is_confirmed(float found[GRID][GRID], int row, int column) {
    int agreeing = 0; /* itself included */
    for (int64_t i = st_max(row - 1, 0); i <= st_min(row + 1, GRID - 1); i++)
        for (int64_t j = st_max(column - 1, 0); j <= st_min(column + 1, GRID - 1); j++)
            agreeing += fabsf(found[i][j] - found[row][column]) <= NEIGHBOR_GAP;
    return agreeing > 2;
}

st_status st_probe_pair(const st_tensor *left, const st_tensor *right, st_matches *matches) {
    const int factor = (int)st_parts(left->shape[2], MOST_COLUMNS);
    ST_ARENA(memory, &st_host_heap);
    plane eyes[2];
    ST_TRY(shrink(left, factor, &memory, &eyes[0]));
    ST_TRY(shrink(right, factor, &memory, &eyes[1]));

    float found[GRID][GRID];
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++)
            found[row][column] = NAN;
    probe_grid(eyes, found);
    matches->count = 0;
    matches->error = (float)factor / 2;
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++)
            if (is_confirmed(found, row, column))
                matches->disparities[matches->count++] = (float)factor * found[row][column];
    return ST_OK;
}
