/* The card that the shim pretends to be: by default the smallest that Striate supports. */
#include <stdio.h>
#include <stdlib.h>

#include "shim.h"

static int number_in(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, nullptr, 10) : otherwise;
}

static shim::thread_order order_in(const char *variable) {
    const char *text = getenv(variable);
    if (text && strcmp(text, "forward") == 0)
        return shim::thread_order::forward;
    if (text && strcmp(text, "reverse") == 0)
        return shim::thread_order::reverse;
    return shim::thread_order::shuffled;
}

static shim::card_settings read_settings() {
    shim::card_settings card;
    card.driver = number_in("STRIATE_SHIM_DRIVER", CUDART_VERSION);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    card.cards = visible && !*visible ? 0 : 1;
    card.capability = number_in("STRIATE_SHIM_CAPABILITY", 75);
    card.memory_bytes = (size_t)number_in("STRIATE_SHIM_MEGABYTES", 1024) << 20;
    card.shared_bytes = card.capability >= 90 ? 227 << 10 : 64 << 10;
    card.order = order_in("STRIATE_SHIM_ORDER");
    return card;
}

const shim::card_settings &shim::settings() {
    static const card_settings card = read_settings();
    return card;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = shim::settings().driver;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = shim::settings().cards;
    return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /*device*/) {
    snprintf(properties->name, sizeof properties->name, "host shim");
    properties->major = shim::settings().capability / 10;
    properties->minor = shim::settings().capability % 10;
    properties->multiProcessorCount = 2;
    properties->sharedMemPerBlockOptin = shim::settings().shared_bytes;
    return cudaSuccess;
}
