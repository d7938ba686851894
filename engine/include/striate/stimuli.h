/* Datasets that the engine draws itself. Part of striate.h. */
#pragma once

/* Two parallel eyes at x = -eye_offset (left) and +eye_offset look along z, with y upward. Their
 * images are shifted so that disparity is zero at z = fixation. */
typedef struct {
    int32_t side;        /* of the square images, in pixels */
    double focal_length; /* in pixels */
    double eye_offset, fixation;
    double background;
    double wall;             /* the z of what lies behind a solid of dots */
    double ambient, diffuse; /* a surface shows ambient + diffuse * max(normal . light, 0) */
    double light[3];         /* the unit vector toward a distant lamp */
} st_stage;

const st_stage *st_solids_stage(void);

/* The cube [-1, 1]^3, or the cylinder around its y axis that fits it, scaled, turned and moved. */
typedef struct {
    bool is_cylinder;
    double half_size;
    double axes[3][3]; /* where the solid's own x, y and z point */
    double centre[3];
} st_solid;

typedef enum {
    ST_TASK_SHAPE,    /* cubes and cylinders in turn */
    ST_TASK_DISTANCE, /* near and far cylinders in turn */
} st_solids_task;

typedef enum {
    ST_SHADED,
    ST_DOTS,                /* random dots on the solid and on a wall behind it */
    ST_ANTICORRELATED_DOTS, /* the same, with the right eye's contrast reversed */
} st_surface;

typedef struct {
    st_solids_task task;
    uint64_t seed;
    bool size_cue; /* far solids look smaller, instead of being scaled with their distance */
    st_surface surface;
    int32_t dot_size; /* in the left eye's pixels */
} st_solids;

/* The solid that an item shows. */
st_solid st_solids_draw(const st_solids *solids, int64_t index);

st_status st_solids_pairs(const st_solids *solids, int64_t size, st_dataset **data);

/* Two features an item: the left eye's disparity, and 1 on the solid. Both are 0 beside it. */
st_status st_solids_truths(const st_solids *solids, int64_t size, st_dataset **data);

enum { ST_LEAVES_CLASSES = 4 };

/* Dead-leaves scenes of side x side pixels. The items go through the classes in turn: mostly discs,
 * blocks, upright sticks and lying sticks. */
typedef struct {
    uint64_t seed;
    int32_t side;
} st_leaves;

st_status st_leaves_images(const st_leaves *leaves, int64_t size, st_dataset **data);
