#include "run/summary.h"

#include "base/numbers.h"
#include "rules/rule.h"
#include "run/sighting.h"

enum {
    MOST_LINES = 10
};

static size_t count_shown(const gwi_findings *all, gwi_severity severity) {
    size_t count = 0;
    for (const gwi_finding *it = all->list; it < all->list + all->count; it++)
        count += it->shown && it->severity == severity;
    return count;
}

size_t gwi_count_problems(const gwi_findings *all) {
    size_t count = 0;
    for (const gwi_finding *it = all->list; it < all->list + all->count; it++)
        count += it->shown && it->severity < GWI_PROBE && !it->is_fallback;
    return count;
}

static void put_field(gwi_text *text, gw_status status, gw_field field, const char *before) {
    char value[256];
    if (gw_get(status, field, value, sizeof value) == 0)
        return;
    gwi_put(text, before);
    gwi_put_visible(text, value, strlen(value));
}

void gwi_put_finding(gwi_text *text, gw_status status) {
    gwi_put(text, gwi_name_to_show(status));
    put_field(text, status, GW_FIELD_CALL, " in ");
    put_field(text, status, gw_line(status) ? GW_FIELD_FILE : GW_FIELD_FUNCTION, " at ");
    if (gw_line(status))
        gwi_putf(text, ":%" PRIu32, gw_line(status));
}

static void print_line(FILE *stream, size_t number, const gwi_finding *finding) {
    gw_status status = gwi_status_of_finding(finding);
    char line[2048];
    gwi_text text = gwi_text_in(line, sizeof line);
    gwi_putf(&text, "%3zu. %s", number, finding->severity == GWI_WARNING ? "warning: " : "");
    gwi_put_finding(&text, status);
    put_field(&text, status, GW_FIELD_RULE, ", rule ");
    if (finding->count > 1)
        gwi_putf(&text, ", %" PRIu64 " times", finding->count);
    gwi_finish(&text);
    fprintf(stream, "%s\n", line);
}

static void put_count(gwi_text *text, size_t count, const char *noun) {
    if (count > 0)
        gwi_putf(text, "%s%zu %s%s", text->length ? ", " : "", count, noun, gwi_plural(count));
}

void gwi_print_unguarded(const gwi_shared *shared, FILE *stream) {
    static const char *const nouns[] = {[GWI_UNGUARDED_IMAGE] = "image",
                                        [GWI_UNGUARDED_PIPE] = "pipe",
                                        [GWI_UNGUARDED_GL_OBJECT] = "OpenGL object",
                                        [GWI_UNGUARDED_BUFFER] = "buffer"};
    char counts[256];
    gwi_text text = gwi_text_in(counts, sizeof counts);
    for (size_t i = 0; i < GWI_COUNT(nouns); i++)
        put_count(&text, shared->unguarded[i], nouns[i]);
    if (gwi_finish(&text) > 0)
        fprintf(stream, "gpuwhy: --check-memory could not guard %s.\n", counts);
    uint64_t launches = shared->unguarded[GWI_UNCHECKED_LAUNCH];
    if (launches > 0)
        fprintf(stream,
                "gpuwhy: in %" PRIu64
                " launch%s, a sub-buffer or a host pointer had no guards.%s\n",
                launches, launches == 1 ? "" : "es",
                shared->orders.sync ? "" : " --sync guards more of them.");
    if (shared->watched_apis && !gwi_has_api(shared->watched_apis, GW_API_OPENCL))
        fputs("gpuwhy: --check-memory saw no OpenCL call. For CUDA, use compute-sanitizer.\n",
              stream);
}

void gwi_print_summary(const gwi_findings *all, FILE *stream) {
    char counts[128];
    gwi_text text = gwi_text_in(counts, sizeof counts);
    put_count(&text, count_shown(all, GWI_ERROR), "error");
    put_count(&text, count_shown(all, GWI_WARNING), "warning");
    put_count(&text, count_shown(all, GWI_PROBE), "probe");
    if (all->unkept > 0)
        fprintf(stream,
                "gpuwhy: %" PRIu64
                " failures were only counted: a run keeps %d different ones, in %d MiB.\n",
                all->unkept, GWI_MOST_FINDINGS, GWI_SHARED_SIZE >> 20);
    if (gwi_finish(&text) == 0)
        return;
    size_t problems = count_shown(all, GWI_ERROR) + count_shown(all, GWI_WARNING), lines = 0;
    fprintf(stream, "gpuwhy: %s%s\n", counts,
            gwi_count_problems(all) > 1
                ? ". Start with the first, since later ones often follow from it:"
            : problems ? ":"
                       : ".");
    for (size_t i = 0; i < all->count && lines < MOST_LINES; i++) {
        if (all->list[i].shown && all->list[i].severity != GWI_PROBE)
            print_line(stream, ++lines, &all->list[i]);
    }
    if (problems > lines)
        fprintf(stream, "     and %zu more\n", problems - lines);
}
