/* Dead leaves: opaque shapes of random grey, dropped on each other. With radii of density 1 / r^3
 * such a scene looks alike at every scale, as photographs do. */
#include "core/random.h"
#include "data/dataset.h"

constexpr int LEAVES_STREAM = 0x1eaf0;

constexpr double LEAST_RADIUS = 3.0;
constexpr double LARGEST_RADIUS = 24.0;
constexpr double LEAVES_PER_PIXEL = 0.06; /* enough to cover the ground several times */

/* A box with rounded corners. Lengths are halves, in radii; angles are from the horizontal. */
typedef struct {
    double length, width, rounding;
    double angle, scatter;
} leaf_kind;

static const leaf_kind kinds[ST_LEAVES_CLASSES] = {
    {.length = 1, .width = 1, .rounding = 1},
    {.length = 1, .width = 0.8, .scatter = 0.08},
    {.length = 2, .width = 0.4, .rounding = 0.4, .angle = M_PI / 2, .scatter = 0.5},
    {.length = 2, .width = 0.4, .rounding = 0.4, .scatter = 0.5},
};

typedef struct {
    float x, y, cosine, sine;
    float length, width; /* of the sharp box within */
    float rounding;      /* how far the leaf reaches beyond that box */
    float grey;
} leaf;

static double draw_radius(st_random *random) {
    const double tail = pow(LEAST_RADIUS / LARGEST_RADIUS, 2);
    return LEAST_RADIUS / sqrt(tail + (1 - tail) * st_random_uniform(random));
}

/* Leaves also fall around the image, so that its border is covered like its middle. */
static leaf draw_leaf(const leaf_kind *kind, int side, st_random *random) {
    const double radius = draw_radius(random);
    const double angle = kind->angle + kind->scatter * (2 * st_random_uniform(random) - 1);
    leaf drawn = {
        .cosine = (float)cos(angle),
        .sine = (float)sin(angle),
        .length = (float)(radius * (kind->length - kind->rounding)),
        .width = (float)(radius * (kind->width - kind->rounding)),
        .rounding = (float)(radius * kind->rounding),
    };
    drawn.x = (float)((side + 2 * LARGEST_RADIUS) * st_random_uniform(random) - LARGEST_RADIUS);
    drawn.y = (float)((side + 2 * LARGEST_RADIUS) * st_random_uniform(random) - LARGEST_RADIUS);
    drawn.grey = (float)st_random_uniform(random);
    return drawn;
}

/* Unlike fmaxf, this vectorises. */
static float positive_part(float value) {
    return (value + fabsf(value)) / 2;
}

/* The share of a pixel that the leaf hides falls from 1 to 0 over the pixel beyond its outline. */
static float coverage(const leaf *shape, float x, float y) {
    const float along = positive_part(fabsf(x * shape->cosine + y * shape->sine) - shape->length);
    const float across = positive_part(fabsf(y * shape->cosine - x * shape->sine) - shape->width);
    const float inside = shape->rounding + 1 - sqrtf(along * along + across * across);
    return 1 - positive_part(1 - positive_part(inside));
}

static void paint(leaf shape, int side, float *image) {
    const float cosine = fabsf(shape.cosine);
    const float sine = fabsf(shape.sine);
    const float reach_x = shape.length * cosine + shape.width * sine + shape.rounding + 1;
    const float reach_y = shape.length * sine + shape.width * cosine + shape.rounding + 1;
    const int left = (int)fmaxf(shape.x - reach_x, 0);
    const int right = (int)fminf(shape.x + reach_x + 1, (float)side);
    const int bottom = (int)fminf(shape.y + reach_y + 1, (float)side);
    for (int row = (int)fmaxf(shape.y - reach_y, 0); row < bottom; row++) {
        float *pixels = image + (int64_t)row * side;
        for (int column = left; column < right; column++) {
            const float share = coverage(&shape, (float)column - shape.x, (float)row - shape.y);
            pixels[column] += share * (shape.grey - pixels[column]);
        }
    }
}

typedef struct {
    st_dataset base;
    st_leaves leaves;
} scene_set;

static st_status read_scene(const st_dataset *data, int64_t index, [[maybe_unused]] int eye,
                            st_tensor **result) {
    const st_leaves *leaves = &((const scene_set *)data)->leaves;
    const int side = leaves->side;
    ST_TENSOR(image);
    ST_TRY(st_tensor_new(ST_CPU, 3, (int64_t[]){1, side, side}, &image));
    ST_TRY(st_tensor_fill(image, 0.5F));

    /* Scenes differ in how many leaves are of any kind, so that the classes shade into each other
     * as real ones do. Classes that stood wholly apart would leave LLE a disconnected graph. */
    st_random random = st_random_start(leaves->seed, LEAVES_STREAM, index, 0);
    const double purity = sqrt(st_random_uniform(&random));
    const int64_t count = (int64_t)(LEAVES_PER_PIXEL * pow(side + 2 * LARGEST_RADIUS, 2));
    for (int64_t i = 0; i < count; i++) {
        ST_TRY(st_check_interrupt());
        const int64_t kind = st_random_uniform(&random) < purity
                                 ? index % ST_LEAVES_CLASSES
                                 : st_random_below(&random, ST_LEAVES_CLASSES);
        paint(draw_leaf(&kinds[kind], side, &random), side, image->data);
    }
    *result = st_tensor_move(&image);
    return ST_OK;
}

st_status st_leaves_images(const st_leaves *leaves, int64_t size, st_dataset **data) {
    static const st_source source = {.read = read_scene, .describe = st_describe_by_number};
    if (leaves->side < 1 || leaves->side > ST_MAX_SIDE)
        return ST_FAIL(ST_INVALID, "stimuli.leaves: size must be from 1 to %d, not %d", ST_MAX_SIDE,
                       leaves->side);
    ST_TRY(st_dataset_new(&source, size, 1, sizeof(scene_set), data));
    ((scene_set *)*data)->leaves = *leaves;
    return ST_OK;
}
