/* Datasets: numbered images or pairs, made only when they are read. Part of striate.h. */
#pragma once

typedef struct st_dataset st_dataset;

void st_dataset_free(st_dataset *data);

int64_t st_dataset_size(const st_dataset *data);
int st_dataset_eyes(const st_dataset *data);

/* Writes what messages call an item, such as its path in quotes or "image 7". */
void st_dataset_describe(const st_dataset *data, int64_t index, char *text, size_t capacity);

/* One eye (0 is left) of one item, as a contiguous features x rows x columns tensor on the device
 * that holds it. It may be a view of the dataset's own storage. Safe from several threads. */
st_status st_dataset_read(const st_dataset *data, int64_t index, int eye, st_tensor **image);

/* Tries to read an item. If the fault lies in its files, or its eyes differ in size, the call
 * succeeds, `is_sound` is false and st_error() tells why. */
st_status st_dataset_check(const st_dataset *data, int64_t index, bool *is_sound);

/* The same for `count` items from `first` on, on all threads and without the reasons. */
st_status st_dataset_screen(const st_dataset *data, int64_t first, int64_t count, bool *is_sound);

/* Image files: `eyes` paths an item, left first. */
st_status st_dataset_files(const char *const *paths, int64_t size, int eyes,
                           const st_image_options *options, st_dataset **data);

enum { ST_GAP_IF_ODD = -1 };

typedef struct {
    bool is_crossed; /* the left eye's image is on the right */
    int32_t gap;     /* columns between the halves; ST_GAP_IF_ODD is 1 for an odd width, else 0 */
} st_halves;

/* Pairs that have both eyes in one file. */
st_status st_dataset_side_by_side(const char *const *paths, int64_t size, const st_halves *halves,
                                  const st_image_options *options, st_dataset **data);

/* Unicode's forms NFC and NFD, and the first with its letter case folded. */
typedef enum { ST_COMPOSED, ST_DECOMPOSED, ST_CASELESS } st_spelling;

/* Writes a file's name in one spelling, which takes up to three times the bytes. A name that is not
 * UTF-8 stays as it is. */
st_status st_name_respell(const char *name, st_spelling spelling, char *text, size_t capacity);

/* N x rows x columns or N x features x rows x columns, on any device. `right` may be NULL. The
 * dataset shares the storage of contiguous tensors. */
st_status st_dataset_tensors(const st_tensor *left, const st_tensor *right, st_dataset **data);

/* Some items of `whole`, which is kept alive, with their first `eyes` eyes. */
st_status st_dataset_select(st_dataset *whole, const int64_t *indices, int64_t size, int eyes,
                            st_dataset **data);

/* Reads all of `original`, and keeps its images on `device`. */
st_status st_dataset_cache(st_dataset *original, st_device device, st_dataset **data);

typedef struct {
    int64_t pairs; /* the most to look at; they are spread over the dataset */
    /* The base that Pyramid would make: its shorter side or its columns. Both 0 for the image. */
    int32_t base_side, base_columns;
} st_survey;

/* The disparities, in base pixels and rising order, of those edges in some pairs that have one
 * clear match; there may be none. `error` is how far a right match may be off. Runs on the host. */
st_status st_dataset_survey(const st_dataset *data, const st_survey *survey, double *error,
                            st_tensor **disparities);
