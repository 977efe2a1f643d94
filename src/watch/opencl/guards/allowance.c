#include "watch/opencl/guards/allowance.h"

#include "base/numbers.h"

enum {
    MILLISECOND = 1000000,
    MOST_NOVELTIES = 8,
    NOVELTY_WAIT = 2 * MILLISECOND, /* a first run also compiles, which the look has not caused */
    LONGEST_LEISURE = 250 * MILLISECOND,
    RESERVE =
        130 * MILLISECOND, /* of the novelties' advance, for the kernels that are still to come */
    TABLE_SIZE = 1 << 14
};

static struct account {
    const uint64_t advance, percent;
    atomic_ullong spent;
} accounts[] = {[GWI_CL_REPEAT] = {20 * (uint64_t)MILLISECOND, 1, 0},
                [GWI_CL_NOVELTY] = {200 * (uint64_t)MILLISECOND, 2, 0}};

/* A collision only costs a look more or less. */
static atomic_ullong digests[TABLE_SIZE], start;
static atomic_uchar novelties[TABLE_SIZE];

static atomic_uchar *novelties_of(const gwi_cl_launch *launch) {
    gwi_ref place[] = {launch->model.site, launch->model.kernel};
    return &novelties[gwi_mix(0, place, sizeof place) % TABLE_SIZE];
}

static uint64_t balance_of(gwi_cl_claim claim) {
    const struct account *it = &accounts[claim];
    if (!start)
        start = gwi_now();
    uint64_t earned = it->advance + (gwi_now() - start) * (MILLISECOND / 100) * it->percent;
    return earned - gwi_min(earned, it->spent);
}

/* A byte takes about a nanosecond to copy there and back. */
gwi_cl_claim gwi_cl_claim_look(const gwi_cl_launch *launch, uint64_t bytes_to_copy) {
    bool is_novel = GWI_LOAD(digests[launch->digest % TABLE_SIZE]) != launch->digest &&
                    *novelties_of(launch) < MOST_NOVELTIES;
    gwi_cl_claim claim = is_novel ? GWI_CL_NOVELTY : GWI_CL_REPEAT;
    return gwi_run->orders.sync || bytes_to_copy < balance_of(claim) ? claim : GWI_CL_NO_CLAIM;
}

uint64_t gwi_cl_leisure_of(gwi_cl_claim claim) {
    uint64_t balance = balance_of(claim), spare = balance - gwi_min(balance, RESERVE);
    if (claim != GWI_CL_NOVELTY)
        return 0;
    return gwi_run->orders.sync ? LONGEST_LEISURE : gwi_min(spare, LONGEST_LEISURE);
}

/* While a look waits, the program cannot work beside its kernels. So a repeat pays for that too. */
void gwi_cl_pay_for_look(const gwi_cl_launch *launch, gwi_cl_claim claim, uint64_t spent,
                         uint64_t waiting) {
    if (claim == GWI_CL_NOVELTY && waiting > 0) {
        GWI_STORE(digests[launch->digest % TABLE_SIZE], launch->digest);
        ++*novelties_of(launch);
        spent -= waiting - gwi_min(waiting, NOVELTY_WAIT);
    }
    accounts[claim].spent += spent;
}
