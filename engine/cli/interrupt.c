/* The engine polls st_interrupt()'s flag, and the interpreter runs a debug hook. A compiled Lua
 * loop does neither, so a script that has not answered by a deadline is ended from outside. */
#include "interrupt.h"

#include <lauxlib.h>
#include <luajit.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "striate.h"

constexpr int DEADLINE_MICROSECONDS = 750000;
constexpr int REMINDER_MICROSECONDS = 20000;

static lua_State *interpreter;
static const char *package;
static volatile sig_atomic_t has_come, is_reading, has_deadline = true;

static bool is_in_package(const lua_Debug *frame) {
    return frame->source[0] == '@' && strncmp(frame->source + 1, package, strlen(package)) == 0;
}

/* The package is never left halfway through an update: it looks at the flag itself, at each call
 * of the engine. */
static void raise_in_users_code(lua_State *state, lua_Debug *frame) {
    lua_getinfo(state, "Sl", frame);
    if (frame->currentline <= 0 || is_in_package(frame))
        return;
    lua_sethook(state, nullptr, 0, 0);
    if (st_resume()) {
        lua_pushfstring(state, "%s:%d: interrupted", frame->short_src, frame->currentline);
        lua_error(state);
    }
}

static void on_interrupt([[maybe_unused]] int number) {
    has_come = true;
    st_interrupt();
    lua_sethook(interpreter, raise_in_users_code, LUA_MASKCOUNT, 1); /* made for signal handlers */
    struct itimerval timer;
    getitimer(ITIMER_REAL, &timer);
    if (has_deadline && !timerisset(&timer.it_value)) {
        timer.it_value.tv_usec = DEADLINE_MICROSECONDS;
        setitimer(ITIMER_REAL, &timer, nullptr);
    } else if (is_reading) {
        timer.it_value = timer.it_interval = (struct timeval){.tv_usec = REMINDER_MICROSECONDS};
        setitimer(ITIMER_REAL, &timer, nullptr);
    }
}

/* Ends a wait for a key that began just after Ctrl-C came, and that so did not notice it. */
static void on_reminder([[maybe_unused]] int number) {
}

static void end_by(int number) {
    st_discard_draft();
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void catch_unless_ignored(int number, void handler(int)) {
    struct sigaction before;
    if (sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, nullptr);
}

/* With this, a write past the limit on a file's size fails, and does not end the process. */
static void on_oversize([[maybe_unused]] int number) {
}

static void on_deadline([[maybe_unused]] int number) {
    static const char message[] = "striate: interrupted\n";
    if (st_resume()) {
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        end_by(SIGINT);
    }
}

void interrupt_install(lua_State *state, const char *package_folder) {
    interpreter = state;
    package = package_folder;
    /* Without SA_RESTART, so that Ctrl-C also ends a wait for input. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, nullptr);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_deadline, .sa_flags = SA_RESTART},
              nullptr);
    catch_unless_ignored(SIGTERM, end_by);
    catch_unless_ignored(SIGHUP, end_by);
    catch_unless_ignored(SIGXFSZ, on_oversize);
}

int interrupt_keep_alive(lua_State *state) {
    luaJIT_setmode(state, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_FLUSH);
    luaJIT_setmode(state, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF);
    has_deadline = false;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_reminder}, nullptr);
    return 0;
}

void interrupt_begin_reading(void) {
    st_resume(); /* a Ctrl-C that came too late for the last entry is not meant for the next */
    is_reading = true;
}

bool interrupt_end_reading(void) {
    is_reading = false;
    setitimer(ITIMER_REAL, &(struct itimerval){}, nullptr);
    return st_resume();
}

bool interrupt_uninstall(void) {
    signal(SIGINT, SIG_DFL);
    return has_come;
}
