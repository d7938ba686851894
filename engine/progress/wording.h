/* What the progress line says. */
#pragma once

#include "striate.h"

constexpr int LINE_CAPACITY = 256;

typedef struct {
    char text[LINE_CAPACITY];
} line_text;

/* Such as "fitting ICA: sampling: 120/300 images, 41/s, 5 s left", in at most `width` bytes; or
 * nothing, while all tasks are young. */
line_text describe_tasks(const st_progress *tasks, int count, double now, int width);
