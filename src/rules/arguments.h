/* The rules for a kernel's arguments. */
#ifndef GWI_RULES_ARGUMENTS_H
#define GWI_RULES_ARGUMENTS_H

#include <gpuwhy/status.h>

typedef enum gwi_kind {
    GWI_ANY, /* of a parameter: nothing says what it takes */
    GWI_VALUE,
    GWI_BUFFER,
    GWI_LOCAL,
    GWI_ADDRESS /* of a CUDA parameter: it takes a buffer, or a pointer as a value */
} gwi_kind;

typedef struct gwi_parameter {
    gwi_kind kind;
    bool is_handle;       /* OpenCL's memory, image, sampler, pipe or queue */
    size_t size;          /* 0 if it is not known */
    char declaration[96]; /* such as "float opacity", or empty */
} gwi_parameter;

typedef struct gwi_signature {
    gw_api api; /* OpenCL or the CUDA driver */
    const char *kernel;
    gwi_parameter *parameters;
    size_t count;
} gwi_signature;

/* The size of a built-in type of OpenCL C, by the name that drivers report, or 0 for any other. */
size_t gwi_opencl_type_size(const char *type);

/* Whether it is one of OpenCL C's image types, and not the program's own with a name like one. */
bool gwi_is_opencl_image(const char *type);

/* From the address space, type and name that clGetKernelArgInfo gives. */
gwi_parameter gwi_opencl_parameter(bool is_private, bool is_local, const char *type,
                                   const char *name);

/* "argument 2 (`float opacity`)", or without the brackets where the declaration is not known. */
typedef struct gwi_argument_text {
    char text[136];
} gwi_argument_text;
gwi_argument_text gwi_name_argument(const gwi_signature *signature, size_t index);

/* `size` is the value's, the local memory's, or for a buffer a pointer's. */
gw_status gwi_check_argument(const gwi_signature *signature, size_t index, gwi_kind kind,
                             size_t size);

#endif
