#include "watch/opencl/origins.h"

#include "watch/opencl/facts.h"
#include "watch/opencl/programs.h"
#include "watch/thread.h"

#include <search.h>
#include <stdlib.h>

enum {
    MOST_PROBES = 32,
    /* In newer objects of its site. A frame may read the last few frames' buffers. */
    AGE_TO_LAST = 16
};

static gwi_stock *stocks;
static void *identities; /* of the live originals, as the keys themselves */
static uint32_t generation;
static uint64_t kernel_uses;

static gwi_stock *stock_of(gwi_ref site) {
    if (!stocks) {
        gwi_process *process = gwi_this_process();
        size_t size = GWI_MOST_STOCKS * sizeof *stocks;
        if (!process->stocks && !(process->stocks = gwi_new_block(size, GWI_NICE_TO_HAVE)))
            return NULL;
        stocks = memset(gwi_block(process->stocks), 0, size);
        process->facts.has_stocks = true;
    }
    for (size_t i = 0, first = gwi_mix(0, &site, sizeof site); site && i < MOST_PROBES; i++) {
        gwi_stock *it = &stocks[(first + i) % GWI_MOST_STOCKS];
        if (it->site == site || !it->site) {
            it->site = site;
            return it;
        }
    }
    return NULL;
}

static int by_address(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static void *key_of(const gwi_cl_origin *origin) {
    return (void *)(uintptr_t)origin->identity; /* NOLINT(performance-no-int-to-ptr) */
}

void gwi_cl_identify(gwi_cl_origin *origin, uint64_t identity) {
    origin->identity = identity;
    if (!origin->stock || origin->generation != generation || origin->is_original ||
        tfind(key_of(origin), &identities, by_address))
        return;
    origin->is_original = tsearch(key_of(origin), &identities, by_address) != NULL;
    origin->stock->originals += origin->is_original;
}

uint64_t gwi_cl_identity_of(cl_program program, uint64_t serial) {
    gwi_cl_devices devices = gwi_cl_devices_of_program(program);
    char *source = ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE), *options = NULL;
    if (source && *source && devices.count > 0)
        options =
            ASK_TEXT(clGetProgramBuildInfo, program, devices.list[0], CL_PROGRAM_BUILD_OPTIONS);
    uint64_t identity = serial;
    if (options) {
        identity = gwi_mix(0, devices.list, sizeof(cl_device_id));
        identity = gwi_mix(gwi_mix(identity, source, strlen(source)), options, strlen(options));
    }
    free(options);
    free(source);
    return identity;
}

void gwi_cl_add_to_stock(gwi_cl_origin *origin, uint64_t size) {
    gwi_stock *stock = origin->stock = stock_of(origin->site);
    if (!stock)
        return;
    origin->generation = generation;
    origin->made_at = stock->made;
    origin->used_at = 0;
    origin->is_original = origin->is_lasting = false;
    stock->rounds += stock->made++ > 0 && stock->work != kernel_uses;
    stock->work = kernel_uses;
    stock->count++;
    stock->bytes += size;
    stock->in_use = 0;
    if (origin->identity)
        gwi_cl_identify(origin, origin->identity);
}

void gwi_cl_take_from_stock(gwi_cl_origin *origin, uint64_t size) {
    gwi_stock *stock = origin->stock;
    origin->stock = NULL;
    if (!stock || origin->generation != generation)
        return;
    stock->count--;
    stock->bytes -= size;
    if (origin->is_original)
        tdelete(key_of(origin), &identities, by_address);
    stock->originals -= origin->is_original;
    stock->lasting -= origin->is_lasting;
    stock->in_use -= origin->used_at == stock->made;
}

void gwi_cl_note_use(gwi_cl_origin *origin, bool is_kernel) {
    gwi_stock *stock = origin->stock;
    kernel_uses += is_kernel;
    if (origin->generation != generation || origin->is_original || origin->is_lasting ||
        origin->used_at == stock->made)
        return;
    if (stock->made - origin->made_at > AGE_TO_LAST) {
        origin->is_lasting = true;
        stock->lasting++;
    } else {
        origin->used_at = stock->made;
        stock->in_use++;
    }
}

void gwi_cl_forget_stocks(void) {
    stocks = identities = NULL;
    generation++;
}
