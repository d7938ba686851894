#include "io/mat/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int PIPE_BYTES = 1 << 20;
constexpr int MILLISECONDS_A_WAIT = 50; /* between looks for an interrupt */

/* In memory that both processes share. */
typedef struct {
    bool is_done;
    st_status status;
    char message[ST_MESSAGE_CAPACITY];
} child_report;

typedef struct {
    int descriptor;
    bool has_ended;
} pipe_end;

static st_status system_failure(void) {
    return ST_FAIL(ST_FILE_ERROR, "no process can be started for matio: %s", strerror(errno));
}

/* It ends with its parent, and a crash leaves neither words nor a core. */
static void confine_child(int64_t most_seconds) {
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN);
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        (void)dup2(nowhere, STDERR_FILENO);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){});
    if (most_seconds > 0)
        (void)setrlimit(RLIMIT_CPU, &(struct rlimit){most_seconds, most_seconds});
}

[[noreturn]] static void be_child(const child_work *work, int descriptor, child_report *report) {
    confine_child(work->most_seconds);
    FILE *pipe = fdopen(descriptor, "wb");
    report->status = pipe ? work->send(pipe, work->job) : system_failure();
    snprintf(report->message, sizeof report->message, "%s", st_error());
    report->is_done = true;
    if (pipe)
        (void)fclose(pipe);
    _exit(0);
}

static st_status read_pipe(void *handle, void *target, size_t bytes) {
    pipe_end *pipe = handle;
    for (size_t filled = 0; filled < bytes;) {
        ST_TRY(st_check_interrupt());
        if (poll(&(struct pollfd){pipe->descriptor, .events = POLLIN}, 1, MILLISECONDS_A_WAIT) < 1)
            continue;
        const ssize_t count = read(pipe->descriptor, (char *)target + filled, bytes - filled);
        pipe->has_ended = count <= 0;
        if (pipe->has_ended)
            return ST_FILE_ERROR; /* the report has the cause */
        filled += count;
    }
    return ST_OK;
}

static st_status be_parent(const child_work *work, pid_t child, int descriptor,
                           const child_report *report) {
    pipe_end pipe = {descriptor, .has_ended = false};
    st_byte_source source = {read_pipe, &pipe, INT64_MAX};
    st_status status = work->receive ? work->receive(&source, work->result) : ST_OK;
    char beyond_the_end;
    if (status == ST_OK)
        status = read_pipe(&pipe, &beyond_the_end, 1);
    if (!pipe.has_ended)
        (void)kill(child, SIGKILL);
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR)
        continue;
    if (!pipe.has_ended)
        return status;
    if (!report->is_done)
        return ST_FAIL(ST_FILE_ERROR, "%s", work->crash);
    return report->status == ST_OK ? ST_OK : ST_FAIL(report->status, "%s", report->message);
}

static st_status fork_and_wait(const child_work *work, child_report *report) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return system_failure();
    (void)fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    const pid_t child = fork();
    if (child == 0) {
        (void)close(ends[0]);
        be_child(work, ends[1], report);
    }
    st_status status = child < 0 ? system_failure() : ST_OK;
    (void)close(ends[1]);
    if (status == ST_OK)
        status = be_parent(work, child, ends[0], report);
    (void)close(ends[0]);
    return status;
}

st_status run_in_child(const child_work *work) {
    child_report *report =
        mmap(nullptr, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED)
        return system_failure();
    const st_status status = fork_and_wait(work, report);
    (void)munmap(report, sizeof *report);
    return status;
}
