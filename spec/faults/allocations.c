/* Preloaded, this makes chosen allocations fail, and counts those that are never freed. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* From now on, allocations `first` to `last` fail, counted from 1. */
void faults_begin(int64_t first, int64_t last);

/* Gives the number of allocations since then. */
int64_t faults_end(void);

/* The library that made one of them that has not been freed, counted from 0; or nullptr. */
const char *faults_unfreed(int number);

constexpr int MOST_WATCHED = 1 << 16;

typedef struct {
    const void *data, *caller;
} allocation;

static atomic_bool is_counting;
static _Atomic int64_t *count; /* shared with child processes */
static _Atomic int64_t first_failing, last_failing;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation watched[MOST_WATCHED];
static _Atomic int watched_count;

void faults_begin(int64_t first, int64_t last) {
    if (!count)
        count =
            mmap(nullptr, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *count = watched_count = 0;
    first_failing = first;
    last_failing = last;
    is_counting = true;
}

int64_t faults_end(void) {
    is_counting = false;
    return *count;
}

static const char *library_at(const void *address) {
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 ? object.dlfo_link_map->l_name : "";
}

const char *faults_unfreed(int number) {
    return number < watched_count ? library_at(watched[number].caller) : nullptr;
}

/* These end the process, with a message, if they get no memory. */
static bool is_spared(const void *caller) {
    static const char *const LIBRARIES[] = {"/libgomp", "/libopenblas", "/cjson", "/ld-linux"};
    for (size_t i = 0; i < sizeof LIBRARIES / sizeof *LIBRARIES; i++)
        if (strstr(library_at(caller), LIBRARIES[i]))
            return true;
    return false;
}

static bool must_fail(const void *caller) {
    if (!is_counting || is_spared(caller))
        return false;
    const int64_t number = ++*count;
    if (number < first_failing || number > last_failing)
        return false;
    errno = ENOMEM;
    return true;
}

static void *watch(void *data, const void *caller) {
    if (!data || !is_counting || is_spared(caller))
        return data;
    pthread_mutex_lock(&lock);
    if (watched_count == MOST_WATCHED)
        abort();
    watched[watched_count++] = (allocation){data, caller};
    pthread_mutex_unlock(&lock);
    return data;
}

static void forget(const void *data) {
    if (watched_count == 0)
        return;
    pthread_mutex_lock(&lock);
    for (int i = watched_count - 1; i >= 0; i--) {
        if (watched[i].data == data) {
            watched[i] = watched[--watched_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

/* Declares `next` as the function that this one stands in for: libc's, or a sanitizer's. */
#define NEXT(function)                                                                             \
    static typeof(function) *next;                                                                 \
    if (!next)                                                                                     \
    next = dlsym(RTLD_NEXT, #function)

/* dlsym frees its last message, so free must be found before there is one. */
static void find_free_early(void) {
    void *volatile nothing = nullptr;
    free(nothing);
}

void *malloc(size_t size) {
    find_free_early();
    NEXT(malloc);
    const void *caller = __builtin_return_address(0);
    return must_fail(caller) ? nullptr : watch(next(size), caller);
}

void *calloc(size_t nmemb, size_t size) {
    NEXT(calloc);
    const void *caller = __builtin_return_address(0);
    return must_fail(caller) ? nullptr : watch(next(nmemb, size), caller);
}

void *realloc(void *ptr, size_t size) {
    NEXT(realloc);
    const void *caller = __builtin_return_address(0);
    if (must_fail(caller))
        return nullptr;
    forget(ptr);
    return watch(next(ptr, size), caller);
}

int posix_memalign(void **memptr, size_t alignment, size_t size) {
    NEXT(posix_memalign);
    const void *caller = __builtin_return_address(0);
    const int code = must_fail(caller) ? ENOMEM : next(memptr, alignment, size);
    if (code == 0)
        watch(*memptr, caller);
    return code;
}

void free(void *ptr) {
    NEXT(free);
    if (!ptr)
        return;
    forget(ptr);
    next(ptr);
}
