#include "device/settings.h"

#include "base/numbers.h"

#include <gpuwhy/device.h>

#include "base/ascii.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

gwi_setting gwi_trimmed(const char *value) {
    static const char around[] = " \t\r\n\"'";
    gwi_setting setting = {""};
    value = value ? value + strspn(value, around) : "";
    size_t length = strlen(value);
    while (length > 0 && strchr(around, value[length - 1]))
        length--;
    if (length >= sizeof setting.text)
        return (gwi_setting){"?"};
    for (size_t i = 0; i < length; i++)
        setting.text[i] = gwi_lower(value[i]);
    return setting;
}

/* A bare letter is binary, as it is for Slurm and Docker. 0 stands for no unit. */
static uint64_t bytes_in(const char *unit) {
    static const char prefixes[] = "kmgt";
    if (!*unit || strcmp(unit, "b") == 0 || strcmp(unit, "bytes") == 0)
        return 1;
    const char *prefix = strchr(prefixes, *unit++);
    bool binary = !*unit || strcmp(unit, "i") == 0 || strcmp(unit, "ib") == 0;
    if (!prefix || (!binary && strcmp(unit, "b") != 0))
        return 0;
    uint64_t bytes = 1;
    for (const char *it = prefixes; it <= prefix; it++)
        bytes *= binary ? 1024 : 1000;
    return bytes;
}

/* In whole numbers, since strtod would follow the program's locale. */
bool gwi_parse_size(const char *value, uint64_t memory, uint64_t *bytes) {
    __extension__ typedef unsigned __int128 wide;
    gwi_setting setting = gwi_trimmed(value);
    const char *at = setting.text;
    wide number = 0, scale = 1;
    unsigned digits = 0;
    for (bool fraction = false; gwi_is_digit(*at) || (*at == '.' && !fraction); at++) {
        fraction = fraction || *at == '.';
        if (*at != '.' && ++digits <= 19) {
            number = number * 10 + (unsigned)(*at - '0');
            scale *= fraction ? 10 : 1;
        }
    }
    at += strspn(at, " ");
    bool share = strcmp(at, "%") == 0;
    uint64_t unit = share ? memory : bytes_in(at);
    scale *= share ? 100 : 1;
    /* "0.5" is more likely half of the memory than half of a byte. */
    if (digits == 0 || digits > 19 ||
        (share ? number > scale : unit == 0 || (unit == 1 && scale > 1)))
        return false;
    wide result = number * unit / scale;
    *bytes = (uint64_t)result;
    return result <= UINT64_MAX;
}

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
