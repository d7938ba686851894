/* Runs the threads of a block as fibers. Each runs until it must wait, and the lanes that a warp
 * releases go first, so warps drift as far apart as the barriers let them. */
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <numeric>

#include "core/random.h"
#include "shim.h"

constexpr int MOST_THREADS = 1024;
/* No power of two, or the stacks would fight for the cache. */
constexpr int STACK_BYTES = (256 << 10) + 320;

struct fiber {
    void *context[5]; /* as __builtin_setjmp wants it */
    uint3 index;
    unsigned mask; /* this and the next two are what it brought to meet_warp */
    uint64_t value;
    int source_lane;
    shim::warp_answer answer;
};

/* A bit for each lane. */
struct warp {
    unsigned alive, waiting;
};

static fiber fibers[MOST_THREADS], launcher;
static warp warps[MOST_THREADS / warpSize];
static int ready[MOST_THREADS], ready_count; /* the last runs next */
static int at_barrier[MOST_THREADS], barrier_count;
static int running, alive_count, votes, counted_votes;
static const std::function<void()> *thread_body;

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

/* swapcontext makes a system call each time, which these builtins do not. They must be in
 * different functions. */
[[noreturn, gnu::noinline]] static void resume(fiber *target) {
    __builtin_longjmp(target->context, 1);
}

[[gnu::noinline]] static void switch_to(fiber *target, fiber *from) {
    if (__builtin_setjmp(from->context) == 0)
        resume(target);
}

static void run_next(fiber *from) {
    if (alive_count == 0)
        return switch_to(&launcher, from);
    if (ready_count == 0)
        shim::fail("threads wait for each other at different barriers or shuffles");
    running = ready[--ready_count];
    threadIdx = fibers[running].index;
    switch_to(&fibers[running], from);
}

/* Puts the threads that became ready from `first` on in the order in which they are to run. */
static void arrange_ready(int first) {
    static st_random random;
    static const shim::thread_order order = shim::settings().order;
    int *threads = ready + first;
    const int count = ready_count - first;
    if (order == shim::thread_order::forward) {
        std::sort(threads, threads + count, std::greater<>());
    } else if (order == shim::thread_order::reverse) {
        std::sort(threads, threads + count);
    } else {
        for (int i = 1; i < count; i++)
            std::swap(threads[i], threads[(st_random_bits(&random) >> 32) * (i + 1) >> 32]);
    }
}

static void release_block_if_met() {
    if (barrier_count < alive_count)
        return;
    std::copy_n(at_barrier, barrier_count, ready);
    ready_count = barrier_count;
    counted_votes = votes;
    barrier_count = votes = 0;
    arrange_ready(0);
}

static void release_lanes_if_met(unsigned mask) {
    warp *own = &warps[running / warpSize];
    const unsigned members = mask & own->alive;
    if ((own->waiting & members) != members)
        return;
    const int first_thread = running - shim::lane();
    fiber *lanes = &fibers[first_thread];
    unsigned ballot = 0;
    for (unsigned left = members; left; left &= left - 1) {
        const int lane = __builtin_ctz(left);
        if (lanes[lane].mask != mask)
            return;
        ballot |= (unsigned)(lanes[lane].value != 0) << lane;
    }
    const int first_ready = ready_count;
    for (unsigned left = members; left; left &= left - 1) {
        const int lane = __builtin_ctz(left), source = lanes[lane].source_lane;
        lanes[lane].answer = {members >> source & 1 ? lanes[source].value : shim::POISON, ballot};
        ready[ready_count++] = first_thread + lane;
    }
    own->waiting &= ~members;
    arrange_ready(first_ready);
}

int shim::lane() {
    return running & (warpSize - 1);
}

int shim::meet_block(bool vote) {
    votes += vote;
    at_barrier[barrier_count++] = running;
    release_block_if_met();
    run_next(&fibers[running]);
    return counted_votes;
}

shim::warp_answer shim::meet_warp(unsigned mask, uint64_t value, int source_lane) {
    if (!(mask >> lane() & 1))
        fail("a lane is not in its own mask");
    fiber *self = &fibers[running];
    self->mask = mask;
    self->value = value;
    self->source_lane = source_lane;
    warps[running / warpSize].waiting |= 1U << lane();
    release_lanes_if_met(mask);
    run_next(self);
    return self->answer;
}

/* Nobody waits for a thread that has returned. */
static void retire() {
    warp *own = &warps[running / warpSize];
    own->alive &= ~(1U << shim::lane());
    alive_count--;
    for (unsigned left = own->waiting; left; left &= (left - 1) & own->waiting)
        release_lanes_if_met(fibers[running - shim::lane() + __builtin_ctz(left)].mask);
    release_block_if_met();
}

/* A fiber is made once, and then serves the same thread of every block. */
static void serve(int thread) {
    switch_to(&launcher, &fibers[thread]);
    while (true) {
        (*thread_body)();
        retire();
        run_next(&fibers[thread]);
    }
}

[[gnu::noinline]] static void start_fiber(int thread, char *stack) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stack, 0, STACK_BYTES};
    makecontext(&context, (void (*)())serve, 1, thread);
    if (__builtin_setjmp(launcher.context) == 0)
        setcontext(&context);
}

static void start_fibers() {
    const size_t bytes = (size_t)MOST_THREADS * STACK_BYTES;
    char *stacks = shim::reserve(bytes);
    if (!stacks || mprotect(stacks, bytes, PROT_READ | PROT_WRITE) != 0)
        shim::fail("there is no room for the fibers' stacks");
    madvise(stacks, bytes, MADV_NOHUGEPAGE); /* little of each is touched */
    for (int thread = 0; thread < MOST_THREADS; thread++)
        start_fiber(thread, stacks + (size_t)thread * STACK_BYTES);
}

void shim::run_block(const std::function<void()> &thread) {
    if (!thread_body)
        start_fibers();
    thread_body = &thread;
    alive_count = 0;
    for (unsigned z = 0; z < blockDim.z; z++)
        for (unsigned y = 0; y < blockDim.y; y++)
            for (unsigned x = 0; x < blockDim.x; x++)
                fibers[alive_count++].index = {x, y, z};
    for (int first = 0; first < alive_count; first += warpSize)
        warps[first / warpSize] = {~0U >> max(first + warpSize - alive_count, 0), 0};
    ready_count = alive_count;
    std::iota(ready, ready + ready_count, 0);
    arrange_ready(0);
    run_next(&launcher);
}
