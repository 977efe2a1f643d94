/* What --fail, --memory-limit and `gpuwhy sweep` do to OpenCL calls. */
#ifndef GWI_WATCH_OPENCL_INJECT_H
#define GWI_WATCH_OPENCL_INJECT_H

#include <gpuwhy/base.h>

#include <CL/cl.h>

/* Whether the run wants any of it. Nothing below need be called otherwise. */
extern bool gwi_cl_injects;

/* Before the driver has a call: the status to fail it with, which has been reported, or 0. */
GW_COLD_ cl_int gwi_cl_inject(const char *call);

/* The same for an allocation, which is not yet among the bytes in use. */
GW_COLD_ cl_int gwi_cl_refuse_bytes(const char *call, cl_context context, uint64_t size);

/* The same for a memory object that has just been made, which is released if it is refused. */
GW_COLD_ cl_int gwi_cl_refuse_object(const char *call, const void *memory);

#endif
