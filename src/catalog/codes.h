/* Each vendor's failure as a constant, with no vendor's header: GWI_CL_INVALID_VALUE and so on. */
#ifndef GWI_CATALOG_CODES_H
#define GWI_CATALOG_CODES_H

enum {
#define GWI_VENDOR_CODE(name, value) GWI_##name = (value),
#include "catalog/codes.inc"
#undef GWI_VENDOR_CODE
};

#endif
