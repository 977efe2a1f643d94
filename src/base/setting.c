#include "base/setting.h"

#include "base/ascii.h"

#include <string.h>

gwi_setting gwi_trimmed(const char *value) {
    gwi_setting setting = {""};
    value = value ? value + strspn(value, GWI_AROUND_A_SETTING) : "";
    size_t length = strlen(value);
    while (length > 0 && strchr(GWI_AROUND_A_SETTING, value[length - 1]))
        length--;
    if (length >= sizeof setting.text)
        return (gwi_setting){"?"};
    for (size_t i = 0; i < length; i++)
        setting.text[i] = gwi_lower(value[i]);
    return setting;
}
