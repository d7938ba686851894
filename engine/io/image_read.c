/* From a file to an image. The file's first bytes choose its decoder. */
#include "io/image_read.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "core/plugin_path.h"
#include "io/input.h"
#include "io/pixels.h"

constexpr int START_BYTES = 18; /* as many as any test below looks at */

static bool is_among(char byte, const char *choices) {
    return byte != '\0' && strchr(choices, byte);
}

static bool is_png(const char *start) {
    return memcmp(start, "\x89PNG", 4) == 0;
}

static bool is_jpeg(const char *start) {
    return memcmp(start, "\xff\xd8\xff", 3) == 0;
}

/* The plus is BigTIFF's. */
static bool is_tiff(const char *start) {
    return (memcmp(start, "II", 2) == 0 && is_among(start[2], "*+") && start[3] == '\0') ||
           (memcmp(start, "MM", 2) == 0 && start[2] == '\0' && is_among(start[3], "*+"));
}

/* Text may start with BM too, but has no zeros where the small size of the second header is. */
static bool is_bmp(const char *start) {
    return memcmp(start, "BM", 2) == 0 && start[14] != '\0' && memcmp(start + 15, "\0\0", 3) == 0;
}

static bool is_portable(const char *start, const char *kinds) {
    return start[0] == 'P' && is_among(start[1], kinds) && is_among(start[2], " \t\r\n#") &&
           is_among(start[3], " \t\r\n#0123456789");
}

static bool is_netpbm(const char *start) {
    return is_portable(start, "123456");
}

static bool is_pfm(const char *start) {
    return is_portable(start, "Ff");
}

typedef struct {
    bool (*matches)(const char *start);
    st_decoder *decode;
    const char *name_in_plugin; /* of the decoder, if that is not linked */
    bool has_pages;
} image_format;

static const image_format FORMATS[] = {
    {is_png, .decode = st_decode_png},
    {is_jpeg, .decode = st_decode_jpeg},
    {is_pfm, .decode = st_decode_pfm},
    {is_tiff, .name_in_plugin = "st_decode_tiff", .has_pages = true},
    {is_netpbm, .name_in_plugin = "st_decode_netpbm"},
    {is_bmp, .name_in_plugin = "st_decode_bmp"},
};

static st_status identify(FILE *file, const image_format **format) {
    char start[START_BYTES] = {};
    const size_t length = fread(start, 1, sizeof start, file);
    if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return ST_FAIL(ST_FILE_ERROR, "%s", strerror(errno));
    if (length == 0)
        return ST_FAIL(ST_FILE_ERROR, "the file is empty");
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        if (FORMATS[i].matches(start)) {
            *format = &FORMATS[i];
            return ST_OK;
        }
    }
    return ST_FAIL(ST_FILE_ERROR,
                   "it is not a PNG, JPEG, TIFF, BMP, PGM, PPM or PFM image; convert it to one");
}

static st_status find_decoder(const image_format *format, st_decoder **decode) {
    *decode = format->decode;
    if (*decode)
        return ST_OK;
    char path[PATH_MAX];
    st_plugin_path("formats", path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    *decode = library ? (st_decoder *)dlsym(library, format->name_in_plugin) : nullptr;
    if (!*decode) /* not the file's fault, so it must not be skipped for it */
        return ST_FAIL(ST_NO_DEVICE, "the plug-in for its format cannot be loaded: %s", dlerror());
    return ST_OK;
}

static st_status open_file(const char *path, FILE **file) {
    ST_TRY(st_check_is_file(path)); /* opening a pipe would wait for ever */
    *file = fopen(path, "rbe");
    if (*file)
        return ST_OK;
    const st_status status = errno == ENOMEM ? ST_NO_MEMORY : ST_FILE_ERROR;
    return ST_FAIL(status, "%s", strerror(errno));
}

bool st_image_is_known(const char *path) {
    FILE *file;
    if (open_file(path, &file) != ST_OK)
        return false;
    const image_format *format;
    const bool is_known = identify(file, &format) == ST_OK;
    fclose(file);
    return is_known;
}

static st_status decode_open_file(const st_decoding *job, st_pixels *pixels) {
    const image_format *format;
    st_decoder *decode;
    ST_TRY(identify(job->file, &format));
    ST_TRY(find_decoder(format, &decode));
    if (job->page > 1 && !format->has_pages)
        return ST_FAIL(ST_FILE_ERROR, "it has no page %d; only a TIFF has several", job->page);
    *pixels = (st_pixels){.orientation = 1, .kind = 'u', .bits = 8};
    errno = 0;
    const st_status status = decode(job, pixels);
    /* The libraries report a lack of memory as they do a damaged file. */
    if (status == ST_FILE_ERROR && errno == ENOMEM)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    return status;
}

static st_status decode_file(const char *path, st_decoding job, st_pixels *pixels) {
    ST_TRY(open_file(path, &job.file));
    const st_status status = decode_open_file(&job, pixels);
    fclose(job.file);
    return status;
}

static st_status about(const char *path, st_status status) {
    return status == ST_INTERRUPTED ? status : st_about_reading(path, status);
}

st_status st_image_read(const char *path, const st_image_options *options, st_tensor **image) {
    ST_ARENA(memory, &st_host_heap);
    st_pixels pixels = {};
    const st_decoding job = {.memory = &memory, .page = options->page};
    ST_TRY(about(path, decode_file(path, job, &pixels)));
    return about(path, st_pixels_to_image(&pixels, options, image));
}

st_status st_image_measure(const char *path, const st_image_options *options, int64_t shape[3]) {
    ST_ARENA(memory, &st_host_heap);
    st_pixels pixels = {};
    const st_decoding job = {.memory = &memory, .page = options->page, .is_trial = true};
    ST_TRY(about(path, decode_file(path, job, &pixels)));
    st_pixels_shape(&pixels, options, shape);
    ST_TENSOR(image);
    /* Only a colour that the palette lacks can fail in the conversion. */
    const bool may_lack_color = pixels.palette && pixels.colors < 1 << pixels.bits;
    return may_lack_color ? about(path, st_pixels_to_image(&pixels, options, &image)) : ST_OK;
}
