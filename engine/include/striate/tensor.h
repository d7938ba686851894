/* Tensors: float32 views over counted storage. Part of striate.h. */
#pragma once

enum { ST_MAX_DIMS = 8 };

/* Every tensor that a call gives out is the caller's to free. A view keeps its storage alive. */
typedef struct st_tensor st_tensor;

/* A contiguous tensor whose values are not yet set. */
st_status st_tensor_new(st_device device, int dims, const int64_t *shape, st_tensor **result);
void st_tensor_free(st_tensor *tensor);

st_device st_tensor_device(const st_tensor *tensor);
int st_tensor_dims(const st_tensor *tensor);
const int64_t *st_tensor_shape(const st_tensor *tensor);
int64_t st_tensor_count(const st_tensor *tensor);

/* Copy all values from or to host memory, in row-major order. */
st_status st_tensor_write(st_tensor *tensor, const float *values);
st_status st_tensor_read(const st_tensor *tensor, float *values);

/* One value, by its place in row-major order. */
st_status st_tensor_get(const st_tensor *tensor, int64_t position, float *value);
st_status st_tensor_set(st_tensor *tensor, int64_t position, float value);

/* Views. */
st_status st_tensor_select(const st_tensor *tensor, int dim, int64_t index, st_tensor **result);
st_status st_tensor_narrow(const st_tensor *tensor, int dim, int64_t first, int64_t count,
                           st_tensor **result);

/* A view whose dimension i is the tensor's dimension order[i]. */
st_status st_tensor_permute(const st_tensor *tensor, const int *order, st_tensor **result);

/* The same values, contiguous on `device`: a view if they already are, or else a copy. */
st_status st_tensor_contiguous(const st_tensor *tensor, st_device device, st_tensor **result);

/* As st_tensor_contiguous on the tensor's own device, with another shape. */
st_status st_tensor_reshape(const st_tensor *tensor, int dims, const int64_t *shape,
                            st_tensor **result);

/* Overwrites `target` with a tensor of the same shape, from any device. */
st_status st_tensor_copy(const st_tensor *source, st_tensor *target);

st_status st_tensor_fill(st_tensor *tensor, float value);

/* Joins tensors of one device whose shapes differ only along `dim`. */
st_status st_tensor_join(const st_tensor *const *parts, int count, int dim, st_tensor **result);

/* first, first + step, ..., on the host. */
st_status st_tensor_range(double first, double step, int64_t count, st_tensor **result);

typedef enum { ST_UNIFORM, ST_NORMAL } st_distribution;

/* Values in [0, 1) or standard normal ones, on the host. `stream` tells apart one seed's users. */
st_status st_tensor_random(st_distribution distribution, uint64_t seed, uint64_t stream, int dims,
                           const int64_t *shape, st_tensor **result);
