#include "catalog/guide.h"

#include "base/numbers.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct {
    const char *const *statuses;
    const char *text;
} guides[] = {
#include "catalog/guides.inc"
};

const char *gwi_guide(const gw_entry *entry) {
    for (size_t i = 0; i < GWI_COUNT(guides); i++) {
        for (const char *const *name = guides[i].statuses; *name; name++) {
            if (strcmp(*name, entry->name) == 0)
                return guides[i].text;
        }
    }
    return NULL;
}
