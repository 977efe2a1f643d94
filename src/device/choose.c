/* From what a user typed to one device. */
#include "device/choose.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "base/setting.h"
#include "device/list.h"
#include "error/text.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

typedef struct wish {
    unsigned backend, type; /* 0 for any */
    bool numbered;
    size_t number;
} wish;

static bool parse(const char *id, wish *wanted) {
    gwi_setting word = gwi_trimmed(id);
    char *number = strchr(word.text, ':');
    if (number) {
        *number++ = '\0';
        if (!*number || number[strspn(number, "0123456789")])
            return false;
        wanted->numbered = true;
        wanted->number = strtoul(number, NULL, 10);
    }
    /* `cpu` is the back end, not the type. */
    for (unsigned bit = 1; bit <= GW_BACKEND_CUDA; bit <<= 1) {
        if (gwi_same_but_case(word.text, gw_backend_name((gw_backend)bit)))
            wanted->backend = bit;
        else if (gwi_same_but_case(word.text, gw_device_type_name((gw_device_type)bit)))
            wanted->type = bit;
    }
    wanted->type = wanted->backend ? 0 : wanted->type;
    return wanted->backend || wanted->type || (!*word.text && !number);
}

/* Among equals the first wins, since drivers list their fastest device first. */
static const gw_device_info *best(wish wanted) {
    static const unsigned ranks[] = {GW_DEVICE_GPU, GW_DEVICE_ACCELERATOR, GW_DEVICE_CPU};
    const gw_device_info *found = NULL;
    for (size_t i = 0; !found && i < GWI_COUNT(ranks); i++) {
        if (wanted.type == 0 || wanted.type == ranks[i])
            found = gw_device_at(0, wanted.backend, ranks[i]);
    }
    return found;
}

static gw_status no_such_device(const char *origin, const char *id, const char *problem) {
    char ids[1024];
    gwi_text text = gwi_text_in(ids, sizeof ids);
    const gw_device_info *info;
    for (size_t i = 0; (info = gw_device_at(i, 0, 0)); i++)
        gwi_putf(&text, "%s%s (%s)", i ? ", " : "", info->id, gw_device_type_name(info->type));
    gwi_finish(&text);
    gw_status status = gwi_broke(GWI_RULE_DEVICE_ID, "%s is \"%s\", %s", origin, id, problem);
    return gwi_fix(gw_set_fact(status, "device", id),
                   "choose one of %s; `gpuwhy devices` says why any other is missing", ids);
}

gw_status gwi_choose_device(const char *id, const gw_device_info **chosen) {
    const char *origin = "the id";
    if (!id || !*gwi_trimmed(id).text) {
        origin = "GPUWHY_DEVICE";
        id = getenv(origin) ? getenv(origin) : "";
    }
    wish wanted = {0};
    if (!parse(id, &wanted))
        return no_such_device(origin, id,
                              "which is not `cuda`, `opencl`, `cpu`, `gpu` or `accelerator`, with "
                              "or without a number such as `:0`");
    if (wanted.backend)
        GWI_TRY(gw_backend_status((gw_backend)wanted.backend));
    *chosen =
        wanted.numbered ? gw_device_at(wanted.number, wanted.backend, wanted.type) : best(wanted);
    if (*chosen)
        return gw_ok();
    gw_status status = no_such_device(origin, id, "and there is no such device");
    return wanted.backend ? status : gwi_say_what_is_missing(status);
}
