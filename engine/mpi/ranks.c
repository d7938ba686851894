#include "mpi/ranks.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/integer.h"
#include "core/memory.h"
#include "core/tensor.h"
#include "mpi/cores.h"

constexpr int VALUES_A_MESSAGE = 1 << 22; /* MPI counts in ints */
constexpr double SPIN_SECONDS = 1e-4;     /* within which a sleep would cost more than it saves */
constexpr double LONGEST_NAP_SECONDS = 2e-3;

static int own_rank, rank_count;

void ranks_start(ranks_place *place) {
    leave_default_binding();
    /* Within a transfer, Open MPI would spin on a core that the other end may need. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", false);
    int thread_support;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_support);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    *place = (ranks_place){.rank = own_rank, .count = rank_count};
    count_cores(&place->usable_cores, &place->own_cores);
    (void)gethostname(place->host, sizeof place->host - 1);
}

void ranks_finish(void) {
    MPI_Finalize();
}

void ranks_abort(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
}

bool ranks_wait(double seconds) {
    const double start = st_clock();
    MPI_Request barrier;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    while (true) {
        int have_all_come;
        MPI_Test(&barrier, &have_all_come, MPI_STATUS_IGNORE);
        const double waited = st_clock() - start;
        if (have_all_come || waited > seconds)
            return have_all_come;
        if (waited > SPIN_SECONDS) { /* naps grow with the wait, and so add little to it */
            const double nap =
                waited / 16 < LONGEST_NAP_SECONDS ? waited / 16 : LONGEST_NAP_SECONDS;
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, nullptr);
        }
    }
}

void ranks_gather_sizes(int64_t own, int64_t *sizes) {
    MPI_Allgather(&own, 1, MPI_INT64_T, sizes, 1, MPI_INT64_T, MPI_COMM_WORLD);
}

st_status ranks_gather_texts(const char *own, const int64_t *sizes, char *texts) {
    ST_ARENA(memory, &st_host_heap);
    int *counts = st_arena_take(&memory, rank_count, sizeof *counts);
    int *starts = st_arena_take(&memory, rank_count, sizeof *starts);
    ST_TRY(memory.status);
    int64_t total = 0;
    for (int rank = 0; rank < rank_count; rank++) {
        if (total + sizes[rank] > INT_MAX)
            return ST_FAIL(ST_INVALID, "over 2 GB of Lua's own values cannot pass between ranks; "
                                       "put the numbers in tensors");
        starts[rank] = (int)total;
        counts[rank] = (int)sizes[rank];
        total += sizes[rank];
    }
    MPI_Allgatherv(own, counts[own_rank], MPI_BYTE, texts, counts, starts, MPI_BYTE,
                   MPI_COMM_WORLD);
    return ST_OK;
}

void ranks_broadcast(st_tensor *tensor, int sender) {
    const int64_t count = st_tensor_count(tensor);
    for (int64_t done = 0; done < count; done += VALUES_A_MESSAGE) {
        const int part = (int)st_min(VALUES_A_MESSAGE, count - done);
        MPI_Bcast(tensor->data + done, part, MPI_FLOAT, sender, MPI_COMM_WORLD);
    }
}
