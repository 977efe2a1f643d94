#include "watch/opencl/holders.h"

#include "error/record.h"
#include "error/text.h"
#include "watch/channel.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_SITES = 512,
    MOST_TOLD = 96 /* they fit a fact */
};

typedef struct holder {
    gwi_ref site;
    uint64_t count, bytes;
} holder;

typedef struct holders {
    uint64_t total;
    holder list[MOST_SITES];
} holders;

static void count(void *data, gwi_ref site, uint64_t bytes) {
    holders *all = data;
    all->total += bytes;
    for (size_t i = 0; site && i < MOST_SITES; i++) {
        holder *it = &all->list[(site / GWI_BLOCK_ALIGNMENT + i) % MOST_SITES];
        if (it->site == site || !it->site) {
            *it = (holder){site, it->count + 1, it->bytes + bytes};
            return;
        }
    }
}

static int largest_first(const void *left, const void *right) {
    const holder *one = left, *other = right;
    return (one->bytes < other->bytes) - (one->bytes > other->bytes);
}

bool gwi_cl_lacked_memory(gw_status status) {
    char outcome[16];
    gw_fact(status, "execution_status", outcome, sizeof outcome);
    return gw_is_out_of_memory(status) ||
           strtol(outcome, NULL, 10) == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

gw_status gwi_cl_add_holders(gw_status status, cl_context context) {
    if (gwi_run->closed) /* only the command can name a site */
        return status;
    holders all = {0};
    gwi_cl_visit_memory(context, count, &all);
    qsort(all.list, MOST_SITES, sizeof *all.list, largest_first);
    char spelled[GWI_MAX_TEXT];
    gwi_text text = gwi_text_in(spelled, sizeof spelled);
    gwi_putf(&text, "#%" PRIu64, all.total);
    for (const holder *it = all.list; it < all.list + MOST_TOLD && it->site; it++)
        gwi_putf(&text, " %u %" PRIu64 " %" PRIu64, it->site, it->count, it->bytes);
    gwi_finish(&text);
    return all.list->site ? gw_set_fact(status, GWI_HELD_BY, spelled) : status;
}
