#include "rules/arguments.h"

#include "base/numbers.h"
#include "catalog/codes.h"
#include "error/amend.h"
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

static bool is_index_report(const gwi_parameter *parameter) {
    return strstr(parameter->declaration, " gw_report_") != NULL;
}

/* GW_INDEX_CHECKS makes two parameters. */
static bool is_in_checks(const gwi_signature *signature, size_t index) {
    return is_index_report(&signature->parameters[index]) ||
           (index > 0 && is_index_report(&signature->parameters[index - 1]));
}

static gw_status fix_with_the_list(gw_status status, const gwi_signature *signature) {
    char list[1024];
    gwi_text text = gwi_text_in(list, sizeof list);
    for (size_t i = 0; i < signature->count; i++) {
        bool checks = is_index_report(&signature->parameters[i]);
        gwi_putf(&text, checks ? "%s%s" : "%s`%s`", i ? ", " : "",
                 checks ? "gw_arg_index_checks()" : signature->parameters[i].declaration);
        i += checks;
    }
    gwi_finish(&text);
    return gwi_fix(status, "pass these, in this order: %s%s", list,
                   text.length < sizeof list ? "" : "[...]");
}

gw_status gwi_check_place_of_checks(const gwi_signature *signature, size_t index) {
    const char *declaration = signature->parameters[index].declaration;
    bool named = *declaration && declaration[strlen(declaration) - 1] != ' ';
    if (!named || is_index_report(&signature->parameters[index]))
        return gw_ok();
    gw_status status =
        gwi_kernel_broke(GWI_RULE_ARGUMENT_KIND, signature->api, signature->kernel,
                         "%s is not GW_INDEX_CHECKS, and was given gw_arg_index_checks()",
                         gwi_name_argument(signature, index).text);
    return fix_with_the_list(gw_set_fact_uint(status, "argument", index), signature);
}

gw_status gwi_not_an_address(const gwi_signature *signature, size_t index, uint64_t value) {
    gw_status status = gwi_kernel_broke(GWI_RULE_ARGUMENT_KIND, signature->api, signature->kernel,
                                        "%s takes a pointer, and was given the value 0x%" PRIx64
                                        ", where the driver knows no "
                                        "memory",
                                        gwi_name_argument(signature, index).text, value);
    return gwi_fix(gw_set_fact_uint(status, "argument", index),
                   "pass a buffer there with gw_arg_buffer, and compare the order with the "
                   "kernel's parameters");
}

gw_status gwi_check_argument_count(const gwi_signature *signature, size_t given) {
    size_t count = signature->count;
    if (given == count)
        return gw_ok();
    gw_status status = gwi_kernel_broke(GWI_RULE_ARGUMENT_COUNT, signature->api, signature->kernel,
                                        "it has %zu parameter%s, and the launch fills %zu", count,
                                        gwi_plural(count), given);
    gwi_over_limit(status, given, count);
    if (given > count && signature->api == GW_API_OPENCL)
        status = gwi_recode(status, GW_API_OPENCL, GWI_CL_INVALID_ARG_INDEX);
    if (given > count)
        return gwi_fix(status, "pass exactly %zu, or add the missing parameters to the kernel",
                       count);
    if (is_in_checks(signature, given))
        return fix_with_the_list(gwi_add_why(status, "GW_INDEX_CHECKS counts as two"), signature);
    bool may_be_checks = count - given == 2 && !*signature->parameters[given].declaration;
    return gwi_fix(
        status, "pass all %zu in the kernel's order; the list ends before %s%s", count,
        gwi_name_argument(signature, given).text,
        may_be_checks ? "; GW_INDEX_CHECKS counts as two, and takes gw_arg_index_checks()" : "");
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
        gwi_fix(status, "give the bytes that one work-group needs, or 1 if it needs none");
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
