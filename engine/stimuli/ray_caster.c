/* Rays are traced in the solid's own frame, where it spans [-1, 1] each way. A ray advances by 1 in
 * the stage's z for each unit of its parameter, so the parameter of a hit is its depth. */
#include "stimuli/ray_caster.h"

#include <math.h>
#include <string.h>

#include "core/random.h"

constexpr int SIDE = 256;
constexpr int EDGE_SAMPLES = 4; /* each way, in a pixel that an edge crosses */

/* Faces 0, 1 and 2 are the visible ones across x, y and z. */
constexpr int NO_FACE = -1;
constexpr int CURVED_FACE = 3;

static const st_stage stage = {
    .side = SIDE,
    .focal_length = 380,
    .eye_offset = 0.3,
    .fixation = 8,
    .background = 0.1,
    .wall = 12,
    .ambient = 0.25,
    .diffuse = 0.7,
    .light = {-0.36, 0.48, -0.8},
};

const st_stage *st_solids_stage(void) {
    return &stage;
}

/* One eye, in the solid's frame. Pixel (row, column) has its centre at those coordinates. */
typedef struct {
    bool is_cylinder;
    double origin[3], light[3];
    double corner[3], down[3], across[3]; /* a ray runs along corner + row down + column across */
    int top, bottom, left, right;         /* the pixels that the solid may touch, half open */
} viewpoint;

typedef struct {
    int face;
    double depth, shade;
} hit;

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static int clamp_to_image(double coordinate) {
    return (int)fmin(fmax(coordinate, 0), SIDE);
}

/* Projects the corners of the cube, which also holds the cylinder. */
static void find_bounds(const st_solid *solid, double eye_x, double axis_column, viewpoint *view) {
    double top = INFINITY, bottom = -INFINITY, left = INFINITY, right = -INFINITY;
    for (int signs = 0; signs < 8; signs++) {
        double point[3] = {solid->centre[0] - eye_x, solid->centre[1], solid->centre[2]};
        for (int axis = 0; axis < 3; axis++)
            for (int i = 0; i < 3; i++)
                point[i] += (signs >> axis & 1 ? 1 : -1) * solid->half_size * solid->axes[axis][i];
        const double row = (SIDE - 1) / 2.0 - stage.focal_length * point[1] / point[2];
        const double column = axis_column + stage.focal_length * point[0] / point[2];
        top = fmin(top, row);
        bottom = fmax(bottom, row);
        left = fmin(left, column);
        right = fmax(right, column);
    }
    view->top = clamp_to_image(top);
    view->bottom = clamp_to_image(bottom + 2);
    view->left = clamp_to_image(left);
    view->right = clamp_to_image(right + 2);
}

static viewpoint look_at(const st_solid *solid, int eye) {
    const double middle = (SIDE - 1) / 2.0;
    const double focal = stage.focal_length;
    const double eye_x = eye == 0 ? -stage.eye_offset : stage.eye_offset;
    const double axis_column = middle + focal * eye_x / stage.fixation;
    const double origin[] = {eye_x - solid->centre[0], -solid->centre[1], -solid->centre[2]};
    const double corner[] = {-axis_column / focal, middle / focal, 1};

    viewpoint view = {.is_cylinder = solid->is_cylinder};
    for (int i = 0; i < 3; i++) {
        const double *axis = solid->axes[i];
        view.origin[i] = dot(axis, origin) / solid->half_size;
        view.corner[i] = dot(axis, corner) / solid->half_size;
        view.down[i] = -axis[1] / focal / solid->half_size;
        view.across[i] = axis[0] / focal / solid->half_size;
        view.light[i] = dot(axis, stage.light);
    }
    find_bounds(solid, eye_x, axis_column, &view);
    return view;
}

/* The stretch of a ray that is inside every bound so far, and the face at which it starts. */
typedef struct {
    double enter, leave;
    int face;
} stretch;

static inline void clip(stretch *inside, double middle, double half_length, int face) {
    if (middle - half_length > inside->enter) {
        inside->enter = middle - half_length;
        inside->face = face;
    }
    if (middle + half_length < inside->leave)
        inside->leave = middle + half_length;
}

static inline void clip_to_slab(stretch *inside, const double *origin, const double *ray,
                                int axis) {
    const double pace = 1 / (ray[axis] == 0 ? 1e-12 : ray[axis]);
    clip(inside, -origin[axis] * pace, fabs(pace), axis);
}

/* Solves |origin + t ray| = 1 in x and z. */
static inline void clip_to_tube(stretch *inside, const double *origin, const double *ray) {
    const double a = ray[0] * ray[0] + ray[2] * ray[2];
    const double b = origin[0] * ray[0] + origin[2] * ray[2];
    const double c = origin[0] * origin[0] + origin[2] * origin[2] - 1;
    const double discriminant = b * b - a * c;
    if (discriminant > 0) {
        const double pace = 1 / a;
        clip(inside, -b * pace, sqrt(discriminant) * pace, CURVED_FACE);
    } else if (c > 0) {
        inside->leave = 0;
    }
}

static inline hit trace(const viewpoint *view, double row, double column) {
    const double *origin = view->origin;
    double ray[3];
    for (int i = 0; i < 3; i++)
        ray[i] = view->corner[i] + row * view->down[i] + column * view->across[i];

    stretch inside = {0, INFINITY, NO_FACE};
    clip_to_slab(&inside, origin, ray, 1);
    if (view->is_cylinder) {
        clip_to_tube(&inside, origin, ray);
    } else {
        clip_to_slab(&inside, origin, ray, 0);
        clip_to_slab(&inside, origin, ray, 2);
    }
    if (inside.face == NO_FACE || inside.enter >= inside.leave)
        return (hit){NO_FACE, INFINITY, stage.background};

    const double depth = inside.enter;
    double facing;
    if (inside.face == CURVED_FACE)
        facing = (origin[0] + depth * ray[0]) * view->light[0] +
                 (origin[2] + depth * ray[2]) * view->light[2];
    else
        facing = origin[inside.face] > 0 ? view->light[inside.face] : -view->light[inside.face];
    return (hit){inside.face, depth, stage.ambient + stage.diffuse * (facing > 0 ? facing : 0)};
}

/* The grid of samples is sheared, so that no two share a row or a column: an upright edge then
 * moves in steps of 1/16 pixel rather than 1/4, which matters to disparity. */
static double edge_shade(const viewpoint *view, int row, int column) {
    constexpr int SAMPLES = EDGE_SAMPLES * EDGE_SAMPLES;
    double sum = 0;
    for (int i = 0; i < EDGE_SAMPLES; i++) {
        for (int j = 0; j < EDGE_SAMPLES; j++) {
            const double down = (i * EDGE_SAMPLES + j + 0.5) / SAMPLES - 0.5;
            const double across = ((j + 1) * EDGE_SAMPLES - i - 0.5) / SAMPLES - 0.5;
            sum += trace(view, row + down, column + across).shade;
        }
    }
    return sum / SAMPLES;
}

/* The upper left corners of a row of pixels, and the one beyond. */
static void trace_corners(const viewpoint *view, int row, hit *corners) {
    for (int column = view->left; column <= view->right; column++)
        corners[column] = trace(view, row - 0.5, column - 0.5);
}

/* A pixel whose corners all see one face is their mean; only the others need more rays. */
void st_cast_image(const st_solid *solid, int eye, float *image) {
    for (int i = 0; i < SIDE * SIDE; i++)
        image[i] = (float)stage.background;
    const viewpoint view = look_at(solid, eye);
    hit corners[2][SIDE + 1];
    trace_corners(&view, view.top, corners[view.top % 2]);
    for (int row = view.top; row < view.bottom; row++) {
        trace_corners(&view, row + 1, corners[(row + 1) % 2]);
        for (int column = view.left; column < view.right; column++) {
            const hit *a = &corners[0][column];
            const hit *b = &corners[1][column];
            const int face = a[0].face;
            const bool is_smooth = a[1].face == face && b[0].face == face && b[1].face == face;
            const double shade = is_smooth ? (a[0].shade + a[1].shade + b[0].shade + b[1].shade) / 4
                                           : edge_shade(&view, row, column);
            image[row * SIDE + column] = (float)shade;
        }
    }
}

static double disparity_at(double depth) {
    const double scale = 2 * stage.eye_offset * stage.focal_length;
    return scale / depth - scale / stage.fixation;
}

static hit trace_before_wall(const viewpoint *view, int row, double column) {
    const bool is_near =
        row >= view->top && row < view->bottom && column > view->left - 1 && column < view->right;
    const hit found = is_near ? trace(view, row, column) : (hit){.face = NO_FACE};
    return found.face == NO_FACE ? (hit){.face = NO_FACE, .depth = stage.wall} : found;
}

/* The share of white in a pixel centred at `column` of the left image. Each row of dots is moved by
 * a random amount, so that grey pixels at the dots' borders are as common at any disparity. */
static double whiteness(st_dots dots, bool is_hidden, int row, double column) {
    st_random of_row = st_random_start(dots.key, is_hidden, row / dots.size, 0);
    const uint64_t row_key = st_random_bits(&of_row);
    const double start = column / dots.size + st_random_uniform(&of_row);
    const double first = floor(start);
    const double share_of_first = fmin((first + 1 - start) * dots.size, 1);
    st_random of_dots = st_random_start(row_key, 0, (int64_t)first, 0);
    st_random of_next = st_random_start(row_key, 0, (int64_t)first + 1, 0);
    return share_of_first * (double)st_random_below(&of_dots, 2) +
           (1 - share_of_first) * (double)st_random_below(&of_next, 2);
}

/* What the left eye cannot see has dots of its own, which match nothing. */
static double right_whiteness(const viewpoint views[2], st_dots dots, int row, int column) {
    const double depth = trace_before_wall(&views[1], row, column).depth;
    const double left_column = column + disparity_at(depth);
    const bool is_hidden = trace_before_wall(&views[0], row, left_column).depth < depth - 1e-6;
    const double white = whiteness(dots, is_hidden, row, left_column);
    return dots.is_reversed ? 1 - white : white;
}

void st_cast_dots(const st_solid *solid, int eye, st_dots dots, float *image) {
    const viewpoint views[] = {look_at(solid, 0), look_at(solid, 1)};
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            image[row * SIDE + column] =
                (float)(eye == 0 ? whiteness(dots, false, row, column)
                                 : right_whiteness(views, dots, row, column));
}

void st_cast_truth(const st_solid *solid, float *disparity, float *mask) {
    memset(disparity, 0, sizeof(float[SIDE][SIDE]));
    memset(mask, 0, sizeof(float[SIDE][SIDE]));
    const viewpoint view = look_at(solid, 0);
    for (int row = view.top; row < view.bottom; row++) {
        for (int column = view.left; column < view.right; column++) {
            const hit found = trace(&view, row, column);
            if (found.face == NO_FACE)
                continue;
            disparity[row * SIDE + column] = (float)disparity_at(found.depth);
            mask[row * SIDE + column] = 1;
        }
    }
}
