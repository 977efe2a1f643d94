/* All of gpuwhy's C interface, for C99 or later, C++ and nvcc. It needs no vendor's header, and may
 * be included before or after any.
 *
 * A function that can fail returns a gw_status. Only the handlers print. When a function returns a
 * `const char *` or a pointer to a `const` struct, that belongs to the library: never free it. */
#ifndef GPUWHY_GPUWHY_H
#define GPUWHY_GPUWHY_H

#include "buffer.h"
#include "catalog.h"
#include "check.h"
#include "device.h"
#include "handler.h"
#include "json.h"
#include "launch.h"
#include "move.h"
#include "native.h"
#include "record.h"
#include "retry.h"
#include "status.h"

#endif
