#pragma once

#include "core/memory.h"

/* The card's memory. Its `cache_limit` is set when the plug-in opens. */
extern st_heap device_heap;
