/* Reads kernels' names and parameters from NVRTC's PTX. Drivers before CUDA 12.4 tell neither.
 * A kernel's head reads:
 *     .visible .entry NAME(
 *         .param .u64 NAME_param_0,
 *         .param .align 4 .b8 NAME_param_1[12]
 *     )
 *     .reqntid 64, 1, 1
 *     {
 */
#include "device/cuda/parts.h"

#include "base/ascii.h"
#include "error/text.h"

#include <stdlib.h>
#include <string.h>

static const char *within(const char *start, const char *end, const char *part) {
    return memmem(start, (size_t)(end - start), part, strlen(part));
}

/* The type, such as .u64 or .b8, is the first word that ends in its number of bits. */
static size_t parameter_size(const char *start, const char *end) {
    size_t size = 0;
    for (const char *at = start; size == 0 && at + 2 < end; at++) {
        if (*at == '.' && strchr("usbf", at[1]) && gwi_is_digit(at[2]))
            size = strtoul(at + 2, NULL, 10) / 8;
    }
    const char *count = within(start, end, "[");
    return count ? size * strtoul(count + 1, NULL, 10) : size;
}

static gw_status read_parameters(const char *start, const char *end, gw_kernel *kernel) {
    size_t count = 0;
    for (const char *at = start; (at = within(at, end, ".param")); at++)
        count++;
    GWI_TRY(gwi_set_parameter_count(kernel, count));
    for (size_t i = 0; i < count; i++) {
        const char *parameter = within(start, end, ".param");
        start = parameter + strcspn(parameter, ",)");
        kernel->signature.parameters[i].size = parameter_size(parameter, start);
    }
    return gw_ok();
}

static void read_required_size(const char *start, const char *end, gw_kernel *kernel) {
    char *at = (char *)within(start, end, ".reqntid");
    for (int d = 0; at && d < 3; d++) {
        bool given = d == 0 || *at == ',';
        kernel->limits.required[d] =
            given ? strtoul(at + (d ? 1 : strlen(".reqntid")), &at, 10) : 1;
    }
}

/* A C++ function is mangled as _Z, its name's length, its name, and its parameters' types. In a
 * namespace, N and the namespaces' lengths and names come before its own. */
static gw_status add_kernel(gw_program *program, const char *symbol, size_t length) {
    char name[1024];
    gwi_text text = gwi_text_in(name, sizeof name);
    bool nested = strncmp(symbol, "_ZN", 3) == 0;
    const char *at = strncmp(symbol, "_Z", 2) == 0 ? symbol + 2 + nested : "";
    while (gwi_is_digit(*at) && (nested || text.length == 0)) {
        char *part;
        size_t part_length = strtoul(at, &part, 10);
        if (part_length >= length - (size_t)(part - symbol))
            break;
        if (strncmp(part, "_GLOBAL__N", strlen("_GLOBAL__N")) != 0) /* an unnamed namespace */
            gwi_putf(&text, "%s%.*s", text.length ? "::" : "", (int)part_length, part);
        at = part + part_length;
    }
    if (gwi_finish(&text) > 0 && text.length < sizeof name)
        return gwi_add_kernel(program, name, text.length, symbol, length);
    return gwi_add_kernel(program, symbol, length, symbol, length);
}

gw_status gwi_read_ptx(const char *ptx, gw_program *program) {
    for (const char *line = ptx; *line; line += strspn(line, "\n")) {
        const char *line_end = line + strcspn(line, "\n");
        /* Comments and the names of files may hold any words. */
        bool declares = *line == '.' && !within(line, line_end, "\"");
        const char *symbol = declares ? within(line, line_end, ".entry ") : NULL;
        line = line_end;
        if (!symbol)
            continue;
        symbol += strlen(".entry ");
        const char *head = symbol + strcspn(symbol, "( \n");
        line = head + strcspn(head, "{;");
        if (*line != '{') /* only declared */
            continue;
        GWI_TRY(add_kernel(program, symbol, (size_t)(head - symbol)));
        gw_kernel *kernel = &program->kernels[program->kernel_count - 1];
        GWI_TRY(read_parameters(head, line, kernel));
        read_required_size(head, line, kernel);
    }
    return gw_ok();
}
