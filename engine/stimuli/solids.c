/* The stereo experiment's scenes: one shaded cube or cylinder in a random pose. */
#include "core/random.h"
#include "data/dataset.h"
#include "stimuli/ray_caster.h"

constexpr int SOLIDS_STREAM = 0x501d0;
constexpr int DOTS_STREAM = 0xd0750;

constexpr double MIDDLE_DISTANCE = 9.0;
constexpr double LARGEST_TILT = 0.7;   /* radians */
constexpr double LARGEST_SHIFT = 20.0; /* pixels from the centre of the left image, each way */

static double between(st_random *random, double low, double high) {
    return low + (high - low) * st_random_uniform(random);
}

/* Turns the solid in the plane of two of the stage's axes. */
static void turn(st_solid *solid, int from, int to, double angle) {
    for (int i = 0; i < 3; i++) {
        double *axis = solid->axes[i];
        const double along = axis[from];
        axis[from] = along * cos(angle) - axis[to] * sin(angle);
        axis[to] = along * sin(angle) + axis[to] * cos(angle);
    }
}

st_solid st_solids_draw(const st_solids *solids, int64_t index) {
    st_random random = st_random_start(solids->seed, SOLIDS_STREAM + solids->task, index, 0);
    const bool is_second_class = index % 2 != 0;
    st_solid solid = {.is_cylinder = true, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    double z;
    if (solids->task == ST_TASK_SHAPE) {
        solid.is_cylinder = is_second_class;
        z = between(&random, 8, 10);
    } else {
        z = is_second_class ? between(&random, 9.5, 10.5) : between(&random, 7.5, 8.5);
    }
    solid.half_size = between(&random, 0.6, 1.2) * (solids->size_cue ? 1 : z / MIDDLE_DISTANCE);
    turn(&solid, 2, 0, between(&random, 0, 2 * M_PI));
    turn(&solid, 1, 2, between(&random, -LARGEST_TILT, LARGEST_TILT));
    turn(&solid, 0, 1, between(&random, -LARGEST_TILT, LARGEST_TILT));

    /* The solid lies on a ray of the left eye, whose image thus says nothing about distance. */
    const st_stage *stage = st_solids_stage();
    const double across = between(&random, -LARGEST_SHIFT, LARGEST_SHIFT) / stage->focal_length;
    const double up = between(&random, -LARGEST_SHIFT, LARGEST_SHIFT) / stage->focal_length;
    solid.centre[0] = z * (across + stage->eye_offset / stage->fixation) - stage->eye_offset;
    solid.centre[1] = z * up;
    solid.centre[2] = z;
    return solid;
}

typedef struct {
    st_dataset base;
    st_solids solids;
} solid_set;

static st_status new_image(int features, st_tensor **image) {
    const int64_t side = st_solids_stage()->side;
    return st_tensor_new(ST_CPU, 3, (int64_t[]){features, side, side}, image);
}

static st_status read_eye(const st_dataset *data, int64_t index, int eye, st_tensor **image) {
    const st_solids *solids = &((const solid_set *)data)->solids;
    const st_solid solid = st_solids_draw(solids, index);
    ST_TRY(new_image(1, image));
    if (solids->surface == ST_SHADED) {
        st_cast_image(&solid, eye, (*image)->data);
        return ST_OK;
    }
    st_random random = st_random_start(solids->seed, DOTS_STREAM + solids->task, index, 0);
    const st_dots dots = {st_random_bits(&random), solids->dot_size,
                          solids->surface == ST_ANTICORRELATED_DOTS};
    st_cast_dots(&solid, eye, dots, (*image)->data);
    return ST_OK;
}

static st_status read_truth(const st_dataset *data, int64_t index, [[maybe_unused]] int eye,
                            st_tensor **image) {
    const st_solid solid = st_solids_draw(&((const solid_set *)data)->solids, index);
    ST_TRY(new_image(2, image));
    st_cast_truth(&solid, (*image)->data, (*image)->data + (*image)->stride[0]);
    return ST_OK;
}

static st_status new_set(const st_source *source, const st_solids *solids, int64_t size, int eyes,
                         st_dataset **data) {
    ST_TRY(st_dataset_new(source, size, eyes, sizeof(solid_set), data));
    ((solid_set *)*data)->solids = *solids;
    return ST_OK;
}

st_status st_solids_pairs(const st_solids *solids, int64_t size, st_dataset **data) {
    static const st_source source = {.read = read_eye, .describe = st_describe_by_number};
    if (solids->surface != ST_SHADED && solids->dot_size < 1)
        return ST_FAIL(ST_INVALID, "a dot must be 1 pixel or more, not %d", solids->dot_size);
    return new_set(&source, solids, size, 2, data);
}

st_status st_solids_truths(const st_solids *solids, int64_t size, st_dataset **data) {
    static const st_source source = {.read = read_truth, .describe = st_describe_by_number};
    return new_set(&source, solids, size, 1, data);
}
