#include "wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Seconds for which a task goes unmentioned, so that brief ones never flash by. */
constexpr double DELAY = 0.5;
constexpr int MINUTE = 60;
constexpr int HOUR = 60 * MINUTE;

[[gnu::format(printf, 2, 3)]] static void append(line_text *line, const char *format, ...) {
    const size_t length = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, arguments);
    va_end(arguments);
}

static void append_duration(line_text *line, int64_t seconds) {
    if (seconds < MINUTE)
        append(line, "%" PRId64 " s", seconds);
    else if (seconds < HOUR)
        append(line, "%" PRId64 " min %" PRId64 " s", seconds / MINUTE, seconds % MINUTE);
    else
        append(line, "%" PRId64 " h %" PRId64 " min", seconds / HOUR, seconds % HOUR / MINUTE);
}

static void append_rate(line_text *line, double rate) {
    if (rate >= 10)
        append(line, "%.0f/s, ", rate);
    else if (rate >= 1)
        append(line, "%.1f/s, ", rate);
    else
        append(line, "%.1f s each, ", 1 / rate);
}

static line_text describe_count(const st_progress *task, double now) {
    line_text line = {};
    const double seconds = now - task->began;
    if (task->total > 0)
        append(&line, "%" PRId64 "/%" PRId64 " %s, ", task->done, task->total, task->unit);
    if (task->done > 0 && task->done < task->total) {
        const double rate = (double)task->done / seconds;
        append_rate(&line, rate);
        append(&line, "%s", task->is_limit ? "at most " : "");
        append_duration(&line, (int64_t)ceil((double)(task->total - task->done) / rate));
        append(&line, " left");
    } else {
        append_duration(&line, lround(seconds));
        append(&line, " so far");
    }
    return line;
}

/* A label may hold a user's name for a layer, which must not steer the terminal. Anything but plain
 * ASCII is replaced, so that a byte is also a column. */
static void make_plain(char *text) {
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

/* The outermost task that counts has the line, as its end is the one that the user waits for. */
line_text describe_tasks(const st_progress *tasks, int count, double now, int width) {
    line_text labels = {}, line = {};
    const st_progress *shown = nullptr;
    for (int i = 0; i < count && now - tasks[i].began >= DELAY; i++) {
        append(&labels, "%s%s", shown ? ": " : "", tasks[i].label);
        shown = &tasks[i];
        if (shown->total > 0)
            break;
    }
    if (!shown)
        return line;
    const line_text numbers = describe_count(shown, now);
    const int room = width - (int)strlen(numbers.text) - 2;
    if (room > 0)
        append(&line, "%.*s: ", room, labels.text);
    append(&line, "%.*s", width, numbers.text);
    make_plain(line.text);
    return line;
}
