#include "cpu/fourier.h"

constexpr int CACHE_LINE = 64;
constexpr int QUARTER = 4;
static_assert(QUARTER * QUARTER == LONG_ROUND);

/* Swaps the lanes and the places of LANES values. `target` may be `source`. */
ALWAYS_INLINE void transpose(const st_complex *source, st_complex *target) {
    vec re[LANES], im[LANES];
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        re[i] = source[i].re;
    vec_transpose(re);
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        im[i] = source[i].im;
    vec_transpose(im);
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        target[i] = (st_complex){re[i], im[i]};
}

/* The values of a long round are kept by quarter: 0, 4, 8, 12, then 1, 5, 9, 13, and so on. This
 * gives the number of the value at a place, and the reverse. */
static inline int by_quarter(int place) {
    return place / QUARTER + place % QUARTER * QUARTER;
}

void spectrum_set_columns(spectrum *target, int left, const strip *columns) {
    for (int index = 0; index < STRIPS; index++) {
        st_complex rows[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            const int number = by_quarter(index % STRIPS_A_SET * LANES + lane);
            rows[lane] = columns->at[index / STRIPS_A_SET + number * SHORT_ROUND];
        }
        transpose(rows, rows);
        for (int x = left; x < left + LANES; x++)
            target->strips[index].at[x % SHORT_ROUND * LONG_ROUND + by_quarter(x / SHORT_ROUND)] =
                rows[x - left];
    }
}

ALWAYS_INLINE void load(st_complex *values, int count, const st_complex *source, int64_t stride) {
    ST_UNROLL
    for (int i = 0; i < count; i++)
        values[i] = st_copy(&source[i * stride]);
}

ALWAYS_INLINE void store(const st_complex *values, int count, st_complex *target, int64_t stride) {
    ST_UNROLL
    for (int i = 0; i < count; i++)
        target[i * stride] = st_copy(&values[i]);
}

/* A long round does not fit in the registers. So each quarter has a round of its own as soon as it
 * is loaded, and this joins them: result k goes to strips[k / side].at[first + k % side]. */
ALWAYS_INLINE void join_quarters(const st_complex quarters[LONG_ROUND], strip *strips, int first,
                                 int side) {
    ST_UNROLL
    for (int k = 0; k < QUARTER; k++) {
        st_complex values[QUARTER];
        load(values, QUARTER, &quarters[k], QUARTER);
        st_round(values, QUARTER, k * SHORT_ROUND, k == 0);
        ST_UNROLL
        for (int i = 0; i < QUARTER; i++) {
            const int result = k + i * QUARTER;
            strips[result / side].at[first + result % side] = st_copy(&values[i]);
        }
    }
}

/* Of `source`, times `factor` unless that is nullptr. `target` may be `source`. */
ALWAYS_INLINE void first_rounds(const strip *source, const strip *factor, strip *target) {
    for (int first = 0; first < ST_TILE; first += LONG_ROUND) {
        st_complex values[LONG_ROUND];
        ST_UNROLL
        for (int start = 0; start < LONG_ROUND; start += QUARTER) {
            ST_UNROLL
            for (int p = start; p < start + QUARTER; p++) {
                values[p] = st_copy(&source->at[first + p]);
                if (factor)
                    values[p] = st_product(values[p], factor->at[first + p]);
            }
            st_first_round(&values[start], QUARTER);
        }
        join_quarters(values, target, first, LONG_ROUND);
    }
}

static void sum_products(const spectrum *a, const spectrum *b, int count, int index, strip *sums) {
    memset(sums, 0, sizeof *sums);
    for (int i = 0; i < count; i++) {
        const st_complex *left = a[i].strips[index].at, *right = b[i].strips[index].at;
        for (int place = 0; place < ST_TILE; place++)
            sums->at[place] = st_add_product(sums->at[place], left[place], right[place]);
    }
}

static void second_rounds(strip *rows) {
    for (int k = 0; k < LONG_ROUND; k++) {
        st_complex values[SHORT_ROUND];
        load(values, SHORT_ROUND, &rows->at[k], LONG_ROUND);
        st_second_round(values, SHORT_ROUND, k);
        store(values, SHORT_ROUND, &rows->at[k], LONG_ROUND);
    }
}

ALWAYS_INLINE void prefetch(const st_complex *values, int count) {
    ST_UNROLL
    for (size_t offset = 0; offset < count * sizeof *values; offset += CACHE_LINE)
        __builtin_prefetch((const char *)values + offset);
}

/* Turns a set of transformed rows into columns, and takes those through their first round. It works
 * in place: result k of the columns from `left` on is at set[k / LANES].at[left + k % LANES].
 * The shuffles leave time to fetch the `upcoming` set of a spectrum. */
static void turn_set(strip set[STRIPS_A_SET], int columns, const strip upcoming[STRIPS_A_SET]) {
    for (int left = 0; left < columns; left += LANES) {
        st_complex values[LONG_ROUND];
        ST_UNROLL
        for (int64_t part = 0; part < STRIPS_A_SET; part++) {
            transpose(&set[part].at[left], &values[part * LANES]);
            prefetch(&upcoming[part].at[left], LANES);
            ST_UNROLL
            for (int start = 0; start < LANES; start += QUARTER)
                st_first_round(&values[part * LANES + start], QUARTER);
        }
        join_quarters(values, set, left, LANES);
    }
}

static const strip *set_after(const spectrum *source, int64_t q) {
    return &source->strips[(q + 1) % SHORT_ROUND * STRIPS_A_SET];
}

void start_transform(const spectrum *source, transform_memory *memory) {
    for (int q = 0; q < SHORT_ROUND; q++) {
        for (int part = 0; part < STRIPS_A_SET; part++) {
            strip *rows = &memory->sets[q][part];
            first_rounds(&source->strips[q * STRIPS_A_SET + part], nullptr, rows);
            second_rounds(rows);
        }
        turn_set(memory->sets[q], ST_TILE, set_after(source, q));
    }
}

void start_transform_of_products(const spectrum *a, const spectrum *b, int count, int columns,
                                 transform_memory *memory) {
    for (int q = 0; q < SHORT_ROUND; q++) {
        for (int part = 0; part < STRIPS_A_SET; part++) {
            const int index = q * STRIPS_A_SET + part;
            strip *rows = &memory->sets[q][part];
            if (count == 1) {
                first_rounds(&a->strips[index], &b->strips[index], rows);
            } else {
                sum_products(a, b, count, index, rows);
                first_rounds(rows, nullptr, rows);
            }
            second_rounds(rows);
        }
        turn_set(memory->sets[q], columns, set_after(b, q));
    }
}

strip *finish_columns(transform_memory *memory, int left) {
    for (int k = 0; k < LONG_ROUND; k++) {
        st_complex values[SHORT_ROUND];
        ST_UNROLL
        for (int q = 0; q < SHORT_ROUND; q++)
            values[q] = st_copy(&memory->sets[q][k / LANES].at[left + k % LANES]);
        st_second_round(values, SHORT_ROUND, k);
        store(values, SHORT_ROUND, &memory->columns.at[k], LONG_ROUND);
    }
    return &memory->columns;
}
