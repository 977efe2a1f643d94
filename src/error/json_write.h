#ifndef GWI_JSON_WRITE_H
#define GWI_JSON_WRITE_H

#include <gpuwhy/status.h>

#include "error/text.h"

/* Puts a quoted JSON string. Invalid UTF-8 becomes U+FFFD. */
void gwi_put_json_string(gwi_text *text, const char *string);

/* As gw_to_json, with one more field at the end of the outermost object. `json` is its value. */
size_t gwi_to_json_with(gw_status status, const char *key, const char *json, char *out,
                        size_t capacity);

#endif
