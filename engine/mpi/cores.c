#include "mpi/cores.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* Open MPI binds each of two ranks to one core, and each of more to one socket. Its options for
 * placing ranks arrive in these variables. */
static bool is_bound_by_default(void) {
    static const char *const choices[] = {
        "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
        "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_rmaps_base_mapping_policy",
        "OMPI_MCA_rmaps_base_cpus_per_rank",  "OMPI_MCA_orte_rankfile",
        "OMPI_MCA_rmaps_rank_file_path",
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (getenv(choices[i]))
            return false;
    return getenv("OMPI_MCA_orte_bound_at_launch") != nullptr;
}

void leave_default_binding(void) {
    cpu_set_t launchers;
    if (is_bound_by_default() && sched_getaffinity(getppid(), sizeof launchers, &launchers) == 0)
        (void)sched_setaffinity(0, sizeof launchers, &launchers);
}

void count_cores(int *usable, int *share) {
    cpu_set_t own;
    CPU_ZERO(&own);
    (void)sched_getaffinity(0, sizeof own, &own);
    int first_core = 0;
    while (first_core < CPU_SETSIZE && !CPU_ISSET(first_core, &own))
        first_core++;

    /* Launchers give two ranks the same cores or none in common, so the first tells which. */
    MPI_Comm node, sharers;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_split(node, first_core, 0, &sharers);
    int place, count;
    MPI_Comm_rank(sharers, &place);
    MPI_Comm_size(sharers, &count);
    MPI_Comm_free(&sharers);
    MPI_Comm_free(&node);

    *usable = CPU_COUNT(&own) > 0 ? CPU_COUNT(&own) : 1;
    *share = *usable > count ? *usable / count + (place < *usable % count) : 1;
}
