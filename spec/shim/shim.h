/* What the parts of the shim ask of each other. */
#pragma once

#include <cuda_runtime.h>

#include <mutex>

namespace shim {

/* card.cpp */

enum class thread_order { shuffled, forward, reverse };

struct card_settings {
    int driver, cards, capability;
    size_t memory_bytes, shared_bytes;
    thread_order order;
};

const card_settings &settings();

/* stream.cpp */

/* Held while the device works, and while its memory is allocated or freed. */
extern std::mutex device_lock;

/* Puts work off until the calling thread waits for it, so that a missing wait shows. */
cudaError_t enqueue(const std::function<void()> &work);

/* faults.cpp */

/* Runs work on the device, unless it has failed. As on a card, a failure lasts. */
void attempt(const std::function<void()> &work);
cudaError_t device_status();

/* Abandons the work that is being attempted. */
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *format, ...);

/* memory.cpp */

/* NaN as a float or a double, and far out of range as an index. */
constexpr uint64_t POISON = 0x7ff7a5a57ff7a5a5;

void poison(void *start, size_t bytes);

/* Address space that cannot be touched. nullptr if there is no room. */
char *reserve(size_t bytes);

/* Whether the address is in an allocation or between its guards. */
bool is_on_device(const void *address);

/* Lets a range be touched until `close_memory`. False unless one allocation holds it all. */
bool open_memory(const void *start, size_t bytes);

/* False if something was written just outside an array. */
bool close_memory();

/* fibers.cpp */

/* Runs `thread` for each thread of the block at blockIdx. */
void run_block(const std::function<void()> &thread);

/* launch.cpp */

/* nullptr between launches. */
extern const void *running_kernel;

} // namespace shim
