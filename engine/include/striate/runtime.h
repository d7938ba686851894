/* Errors, devices, threads and memory. Part of striate.h. */
#pragma once

typedef enum {
    ST_OK,
    ST_INVALID,     /* an argument or the data cannot be used */
    ST_NO_MEMORY,   /* the same call may succeed once memory is freed */
    ST_FILE_ERROR,  /* a file is missing, damaged or cannot be written */
    ST_NO_DEVICE,   /* a back end is missing or has failed */
    ST_INTERRUPTED, /* st_interrupt() was called */
} st_status;

typedef enum { ST_CPU, ST_CUDA } st_device;

typedef struct {
    int64_t live;   /* bytes in use, on all devices */
    int64_t peak;   /* the most that `live` has been */
    int64_t cached; /* freed, but kept for reuse */
} st_memory_use;

const char *st_version(void);

/* Why the calling thread's last call failed. */
const char *st_error(void);

/* Makes running and later work fail with ST_INTERRUPTED. Safe in a signal handler. */
void st_interrupt(void);

/* Withdraws st_interrupt(), and tells whether it had been called. */
bool st_resume(void);

/* Loads the back end of a device, or says why it cannot be used. */
st_status st_device_open(st_device device);

/* The instruction set or the card behind a device. */
st_status st_device_describe(st_device device, const char **description);

/* Waits for the work that the calling thread has queued. */
st_status st_device_synchronize(st_device device);

/* How many threads the engine uses: at first, one for each usable core. */
int st_threads(void);
st_status st_set_threads(int count);

/* Seconds of wall time since some fixed moment. */
double st_clock(void);

st_memory_use st_memory(void);

/* st_memory().live, cheap enough to ask after every call. */
int64_t st_memory_live(void);
