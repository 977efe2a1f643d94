#include "rules/program.h"

#include "base/near.h"
#include "error/log.h"
#include "error/text.h"
#include "rules/build_fix.h"
#include "rules/build_options.h"
#include "rules/diagnostic.h"
#include "rules/rule.h"

#include <string.h>

enum {
    LONGEST_QUOTE = 400,
    SHORTEST_PART = 3, /* a shorter name is part of others by chance */
    MOST_NEAR_NAMES = 3,
    MOST_LISTED_NAMES = 20
};

const char *gwi_source_line(const char *text, uint64_t number, size_t *length) {
    for (; number > 0 && *text; number--) {
        *length = strcspn(text, "\r\n");
        if (number == 1)
            return text;
        text += *length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return NULL;
}

typedef struct quotation {
    char text[LONGEST_QUOTE + 1];
} quotation;

static quotation quoted(gwi_slice slice) {
    quotation out;
    gwi_copy_slice(slice, out.text, sizeof out.text);
    return out;
}

static gw_status explain_error_at(gw_status failure, const gwi_source *source,
                                  const gwi_diagnostic *found) {
    gwi_source_place place = gwi_place_in_source(source, found);
    quotation file = quoted(place.file), message = quoted(found->message),
              line = quoted(place.text);
    char why[4 * LONGEST_QUOTE];
    gwi_text text = gwi_text_in(why, sizeof why);
    gwi_putf(&text, "%s:%" PRIu64, file.text, place.line);
    if (found->column > 0)
        gwi_putf(&text, ":%" PRIu64, found->column);
    gwi_putf(&text, ": %s", message.text);
    if (place.text.start) {
        gwi_putf(&text, "\n%" PRIu64 " | %s%s", place.line, line.text,
                 place.text.length > LONGEST_QUOTE ? "[...]" : "");
        gw_set_fact_uint(gw_set_fact(failure, "source", file.text), "source_line", place.line);
    }
    gwi_finish(&text);
    gw_set(failure, GW_FIELD_WHY, "%s", why);
    return gwi_fix_build(failure, source,
                         (gwi_build_error){message.text, file.text, line.text, place.line});
}

static gw_status explain_options(gw_status failure, const char *options, const char *error) {
    bool is_opencl = failure.api == GW_API_OPENCL;
    const char *name = gw_name(failure);
    bool linking = is_opencl && name && strstr(name, "_LINK");
    gwi_option unknown = is_opencl ? gwi_unknown_option(options, linking, error) : (gwi_option){""};
    if (*unknown.text)
        return gwi_blame_option(failure, unknown.text, linking);
    gwi_set_rule(failure, GWI_RULE_BUILD_OPTION);
    return gwi_fix(failure,
                   "mend or remove the option that was refused: this device takes those of %s",
                   !is_opencl ? "NVRTC, which has fewer than nvcc"
                   : linking  ? "`clLinkProgram`"
                              : "`clBuildProgram`");
}

/* The first line that says "error", or else the first that is known to be one all the same. */
static gwi_slice first_error(gw_status failure, const char *log) {
    gwi_slice line;
    line.start = gwi_first_error(log, &line.length);
    for (const char *at = log; !line.start && *at; at += strspn(at, "\r\n")) {
        line.length = strcspn(at, "\r\n");
        quotation text = quoted((gwi_slice){at, line.length});
        if (!strstr(text.text, "warning") &&
            (gwi_refuses_options(text.text) || gwi_fix_for_linking(failure, text.text)))
            line.start = at;
        at += line.length;
    }
    return line;
}

gw_status gwi_explain_build(gw_status failure, const gwi_source *source, const char *options,
                            const char *log) {
    gw_set_fact(failure, "source", source->name);
    if (*options)
        gw_set_fact(failure, "options", options);
    log = log ? log + strspn(log, " \r\n") : "";
    if (!*log)
        return failure;
    gw_set_log(failure, log);
    if (gw_class_of(failure) == GW_CLASS_SETUP) /* the compiler's own fault, not the source's */
        return failure;
    gwi_slice first = first_error(failure, log);
    if (!first.start)
        return gwi_fix(failure, "repair what the compiler's log reports, in %s or in the options",
                       source->name);
    gwi_apply_rule(failure, GWI_RULE_BUILD_ERROR);
    gwi_diagnostic found;
    if (gwi_read_diagnostic(first.start, &found))
        return explain_error_at(failure, source, &found);
    quotation error = quoted(first);
    gw_set(failure, GW_FIELD_WHY, "%s", error.text);
    const char *fix = gwi_fix_for_linking(failure, error.text);
    if (!fix && gwi_refuses_options(error.text))
        return explain_options(failure, options, error.text);
    return fix ? gwi_fix(failure, "%s", fix) : failure;
}

/* Puts the nearest names first, and returns the very nearest, or NULL. After those within a few
 * edits come those that hold the wanted one, as `blur_rows` holds `blur`. */
static const char *put_near_names(gwi_text *text, const char *wanted, const char *const *names,
                                  size_t count) {
    const char *nearest = NULL;
    size_t put = 0;
    size_t limit = gwi_near_limit(strlen(wanted));
    for (size_t distance = 0; distance <= limit + 1; distance++) {
        for (size_t i = 0; i < count && put < MOST_NEAR_NAMES; i++) {
            size_t own = gwi_edit_distance(wanted, names[i]);
            if (own > limit && strlen(wanted) >= SHORTEST_PART && strstr(names[i], wanted))
                own = limit + 1;
            else if (own > limit)
                continue;
            if (own != distance)
                continue;
            if (put == 0)
                nearest = names[i];
            gwi_putf(text, "%s`%s`", put++ ? " or " : "", names[i]);
        }
    }
    return nearest;
}

gw_status gwi_no_such_kernel(gw_api api, const char *program, const char *wanted,
                             const char *const *names, size_t count) {
    char listed[2048], near[1024];
    gwi_text text = gwi_text_in(listed, sizeof listed);
    for (size_t i = 0; i < count && i < MOST_LISTED_NAMES; i++)
        gwi_putf(&text, "%s%s", i ? ", " : "", names[i]);
    if (count > MOST_LISTED_NAMES)
        gwi_putf(&text, " and %zu more", count - MOST_LISTED_NAMES);
    gwi_finish(&text);
    gw_status status =
        gwi_kernel_broke(GWI_RULE_KERNEL_NAME, api, NULL, "%s has no kernel `%s`; it has %s",
                         program, wanted, count ? listed : "none at all");
    gw_set_fact(status, "kernel", wanted);

    text = gwi_text_in(near, sizeof near);
    const char *nearest = put_near_names(&text, wanted, names, count);
    gw_set_fact(status, "nearest", nearest);
    gwi_finish(&text);
    if (nearest && strpbrk(wanted, " \t\r\n"))
        return gwi_fix(status, "the name has white space in it; did you mean %s?", near);
    if (nearest)
        return gwi_fix(status, "did you mean %s?", near);
    return gwi_fix(status, "%smark the function %s, and see that no `#if` removes it%s",
                   count ? "use one of those names; or " : "",
                   api == GW_API_OPENCL ? "`__kernel`" : "`__global__`",
                   api == GW_API_OPENCL ? "" : "; instantiate a template in the source");
}
