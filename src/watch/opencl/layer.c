/* What the ICD loader calls in a layer that OPENCL_LAYERS names. */
#include "base/numbers.h"
#include "watch/opencl/facts.h"

#include "rules/rule.h"
#include "watch/modules.h"
#include "watch/opencl/guards/guards.h"
#include "watch/peek.h"

#include <stdlib.h>

#include "watch/opencl/wrappers.inc"

cl_icd_dispatch gwi_cl_next;

enum {
    LAYER_NAME = 0x4241, /* CL_LAYER_NAME, which older headers lack */
    MOST_LAYERS = 16
};

/* Loaders from 2026 call only these. Older headers do not declare them. */
GW_EXPORT_ cl_int CL_API_CALL clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *next,
                                                        cl_uint *count_ret,
                                                        const cl_icd_dispatch **table_ret,
                                                        const cl_ulong *properties);
GW_EXPORT_ cl_int CL_API_CALL clDeinitLayer(void);

static const cl_icd_dispatch *loaders_table; /* NULL while no loader has the layer */

GW_EXPORT_ cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query, size_t size, void *value,
                                             size_t *size_ret) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "gpuwhy";
    size_t needed = query == LAYER_NAME ? sizeof name : sizeof version;
    if ((query != CL_LAYER_API_VERSION && query != LAYER_NAME) || (value && size < needed))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, query == LAYER_NAME ? (const void *)name : &version, needed);
    if (size_ret)
        *size_ret = needed;
    return CL_SUCCESS;
}

/* ocl-icd cuts the list at its colons in the environment itself, so that a child process would get
 * only the first layer. The watcher is the last, and ocl-icd has done with the list. */
static void mend_list_of_layers(void) {
    char *list = getenv("OPENCL_LAYERS"), *at = list, layer[PATH_MAX];
    for (int i = 0; list && i < MOST_LAYERS && gwi_peek_text(layer, at, sizeof layer); i++) {
        if (i > 0 && strchr(layer, '='))
            return;
        if (strstr(layer, "/libgpuwhy-watch.so")) {
            for (; list < at; list++)
                *list = (char)(*list ? *list : ':');
            return;
        }
        at += strlen(layer) + 1;
    }
}

/* The layer has one table of what lies below it. */
static cl_int refuse_second_loader(const cl_icd_dispatch *next) {
    gwi_module first = {.name = "?"}, second = {.name = "?"};
    gwi_module_at((uintptr_t)gwi_cl_next.clGetPlatformIDs, &first);
    gwi_module_at((uintptr_t)next->clGetPlatformIDs, &second);
    gw_status status =
        gwi_broke(GWI_RULE_OPENCL_SECOND_LOADER,
                  "the process has two OpenCL loaders; calls through %s are watched, and those "
                  "through %s are not",
                  first.name, second.name);
    gwi_report(gw_set(status, GW_FIELD_WHAT, "some OpenCL calls are not watched"), GWI_WARNING);
    return CL_INVALID_VALUE;
}

/* An older loader does not say when it is unloaded, and may come back at the same address. */
static bool has_another_loader(const cl_icd_dispatch *next) {
    gwi_module module;
    return loaders_table && loaders_table != next &&
           gwi_module_at((uintptr_t)gwi_cl_next.clGetPlatformIDs, &module);
}

GW_EXPORT_ cl_int CL_API_CALL clInitLayer(cl_uint count, const cl_icd_dispatch *next,
                                          cl_uint *count_ret, const cl_icd_dispatch **table_ret) {
    static cl_icd_dispatch table;
    if (gwi_lacks_room())
        return (cl_int)GWI_WITH_ROOM(clInitLayer, count, next, count_ret, table_ret);
    if (!next || !count_ret || !table_ret)
        return CL_INVALID_VALUE;
    gwi_start_watching();
    gwi_note_watched(GW_API_OPENCL);
    gwi_this_process()->facts.has_layer = true;
    mend_list_of_layers();
    if (has_another_loader(next))
        return refuse_second_loader(next);
    if (gwi_cl_next.clGetPlatformIDs) /* the drivers were loaded anew, with other handles */
        gwi_cl_expect_strangers();
    loaders_table = next;
    *count_ret = (cl_uint)gwi_min(count, sizeof table / sizeof(void *));
    memcpy(&gwi_cl_next, next, *count_ret * sizeof(void *));
    if (gwi_run->orders.checks_memory)
        gwi_cl_install_guards(&gwi_cl_next);
    table = gwi_cl_next;
    install_wrappers(&table);
    *table_ret = &table;
    gwi_cl_injects = gwi_wants_injection();
    return CL_SUCCESS;
}

/* No property is defined yet. */
cl_int CL_API_CALL clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *next,
                                             cl_uint *count_ret, const cl_icd_dispatch **table_ret,
                                             const cl_ulong *properties) {
    (void)properties;
    return clInitLayer(count, next, count_ret, table_ret);
}

/* Other threads may still be in a call, so nothing is freed. */
cl_int CL_API_CALL clDeinitLayer(void) {
    loaders_table = NULL;
    return CL_SUCCESS;
}
