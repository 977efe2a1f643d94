/* Reading records back. This is the one part of the error model that needs Jansson. */
#ifndef GPUWHY_JSON_H
#define GPUWHY_JSON_H

#include "status.h"

/* Reads one record of at most 1 MiB and 16 nested causes into *parsed. Without "api", the code is
 * the CUDA driver's. If the text cannot be read, *parsed is left alone, and the status that is
 * returned names a line and a column, or a path such as `$.cause.code`.
 *
 * Longer text is GW_RECORD_TOO_LARGE. More causes, or arrays and objects more than 2,048 deep, are
 * GW_RECORD_TOO_DEEP. A string with `\u0000` in it, or an integer past 63 bits, is
 * GW_MALFORMED_JSON; gpuwhy writes neither. While it runs it may allocate about 80 times the length
 * of the text, and it returns GW_OUT_OF_MEMORY if it cannot. */
GW_EXPORT_ gw_status gw_from_json(const char *text, size_t length, gw_status *parsed);

#endif
