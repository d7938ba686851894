/* libgomp is not built for ThreadSanitizer. Linked into the command, this tells the sanitizer of
 * the order that OpenMP guarantees: at both ends of a parallel region, and around a critical
 * section. */
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

typedef void region_body(void *data);

void GOMP_parallel(region_body *body, void *data, unsigned threads, unsigned flags);
void GOMP_critical_name_start(void **name);
void GOMP_critical_name_end(void **name);

typedef struct {
    region_body *body;
    void *data;
    char start, end; /* apart, so that no thread of the region counts as coming after another */
} region;

static void run_in_order(void *shared) {
    region *own = shared;
    __tsan_acquire(&own->start);
    own->body(own->data);
    __tsan_release(&own->end);
}

void GOMP_parallel(region_body *body, void *data, unsigned threads, unsigned flags) {
    typeof(GOMP_parallel) *next = dlsym(RTLD_NEXT, __func__);
    region shared = {.body = body, .data = data};
    __tsan_release(&shared.start);
    next(run_in_order, &shared, threads, flags);
    __tsan_acquire(&shared.end);
}

void GOMP_critical_name_start(void **name) {
    typeof(GOMP_critical_name_start) *next = dlsym(RTLD_NEXT, __func__);
    next(name);
    __tsan_acquire((void *)name);
}

void GOMP_critical_name_end(void **name) {
    typeof(GOMP_critical_name_end) *next = dlsym(RTLD_NEXT, __func__);
    __tsan_release((void *)name);
    next(name);
}
