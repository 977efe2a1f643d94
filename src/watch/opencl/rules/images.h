/* The rules for making images and samplers, and for commands on images. */
#ifndef GWI_WATCH_OPENCL_RULES_IMAGES_H
#define GWI_WATCH_OPENCL_RULES_IMAGES_H

#include "watch/opencl/rules/buffers.h"

typedef struct gwi_cl_image {
    const char *role;
    cl_image_format format;
    cl_image_desc description;
} gwi_cl_image;

/* The bytes of a pixel, or 0 for a format that core OpenCL lacks. */
size_t gwi_cl_pixel_size(cl_image_format format);

/* The query for the limit of each of the three dimensions, or 0 for one that the type lacks. */
const cl_device_info *gwi_cl_image_limits(cl_mem_object_type type);

gw_status gwi_cl_check_image_type(cl_mem_object_type type);
gw_status gwi_cl_check_format(cl_image_format format);
gw_status gwi_cl_check_format_support(const gwi_cl_image *image, cl_mem_flags flags,
                                      const cl_image_format *supported, size_t count);

/* The rest need an image whose type passes. */
bool gwi_cl_has_slices(const gwi_cl_image *image);
uint64_t gwi_cl_packed_size(const gwi_cl_image *image); /* its bytes without gaps */

/* The least that the host's memory must have for a region, or for the whole if that is NULL. */
uint64_t gwi_cl_host_size(const gwi_cl_image *image, const size_t *region, size_t row_pitch,
                          size_t slice_pitch);

gw_status gwi_cl_check_image_size(const gwi_cl_image *image, const size_t limits[3]);

/* Unless `strict`, it passes what an extension allows. */
gw_status gwi_cl_check_image_layout(const gwi_cl_image *image, bool has_host_pointer, bool strict);

/* `buffer` is the description's, or NULL. */
gw_status gwi_cl_check_image_buffer(const gwi_cl_image *image, const gwi_cl_memory *buffer);

/* For a 2D image from a buffer. `pixels` is the device's CL_DEVICE_IMAGE_PITCH_ALIGNMENT. */
gw_status gwi_cl_check_pitch_alignment(const gwi_cl_image *image, uint64_t pixels);
gw_status gwi_cl_image_of_that_buffer(const char *image_role, const char *buffer_role);

gw_status gwi_cl_check_image_region(const gwi_cl_image *image, const char *origin_role,
                                    const size_t origin[3], const size_t region[3]);
gw_status gwi_cl_check_image_pitches(const gwi_cl_image *image, const size_t region[3],
                                     size_t row_pitch, size_t slice_pitch);
gw_status gwi_cl_check_same_format(const gwi_cl_image *from, const gwi_cl_image *to);
gw_status gwi_cl_check_image_overlap(const size_t from[3], const size_t to[3],
                                     const size_t region[3]);

gw_status gwi_cl_check_sampler_modes(uint64_t addressing, uint64_t filter);
gw_status gwi_cl_check_sampler(uint64_t normalized, uint64_t addressing, uint64_t filter);

#endif
