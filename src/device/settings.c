#include "device/settings.h"

#include <gpuwhy/device.h>

#include "base/numbers.h"
#include "inject/memory_limit.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

bool gwi_parse_threads(const char *value, size_t *threads) {
    gwi_setting setting = gwi_trimmed(value);
    char *end;
    long number = strtol(setting.text, &end, 10);
    *threads = (size_t)number;
    return number >= 0 && !*end;
}

static gw_status refuse(const char *variable, const char *forms) {
    gw_status status = gwi_broke(GWI_RULE_SETTING, "%s is \"%s\"", variable, getenv(variable));
    return gwi_fix(status, "set %s to %s, or unset it", variable, forms);
}

gw_status gwi_memory_limit_setting(uint64_t memory, uint64_t *limit) {
    const char *value = getenv("GPUWHY_MEMORY_LIMIT");
    *limit = GW_NO_LIMIT;
    if (!*gwi_trimmed(value).text || gwi_parse_size(value, memory, limit))
        return gw_ok();
    return refuse("GPUWHY_MEMORY_LIMIT",
                  "a whole number of bytes, a size such as 2GiB or 500MB, or a share of the "
                  "device's memory up to 100%");
}

gw_status gwi_sync_setting(bool *on) {
    static const char *const words[][2] = {
        {"0", "1"}, {"false", "true"}, {"no", "yes"}, {"off", "on"}, {"", "1"}};
    gwi_setting value = gwi_trimmed(getenv("GPUWHY_SYNC"));
    for (size_t i = 0; i < GWI_COUNT(words); i++) {
        *on = strcmp(value.text, words[i][1]) == 0;
        if (*on || strcmp(value.text, words[i][0]) == 0)
            return gw_ok();
    }
    return refuse("GPUWHY_SYNC", "1 or 0");
}
