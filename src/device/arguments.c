#include "device/arguments.h"

#include "base/numbers.h"
#include "catalog/codes.h"
#include "error/amend.h"
#include "error/text.h"
#include "rules/memory.h"
#include "rules/rule.h"

#include <stdio.h>
#include <string.h>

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

gw_status gwi_wrong_argument_count(const gwi_signature *signature, size_t given) {
    size_t count = signature->count;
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

gw_status gwi_refuse_argument(const gw_kernel *kernel, size_t index, gw_arg arg) {
    gwi_argument_text name = gwi_name_argument(&kernel->signature, index);
    gw_status status;
    if (arg.kind_ == GW_ARG_BUFFER_ && arg.pointer_) {
        char role[256];
        snprintf(role, sizeof role, "kernel \"%s\"", kernel->name);
        const gw_buffer *buffer = arg.pointer_;
        status = gwi_different_devices(name.text, &buffer->device->listing.info, role,
                                       kernel->limits.device);
    } else if (arg.kind_ == GW_ARG_BUFFER_ || arg.kind_ == GW_ARG_VALUE_) {
        status = gwi_broke_as(GW_API_GPUWHY, GW_INVALID_ARGUMENT, GWI_RULE_ARGUMENT_NULL,
                              "kernel \"%s\": %s was given NULL", kernel->name, name.text);
        gwi_fix(status, arg.kind_ == GW_ARG_VALUE_
                            ? "give gw_arg_value the address of the value"
                            : "check the status of the buffer's allocation; to pass a null "
                              "pointer, pass a buffer of size 0");
    } else {
        status =
            gwi_broke_as(GW_API_GPUWHY, GW_INVALID_ARGUMENT, GWI_RULE_ARGUMENT_UNSET,
                         "kernel \"%s\": the gw_arg for %s is not set", kernel->name, name.text);
        gwi_fix(status, "make it with gw_arg_buffer, gw_arg_value or their kin, and give "
                        "gw_launch the number of arguments, not their size in bytes");
    }
    return gw_set_fact_uint(gw_set_fact(status, "kernel", kernel->name), "argument", index);
}
