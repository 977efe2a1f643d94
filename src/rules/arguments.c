#include "rules/arguments.h"

#include "base/numbers.h"
#include "error/text.h"
#include "rules/rule.h"

#include <string.h>

size_t gwi_opencl_type_size(const char *type) {
    static const struct {
        const char *name;
        size_t size;
    } scalars[] = {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
                   {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}},
      widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
    for (size_t s = 0; s < GWI_COUNT(scalars); s++) {
        size_t length = strlen(scalars[s].name);
        for (size_t w = 0; w < GWI_COUNT(widths); w++) {
            if (strncmp(type, scalars[s].name, length) == 0 &&
                strcmp(type + length, widths[w].name) == 0)
                return scalars[s].size * widths[w].size;
        }
    }
    return 0;
}

bool gwi_is_opencl_image(const char *type) {
    static const char *const endings[] = {
        "_t",      "_buffer_t",     "_array_t",      "_depth_t",           "_array_depth_t",
        "_msaa_t", "_array_msaa_t", "_msaa_depth_t", "_array_msaa_depth_t"};
    if (strncmp(type, "image", 5) != 0 || type[5] < '1' || type[5] > '3' || type[6] != 'd')
        return false;
    for (size_t i = 0; i < GWI_COUNT(endings); i++) {
        if (strcmp(type + 7, endings[i]) == 0)
            return true;
    }
    return false;
}

gwi_parameter gwi_opencl_parameter(bool is_private, bool is_local, const char *type,
                                   const char *name) {
    gwi_parameter parameter;
    if (is_local)
        parameter.kind = GWI_LOCAL;
    else if (is_private || !strchr(type, '*')) /* or an image */
        parameter.kind = GWI_VALUE;
    else
        parameter.kind = GWI_BUFFER;
    parameter.is_handle = !is_private || strcmp(type, "sampler_t") == 0 ||
                          strcmp(type, "queue_t") == 0 || gwi_is_opencl_image(type);
    bool plain = parameter.kind == GWI_VALUE && !parameter.is_handle;
    parameter.size = plain ? gwi_opencl_type_size(type) : 0;
    if (strncmp(name, "_cl_", 4) == 0) /* PoCL renames what is called like a built-in function */
        name += 4;
    gwi_text text = gwi_text_in(parameter.declaration, sizeof parameter.declaration);
    gwi_putf(&text, "%s%s %s", is_local ? "local " : "", type, name);
    gwi_finish(&text);
    return parameter;
}

gwi_argument_text gwi_name_argument(const gwi_signature *signature, size_t index) {
    gwi_argument_text out;
    gwi_text text = gwi_text_in(out.text, sizeof out.text);
    gwi_putf(&text, "argument %zu", index);
    if (index < signature->count && *signature->parameters[index].declaration)
        gwi_putf(&text, " (`%s`)", signature->parameters[index].declaration);
    gwi_finish(&text);
    return out;
}

gw_status gwi_check_argument(const gwi_signature *signature, size_t index, gwi_kind kind,
                             size_t size) {
    static const char *const kinds[] = {
        [GWI_VALUE] = "a value", [GWI_BUFFER] = "a buffer", [GWI_LOCAL] = "local memory"};
    const gwi_parameter *wanted = &signature->parameters[index];
    gw_status status;
    if (wanted->kind != GWI_ANY && wanted->kind != GWI_ADDRESS && wanted->kind != kind) {
        status = gwi_kernel_broke(GWI_RULE_ARGUMENT_KIND, signature->api, signature->kernel,
                                  "%s takes %s, and was given %s",
                                  gwi_name_argument(signature, index).text, kinds[wanted->kind],
                                  kinds[kind]);
        gwi_fix(status, "pass %s there, and compare the order with the kernel's parameters",
                kinds[wanted->kind]);
    } else if (kind == GWI_LOCAL && size == 0) {
        status = gwi_kernel_broke(GWI_RULE_ARGUMENT_LOCAL_SIZE, signature->api, signature->kernel,
                                  "%s was given 0 bytes of local memory",
                                  gwi_name_argument(signature, index).text);
    } else if (kind != GWI_LOCAL && wanted->size != 0 && wanted->size != size) {
        status = gwi_kernel_broke(GWI_RULE_ARGUMENT_SIZE, signature->api, signature->kernel,
                                  "%s takes %zu byte%s, and was given %s%zu",
                                  gwi_name_argument(signature, index).text, wanted->size,
                                  gwi_plural(wanted->size),
                                  kind == GWI_BUFFER ? "a buffer, whose pointer has " : "", size);
        gwi_over_limit(status, size, wanted->size);
        if (wanted->kind == GWI_ADDRESS)
            gwi_fix(status, "pass a buffer there with gw_arg_buffer");
        else
            gwi_fix(status, "pass a value of the parameter's own type, which has %zu byte%s",
                    wanted->size, gwi_plural(wanted->size));
    } else {
        return gw_ok();
    }
    return gw_set_fact_uint(status, "argument", index);
}
