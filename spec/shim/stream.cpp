/* One stream for each host thread. Work runs as late as CUDA allows: when it is waited for. */
#include <deque>

#include "shim.h"

constexpr int MOST_QUEUED = 1024;

struct shim_event {
    uint64_t place; /* how much work had been queued when it was recorded */
};

struct work_queue {
    std::deque<std::function<void()>> waiting;
    uint64_t done = 0;

    uint64_t end() const {
        return done + waiting.size();
    }
};

static thread_local work_queue queue;

std::mutex shim::device_lock;

static cudaError_t run_until(uint64_t place) {
    for (; queue.done < place; queue.done++) {
        const std::lock_guard<std::mutex> locked(shim::device_lock);
        shim::attempt(queue.waiting.front());
        queue.waiting.pop_front();
    }
    return shim::device_status();
}

cudaError_t shim::enqueue(const std::function<void()> &work) {
    queue.waiting.push_back(work);
    return run_until(queue.waiting.size() > MOST_QUEUED ? queue.done + 1 : 0);
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
    return run_until(queue.end());
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned /*flags*/) {
    *event = new shim_event{0};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
    event->place = queue.end();
    return cudaSuccess;
}

/* For events of the calling thread's own stream. */
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return run_until(event->place);
}
