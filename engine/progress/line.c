/* A thread of its own draws the line, so the work is never cut into steps for it, and the line
 * moves during one long call too. It needs only spaces and carriage returns, which any terminal
 * has. */
#include "line.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "wording.h"

constexpr int TICK_MICROSECONDS = 100000;
constexpr double SECONDS_FOR_OUTPUT = 0.2;
constexpr int USUAL_COLUMNS = 80;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wanted = PTHREAD_COND_INITIALIZER;
static bool is_wanted;
static double away_until;
static line_text drawn;

/* The last column is left alone, as some terminals wrap once it is filled. */
static int usable_width(void) {
    struct winsize size;
    const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (is_known ? size.ws_col : USUAL_COLUMNS) - 1;
}

static bool is_in_background(void) {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* The cursor rests at the line's start, so that the echo of Ctrl-C is erased with it. */
static void draw(const line_text *line) {
    if (strcmp(line->text, drawn.text) == 0)
        return;
    const int covered = (int)fmin((double)strlen(drawn.text), usable_width());
    if (!is_in_background())
        dprintf(STDERR_FILENO, "\r%-*s\r", covered, line->text);
    drawn = *line;
}

static void erase(void) {
    draw(&(line_text){});
}

static void *keep_drawing(void *) {
    while (true) {
        usleep(TICK_MICROSECONDS);
        pthread_mutex_lock(&lock);
        while (!is_wanted)
            pthread_cond_wait(&wanted, &lock);
        if (st_clock() >= away_until) {
            st_progress tasks[ST_MAX_TASKS];
            const int count = st_progress_read(tasks);
            const line_text line = describe_tasks(tasks, count, st_clock(), usable_width());
            draw(&line);
        }
        pthread_mutex_unlock(&lock);
    }
    return nullptr;
}

/* The thread takes no signals: Ctrl-C has to wake the thread that waits for input. If it cannot be
 * started, the work goes on with no line. */
[[gnu::constructor]] static void start_thread(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, nullptr, keep_drawing, nullptr) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void progress_line_show(void) {
    pthread_mutex_lock(&lock);
    is_wanted = true;
    away_until = 0;
    pthread_cond_signal(&wanted);
    pthread_mutex_unlock(&lock);
}

/* Also at exit, which a script may call in the middle of the work. */
[[gnu::destructor]] void progress_line_hide(void) {
    pthread_mutex_lock(&lock);
    is_wanted = false;
    erase();
    pthread_mutex_unlock(&lock);
}

void progress_line_make_way(bool ends_line) {
    pthread_mutex_lock(&lock);
    away_until = ends_line ? st_clock() + SECONDS_FOR_OUTPUT : INFINITY;
    erase();
    pthread_mutex_unlock(&lock);
}
