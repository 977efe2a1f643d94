/* What a line says about a status apart from its name or message: the APIs, and a number. */
#ifndef GWI_CLUES_H
#define GWI_CLUES_H

#include <gpuwhy/catalog.h>

typedef uint32_t gwi_api_set;
#define GWI_API_BIT(api) ((gwi_api_set)1 << (api))
#define GWI_EVERY_API (~(gwi_api_set)0)

/* The word "CUDA" stands for two APIs, which programs mix up. Programs that were ported to HIP go
 * on saying it, and HIP has CUDA's numbers. */
#define GWI_CUDA_APIS (GWI_API_BIT(GW_API_CUDA) | GWI_API_BIT(GW_API_CUDART))
#define GWI_CUDA_PORT GWI_API_BIT(GW_API_HIP)

static inline gwi_api_set gwi_with_twin(gwi_api_set apis) {
    return apis & GWI_CUDA_APIS ? apis | GWI_CUDA_APIS : apis;
}

static inline bool gwi_is_in(gwi_api_set apis, const gw_entry *entry) {
    return (apis & GWI_API_BIT(entry->api)) != 0;
}

typedef struct gwi_clues {
    gwi_api_set named;   /* by name, or through a function such as clFinish */
    gwi_api_set nearest; /* the last that was named before the number */
    bool has_number;     /* one that stands where a status does: no line number, size or time */
    bool only_number;    /* the other words add nothing, as in "error code: (700)" */
    bool labelled;       /* it follows a word such as "error", or ends what failed */
    int32_t number;
    int32_t negative; /* the last number below zero, wherever it stands, or 0 */
} gwi_clues;

gwi_clues gwi_read_clues(const char *line);

static inline bool gwi_is_xid(const gwi_clues *clues) {
    return clues->has_number && clues->nearest == GWI_API_BIT(GW_API_XID);
}

/* Orders statuses that fit equally: the API that the line points to, then common failures, other
 * failures and the rest, each by how many people use the API. */
size_t gwi_unlikeliness(const gw_entry *entry, gwi_api_set nearest);

#endif
