#include "cpu/fourier.h"

constexpr int CACHE_LINE = 64;

/* Swaps the lanes and the places of LANES values, which lie `stride` apart in `source`. */
ALWAYS_INLINE void transpose(const st_complex *source, int64_t stride, st_complex *target) {
    vec re[LANES], im[LANES];
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        re[i] = source[i * stride].re;
    vec_transpose(re);
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        im[i] = source[i * stride].im;
    vec_transpose(im);
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        target[i] = (st_complex){re[i], im[i]};
}

void spectrum_set_columns(spectrum *target, int left, const strip *columns) {
    for (int index = 0; index < STRIPS; index++) {
        const int first_row = index / STRIPS_A_SET + index % STRIPS_A_SET * LANES * SHORT_ROUND;
        st_complex rows[LANES];
        transpose(&columns->at[first_row], SHORT_ROUND, rows);
        for (int x = left; x < left + LANES; x++)
            target->strips[index].at[x % SHORT_ROUND * LONG_ROUND + x / SHORT_ROUND] =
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

/* `target` may be `source`. */
static void first_rounds(const strip *source, strip *target) {
    for (int first = 0; first < ST_TILE; first += LONG_ROUND) {
        st_complex values[LONG_ROUND];
        load(values, LONG_ROUND, &source->at[first], 1);
        st_first_round(values, LONG_ROUND);
        store(values, LONG_ROUND, &target->at[first], 1);
    }
}

static void first_rounds_of_product(const strip *a, const strip *b, strip *target) {
    for (int first = 0; first < ST_TILE; first += LONG_ROUND) {
        st_complex values[LONG_ROUND];
        ST_UNROLL
        for (int p = 0; p < LONG_ROUND; p++)
            values[p] = st_product(a->at[first + p], b->at[first + p]);
        st_first_round(values, LONG_ROUND);
        store(values, LONG_ROUND, &target->at[first], 1);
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
            transpose(&set[part].at[left], 1, &values[part * LANES]);
            prefetch(&upcoming[part].at[left], LANES);
        }
        st_first_round(values, LONG_ROUND);
        ST_UNROLL
        for (int64_t part = 0; part < STRIPS_A_SET; part++)
            store(&values[part * LANES], LANES, &set[part].at[left], 1);
    }
}

static const strip *set_after(const spectrum *source, int64_t q) {
    return &source->strips[(q + 1) % SHORT_ROUND * STRIPS_A_SET];
}

void start_transform(const spectrum *source, transform_memory *memory) {
    for (int q = 0; q < SHORT_ROUND; q++) {
        for (int part = 0; part < STRIPS_A_SET; part++) {
            strip *rows = &memory->sets[q][part];
            first_rounds(&source->strips[q * STRIPS_A_SET + part], rows);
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
                first_rounds_of_product(&a->strips[index], &b->strips[index], rows);
            } else {
                sum_products(a, b, count, index, rows);
                first_rounds(rows, rows);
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
