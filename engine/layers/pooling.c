#include "layers/pooling.h"

st_disparity_use st_use_for_carry(st_carry carry) {
    return carry == ST_CARRY_WINNER ? ST_CARRIES_WINNERS : ST_CARRIES_ALL;
}

static st_status find_maxima(const st_step *step, const st_pooling *windows, const st_map *input,
                             const st_map *output, st_contest contest) {
    const struct st_hmax_kernels *kernels = step->backend->hmax;
    return windows ? kernels->pool(input, windows, output, contest)
                   : kernels->peak(input, step->regions, contest);
}

st_status st_pool(const st_step *step, st_run *run, const st_pooling *windows, const st_map *input,
                  const st_map *output) {
    st_contest contest = {
        .values = input->activity, .maxima = output->activity, .floor = -INFINITY};
    if (!output->disparity)
        return find_maxima(step, windows, input, output, contest);
    if (step->layer->disparity_use == ST_CARRIES_ALL) {
        ST_TRY(find_maxima(step, windows, input, output, contest));
        contest.values = input->disparity;
        contest.maxima = output->disparity;
        return find_maxima(step, windows, input, output, contest);
    }

    const st_matching *matching = step->matcher ? step->matcher->tables : nullptr;
    if (matching)
        contest.floor = matching->threshold;
    contest.winners = st_arena_take(run->scratch, st_map_units(output), sizeof *contest.winners);
    ST_TRY(run->scratch->status);
    ST_TRY(find_maxima(step, windows, input, output, contest));
    if (!matching)
        return run->backend->hmax->carry(input, contest.winners, output);
    ST_TRY(st_run_charge(run, step));
    ST_TRY(run->backend->hmax->match_at(input, matching, contest.winners, output));
    return st_run_charge(run, step->matcher);
}
