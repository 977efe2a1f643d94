#include "watch/opencl/guards/records.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/arguments.h"
#include "watch/opencl/type_sizes.h"

enum {
    MOST_FOR_EACH_ITEM = 16,
    LEAST_TELLING = 8 /* elements; fewer divide a size by chance */
};

static const char *const nouns[] = {[GWI_CL_OF_BUFFER] = "buffer",
                                    [GWI_CL_OF_SUB_BUFFER] = "sub-buffer",
                                    [GWI_CL_OF_HOST_POINTER] = "buffer",
                                    [GWI_CL_OF_SVM] = "SVM",
                                    [GWI_CL_OF_IMAGE] = "image"};

/* An argument as an array. One of an unknown type has bytes. */
typedef struct array {
    char title[136], name[104], type[96];
    int64_t element_size, count;
} array;

/* A type of the program's own takes a build, which has no place in a callback or a release. */
static size_t size_of(const char *type, const gwi_cl_use *use, bool may_build) {
    const gwi_cl_call *call = gwi_cl_current_call();
    gwi_cl_object kernel;
    if (may_build && call && !call->outer && strncmp(call->name, "clRelease", 9) != 0 &&
        gwi_cl_find(use->handle, &kernel) && kernel.kind == GWI_CL_KERNEL &&
        kernel.references > 0 && strcmp(kernel.kernel, gwi_kept_text(use->kernel)) == 0)
        return gwi_cl_size_of_type(kernel.parent, type);
    return gwi_opencl_type_size(type);
}

static array array_of(const gwi_cl_use *use, bool may_build) {
    const char *declaration = gwi_kept_text(use->declaration), *name = strrchr(declaration, ' ');
    array it;
    snprintf(it.type, sizeof it.type, "%.*s", (int)strcspn(declaration, "*"), declaration);
    size_t size = *it.type ? size_of(it.type, use, may_build) : 0;
    it.element_size = size ? (int64_t)size : 1;
    it.count = (int64_t)use->view.size / it.element_size;
    if (size == 0)
        strcpy(it.type, "byte");
    if (use->argument == GWI_CL_INDIRECT)
        strcpy(it.title, "SVM that is none of its arguments");
    else
        snprintf(it.title, sizeof it.title, *declaration ? "argument %u (`%s`)" : "argument %u",
                 use->argument, declaration);
    if (name && name[1])
        snprintf(it.name, sizeof it.name, "`%s`", name + 1);
    else if (use->argument == GWI_CL_INDIRECT)
        strcpy(it.name, "that SVM");
    else
        snprintf(it.name, sizeof it.name, "argument %u", use->argument);
    return it;
}

typedef struct amount {
    char text[136];
} amount;

/* "24 floats", or "2 elements of `particle`". */
static amount elements(const array *of, int64_t count) {
    amount it;
    const char *plural = gwi_plural((uint64_t)count);
    if (strcmp(of->type, "byte") == 0 || gwi_opencl_type_size(of->type) > 0)
        snprintf(it.text, sizeof it.text, "%" PRId64 " %s%s", count, of->type, plural);
    else
        snprintf(it.text, sizeof it.text, "%" PRId64 " element%s of `%s`", count, plural, of->type);
    return it;
}

/* A very long run has no room left for the sites of calls that succeed. */
static void report(gw_status status, gwi_severity severity, gwi_ref site) {
    const gwi_cl_call *call = gwi_cl_current_call();
    if (site || !call)
        gwi_report_at(status, severity, site);
    else
        gwi_report(gwi_add_why(gw_set(status, GW_FIELD_CALL, "%s", call->name),
                               "it was noticed in this call"),
                   severity);
}

static gw_status add_origin(gw_status status, gwi_cl_view view) {
    char mark[32] = "";
    if (view.made_at) {
        snprintf(mark, sizeof mark, GWI_SITE_MARK, view.made_at);
        gw_set_fact(status, "made_at", mark);
    }
    bool is_rest = view.origin == GWI_CL_OF_SVM && view.offset > 0;
    return gwi_add_why(gw_set_fact_uint(status, "size", view.size),
                       "the %s has %" PRIu64 " bytes%s%s%s", nouns[view.origin], view.size,
                       is_rest ? " from that pointer on" : "", *mark ? ", and was made" : "", mark);
}

static gw_status add_launch(gw_status status, const gwi_cl_use *use) {
    gw_set_fact(status, "kernel", gwi_kept_text(use->kernel));
    return use->argument == GWI_CL_INDIRECT ? status
                                            : gw_set_fact_uint(status, "argument", use->argument);
}

static int64_t highest_index(const gwi_cl_overrun *overrun, const gwi_cl_use *use,
                             const array *of) {
    return (overrun->reach.past - 1 - (int64_t)use->view.offset) / of->element_size;
}

static int64_t lowest_index(const gwi_cl_overrun *overrun, const gwi_cl_use *use, const array *of) {
    return (overrun->reach.before - (int64_t)use->view.offset - of->element_size + 1) /
           of->element_size;
}

static uint64_t items_of(const gwi_cl_use *use) {
    return gwi_sum(use->first_item,
                   gwi_product(use->global[0], gwi_product(use->global[1], use->global[2])));
}

/* How many elements each work-item takes, if the overrun ends just where the launch does; or 0. */
static uint64_t share_of_an_item(const gwi_cl_overrun *overrun, const gwi_cl_use *use,
                                 const array *of) {
    uint64_t items = items_of(use);
    uint64_t reached = overrun->reach.past ? (uint64_t)highest_index(overrun, use, of) + 1 : 0;
    return items > 1 && reached % items == 0 && reached / items <= MOST_FOR_EACH_ITEM
               ? reached / items
               : 0;
}

typedef struct shape {
    char text[80];
} shape;

/* "1024", or "64 x 48". */
static shape shape_of(const gwi_cl_use *use) {
    shape it;
    gwi_text text = gwi_text_in(it.text, sizeof it.text);
    for (size_t d = 0; d < (use->global[2] > 1 ? 3 : use->global[1] > 1 ? 2 : 1); d++)
        gwi_putf(&text, "%s%" PRIu64, d ? " x " : "", use->global[d]);
    gwi_finish(&text);
    return it;
}

static void blame_launch(gw_status status, const gwi_cl_use *use, const array *of, uint64_t share,
                         bool is_certain) {
    char detail[200];
    gwi_text text = gwi_text_in(detail, sizeof detail);
    if (use->first_item > 0)
        gwi_putf(&text, " from offset %" PRIu64, use->first_item);
    if (share > 1)
        gwi_putf(&text, ", which seem to take %s each,", elements(of, (int64_t)share).text);
    gwi_finish(&text);
    gwi_add_why(status, "%sthe launch has %s work-items%s and %s has %s",
                is_certain ? "" : "the likely cause is that ", shape_of(use).text, detail, of->name,
                elements(of, of->count).text);
}

/* Either the kernel or the size is wrong, so a fix has both, with the likelier first. */
static void explain_excess(gw_status status, const gwi_cl_overrun *overrun, const gwi_cl_use *use,
                           const array *of) {
    uint64_t share = share_of_an_item(overrun, use, of), items = items_of(use);
    uint64_t reached = (uint64_t)highest_index(overrun, use, of) + 1;
    uint64_t size = (uint64_t)of->element_size, count = (uint64_t)of->count;
    const char *noun = nouns[use->view.origin];
    /* The writes have filled the guard bytes, and the launch would go on. */
    bool may_be_launch = overrun->writes && overrun->may_go_further && items > reached && size > 1;
    uint64_t needed = may_be_launch ? items : reached, each = use->view.size / needed;
    char larger[96], skip[256];
    snprintf(larger, sizeof larger, "make the %s %s%" PRIu64 " bytes", noun,
             share > 0 || may_be_launch ? "" : "at least ", needed * size);
    if (size > 1 && needed >= LEAST_TELLING && each > 0 && use->view.size % needed == 0) {
        gwi_add_why(status,
                    "the likely cause is a size of %" PRIu64 " byte%s for each of %" PRIu64
                    " elements, while a `%s` has %" PRIu64 " on the device",
                    each, gwi_plural(each), needed, of->type, size);
        gwi_fix(status, "%s, which is %" PRIu64 " times sizeof(%s); or launch fewer work-items",
                larger, needed, of->type);
    } else if (share > 0 || may_be_launch) {
        blame_launch(status, use, of, share, share > 0);
        snprintf(skip, sizeof skip,
                 "have the kernel return early from global id %" PRIu64
                 " on, and check the limit that it is given",
                 count / (share ? share : 1));
        if (use->global[1] > 1 || use->global[2] > 1)
            strcpy(skip, "have the kernel return early beyond the array's size in each dimension");
        bool seems_rounded = needed - count <= count / 4;
        gwi_fix(status, "%s; or %s", seems_rounded ? skip : larger, seems_rounded ? larger : skip);
    } else {
        bool is_one = reached == count + 1 && size > 1 && !overrun->may_go_further;
        gw_set_fact(status, "work_items", shape_of(use).text);
        gwi_fix(status, "keep the kernel within the %s of %s%s; or %s",
                elements(of, of->count).text, of->name,
                is_one ? ", and look for `<=` or the last element's neighbour" : "", larger);
    }
}

static void describe_reach(gwi_text *text, const gwi_cl_overrun *overrun, const gwi_cl_use *use,
                           const array *of) {
    const char *unit = strcmp(of->type, "byte") == 0 ? "byte" : "index";
    if (overrun->reach.before) {
        int64_t index = lowest_index(overrun, use, of);
        gwi_putf(text, "at %s %" PRId64 ", %s before its start", unit, index,
                 elements(of, -index).text);
    }
    if (overrun->reach.past) {
        int64_t index = highest_index(overrun, use, of);
        gwi_putf(text, "%sat %s %" PRId64 ", %s past its end", text->length ? ", and " : "", unit,
                 index, elements(of, index + 1 - of->count).text);
    }
    if (overrun->may_go_further)
        gwi_put(text, ", and perhaps further");
    gwi_finish(text);
}

static gw_status blame(const gwi_cl_overrun *overrun, const gwi_cl_use *use, bool is_certain) {
    array of = array_of(use, !overrun->is_fatal);
    char reach[512];
    gwi_text text = gwi_text_in(reach, sizeof reach);
    describe_reach(&text, overrun, use, &of);
    gw_status status = gwi_broke(
        overrun->writes ? GWI_RULE_BUFFER_OVERRUN_WRITE : GWI_RULE_BUFFER_OVERRUN_READ,
        "kernel \"%s\" %s%s %s %s", gwi_kept_text(use->kernel), is_certain ? "" : "likely ",
        overrun->writes ? "wrote to" : "read", of.title, reach);
    gw_set(status, GW_FIELD_WHAT, "a kernel %s outside its memory",
           overrun->writes ? "wrote" : "read");
    gw_set_fact_int(add_launch(status, use), "index",
                    overrun->reach.past ? highest_index(overrun, use, &of)
                                        : lowest_index(overrun, use, &of));
    gw_set_fact_int(status, "element_count", of.count);
    if (overrun->reach.past && !overrun->is_fatal)
        explain_excess(status, overrun, use, &of);
    else
        gwi_fix(status, "keep the kernel within the %s of %s; check %s",
                elements(&of, of.count).text, of.name,
                overrun->is_fatal ? "its strides, its offsets and the indices that it loads"
                                  : "the first element's neighbour, and any signed index");
    return add_origin(status, use->view);
}

/* Several launches had the buffer since its guards were last seen whole, and none stands out. */
static gw_status blame_any(const gwi_cl_overrun *overrun, const gwi_cl_uses *suspects) {
    gwi_cl_use whole = {.view = overrun->whole};
    array of = array_of(&whole, false);
    char reach[512], names[512];
    gwi_text text = gwi_text_in(reach, sizeof reach), list = gwi_text_in(names, sizeof names);
    describe_reach(&text, overrun, &whole, &of);
    gw_status status =
        gwi_broke(overrun->writes ? GWI_RULE_BUFFER_OVERRUN_WRITE : GWI_RULE_BUFFER_OVERRUN_READ,
                  "one of several launches %s a %s %s", overrun->writes ? "wrote to" : "read",
                  nouns[whole.view.origin], reach);
    gw_set(status, GW_FIELD_WHAT, "a kernel %s outside its memory",
           overrun->writes ? "wrote" : "read");
    add_origin(status, whole.view);
    for (const gwi_cl_use *it = suspects->list; it < suspects->list + suspects->count; it++) {
        gwi_add_why(status, "kernel \"%s\" had it as %s, launched" GWI_SITE_MARK,
                    gwi_kept_text(it->kernel), array_of(it, false).title, it->site);
        gwi_putf(&list, "%s%s", list.length ? ", " : "", gwi_kept_text(it->kernel));
    }
    gwi_finish(&list);
    if (suspects->has_lost_some)
        gwi_add_why(status, "so did earlier launches");
    return gwi_fix_first(gw_set_fact(status, "launches", names),
                         "add --sync to learn which launch it is");
}

static void blame_host(const gwi_cl_overrun *overrun) {
    gwi_cl_use whole = {.view = overrun->whole};
    array of = array_of(&whole, false);
    char reach[512];
    gwi_text text = gwi_text_in(reach, sizeof reach);
    describe_reach(&text, overrun, &whole, &of);
    bool is_svm = whole.view.origin == GWI_CL_OF_SVM;
    gw_status status =
        gwi_broke(GWI_RULE_BUFFER_OVERRUN_BY_HOST,
                  "%s was %s %s; no launch had it as an argument then, so the likely cause is %s",
                  is_svm ? "SVM" : "a buffer", overrun->writes ? "written" : "read", reach,
                  is_svm ? "the host's code, or a pointer to it that a kernel has loaded"
                         : "the host's code, through a mapped pointer");
    gw_set(status, GW_FIELD_WHAT, "memory was %s outside its bounds",
           overrun->writes ? "written" : "read");
    gwi_ref site = gwi_current_site();
    report(add_origin(status, whole.view), GWI_ERROR, site ? site : whole.view.made_at);
}

/* A kernel can cast `const` away, so those uses count if there are no others. */
static gwi_cl_uses suspects_of(const gwi_cl_overrun *overrun) {
    gwi_cl_uses writers = {.has_lost_some = overrun->uses.has_lost_some};
    for (size_t i = 0; overrun->writes && i < overrun->uses.count; i++) {
        if (overrun->uses.list[i].may_write)
            writers.list[writers.count++] = overrun->uses.list[i];
    }
    return writers.count > 0 ? writers : overrun->uses;
}

void gwi_cl_report_overrun(const gwi_cl_overrun *overrun) {
    if (gwi_lacks_room()) {
        GWI_WITH_ROOM(gwi_cl_report_overrun, overrun);
        return;
    }
    gwi_cl_uses suspects = suspects_of(overrun);
    if (suspects.count == 0) {
        blame_host(overrun);
        return;
    }
    const gwi_cl_use *chosen = suspects.list;
    size_t fitting = 0;
    bool is_one_launch = !suspects.has_lost_some;
    for (const gwi_cl_use *it = suspects.list; it < suspects.list + suspects.count; it++) {
        array of = array_of(it, !overrun->is_fatal);
        is_one_launch = is_one_launch && it->flight == suspects.list->flight;
        if (share_of_an_item(overrun, it, &of) > 0 && fitting++ == 0)
            chosen = it;
    }
    /* Guard bytes do not stop an overrun, which then comes to the next buffer from before. */
    bool may_be_neighbours =
        overrun->writes && overrun->may_go_further && overrun->reach.before && !overrun->reach.past;
    bool is_certain = is_one_launch && !overrun->is_fatal && !may_be_neighbours;
    gw_status status = is_one_launch || fitting == 1 ? blame(overrun, chosen, is_certain)
                                                     : blame_any(overrun, &suspects);
    if (is_one_launch && suspects.count > 1)
        gwi_add_why(status, "the launch has the same memory in another argument too");
    else if (!is_one_launch && fitting == 1)
        gwi_add_why(status, "other launches had it too, and --sync tells them apart");
    if (may_be_neighbours)
        gwi_add_why(status, "a long overrun of another buffer would look the same");
    if (overrun->is_fatal)
        gwi_add_why(status, "that access crashed the process");
    report(status, GWI_ERROR, chosen->site);
}

void gwi_cl_report_unwritten(const gwi_cl_use *use, gwi_cl_view view) {
    gw_status status =
        use ? add_launch(gwi_broke(GWI_RULE_BUFFER_NEVER_WRITTEN,
                                   "kernel \"%s\" read %s before anything had written to it",
                                   gwi_kept_text(use->kernel), array_of(use, false).title),
                         use)
            : gwi_broke(GWI_RULE_BUFFER_NEVER_WRITTEN,
                        "this call reads a buffer that no transfer or launch has written to");
    report(add_origin(status, view), GWI_WARNING, gwi_current_site());
}

void gwi_cl_report_mapped(const gwi_cl_use *use, const gwi_cl_map *map) {
    gw_status status = gwi_broke(
        GWI_RULE_BUFFER_STILL_MAPPED,
        "kernel \"%s\" %s %s, which is still mapped for %s" GWI_SITE_MARK,
        gwi_kept_text(use->kernel), map->writes ? "was launched on" : "wrote to",
        array_of(use, false).title, map->writes ? "writing" : "reading", map->view.made_at);
    if (use->view.origin == GWI_CL_OF_SVM)
        gwi_fix(status, "call clEnqueueSVMUnmap before the launch");
    report(add_origin(add_launch(status, use), use->view), GWI_WARNING, use->site);
}
