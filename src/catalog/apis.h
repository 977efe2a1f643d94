/* The rows of catalog/apis.toml, which says what each field means. A text that is left out is NULL.
 */
#ifndef GWI_CATALOG_APIS_H
#define GWI_CATALOG_APIS_H

#include <gpuwhy/catalog.h>

#include "catalog/api_definitions.inc"

typedef struct gwi_api_row {
    const char *name, *title, *prefix, *other_name, *renumbered_in, *hook, *watching_needs;
    gwi_family family;
    unsigned frequency;
    bool layered, hex, negative_codes, names_as_text, rarely_quoted, positive_is_success,
        hook_is_list;
} gwi_api_row;

/* For a number that is no API, a row with nothing in it. */
const gwi_api_row *gwi_api(gw_api api);

#endif
