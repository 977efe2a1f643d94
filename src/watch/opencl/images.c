/* Images and samplers. */
#include "watch/opencl/rules/images.h"
#include "watch/opencl/buffers.h"

void gwi_cl_add_image(gwi_cl_call *call, cl_mem made) {
    size_t size = 0;
    (void)ASK(size, clGetMemObjectInfo, made, CL_MEM_SIZE);
    gwi_cl_add_made(call, GWI_CL_MEMORY, made, (gwi_cl_object){.size = size});
}

static gw_status check_image_support(cl_context context) {
    return gwi_cl_check_support(gwi_cl_context_number(context, CL_DEVICE_IMAGE_SUPPORT), "images",
                                "CL_DEVICE_IMAGE_SUPPORT");
}

static gw_status check_format_support(cl_context context, cl_mem_flags flags,
                                      const gwi_cl_image *image) {
    enum {
        MOST = 512
    };
    cl_image_format supported[MOST];
    cl_uint count;
    flags &= CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    flags = flags ? flags : CL_MEM_READ_WRITE;
    if (CL->clGetSupportedImageFormats(context, flags, image->description.image_type, MOST,
                                       supported, &count) != 0 ||
        count > MOST)
        return gw_ok();
    return gwi_cl_check_format_support(image, flags, supported, count);
}

/* Extensions lift most of these rules. */
static gw_status explain_image(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                               const gwi_cl_image *image, void *host_ptr) {
    const cl_image_desc *description = &image->description;
    GWI_TRY(check_image_support(context));
    GWI_TRY(gwi_cl_check_image_type(description->image_type));
    size_t limits[3];
    for (int d = 0; d < 3; d++)
        limits[d] = gwi_cl_context_number(context, gwi_cl_image_limits(description->image_type)[d]);
    GWI_TRY(gwi_cl_check_image_size(image, limits));
    if (!description->buffer)
        GWI_TRY(gwi_cl_check_host_pointer(flags, host_ptr));
    gw_status unsupported = check_format_support(context, flags, image);
    if (gw_failed(unsupported)) {
        GWI_TRY(gwi_cl_check_format(image->format));
        return unsupported;
    }
    GWI_TRY(gwi_cl_check_image_layout(image, host_ptr, true));
    if (!description->buffer)
        return gwi_cl_check_image_buffer(image, NULL);
    gwi_cl_memory buffer;
    GWI_TRY(gwi_cl_need_memory(call, "the description's buffer", description->buffer, &buffer));
    GWI_TRY(gwi_cl_check_image_buffer(image, &buffer));
    GWI_TRY(gwi_cl_check_inherited_flags(flags, &buffer));
    if (description->image_type != CL_MEM_OBJECT_IMAGE2D || buffer.type != CL_MEM_OBJECT_BUFFER)
        return gw_ok();
    return gwi_cl_check_pitch_alignment(
        image, gwi_cl_context_number(context, CL_DEVICE_IMAGE_PITCH_ALIGNMENT));
}

gw_status gwi_cl_validate_image(gwi_cl_call *call, cl_context context,
                                const cl_mem_properties *properties, cl_mem_flags flags,
                                const cl_image_format *image_format,
                                const cl_image_desc *image_desc, void *host_ptr) {
    gwi_cl_image image = {.role = "the image"};

    GWI_TRY(gwi_cl_check_memory_flags(call, flags));
    GWI_TRY(gwi_cl_read(call, "image_format", &image.format, image_format, sizeof image.format));
    GWI_TRY(
        gwi_cl_read(call, "image_desc", &image.description, image_desc, sizeof image.description));
    AFTER_FAILURE(call, explain_image(call, context, flags, &image, host_ptr));
    /* Properties and vendors' flags bring memory that has a pitch of its own. */
    if (properties || flags >= CL_MEM_KERNEL_READ_AND_WRITE)
        return gwi_cl_check_memory_properties(call, properties);
    GWI_TRY(gwi_cl_check_image_layout(&image, host_ptr, false));
    if (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR))
        gwi_cl_check_heap_block(call, "host_ptr", host_ptr, 0,
                                gwi_cl_host_size(&image, NULL, image.description.image_row_pitch,
                                                 image.description.image_slice_pitch),
                                false);
    return host_ptr && flags & CL_MEM_COPY_HOST_PTR
               ? gwi_cl_check_host_memory(call, "host_ptr", host_ptr, gwi_cl_packed_size(&image))
               : gw_ok();
}

gw_status gwi_cl_validate_image_2d(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                   const cl_image_format *format, size_t width, size_t height,
                                   size_t row_pitch, void *host_ptr) {
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_row_pitch = row_pitch};
    return gwi_cl_validate_image(call, context, NULL, flags, format, &description, host_ptr);
}

gw_status gwi_cl_validate_image_3d(gwi_cl_call *call, cl_context context, cl_mem_flags flags,
                                   const cl_image_format *format, size_t width, size_t height,
                                   size_t depth, size_t row_pitch, size_t slice_pitch,
                                   void *host_ptr) {
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_depth = depth,
                                 .image_row_pitch = row_pitch,
                                 .image_slice_pitch = slice_pitch};
    GWI_TRY(gwi_cl_validate_image(call, context, NULL, flags, format, &description, host_ptr));
    return gwi_cl_check_choice("image_depth", depth,
                               depth > 1 || call->code != CL_INVALID_IMAGE_SIZE, "at least 2");
}

gw_status gwi_cl_validate_image_formats(gwi_cl_call *call, cl_mem_flags flags,
                                        cl_mem_object_type type, cl_uint entries,
                                        cl_image_format *formats, cl_uint *count) {
    AFTER_FAILURE(call, gwi_cl_check_image_type(type));
    AFTER_FAILURE(call, gwi_cl_check_answer_list("image_formats", entries, formats,
                                                 "num_image_formats", count));
    AFTER_FAILURE(
        call, gwi_cl_check_memory_flags(call, flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE));
    return gw_ok();
}

typedef struct part {
    cl_mem handle;
    gwi_cl_memory memory;
    gwi_cl_image image;
    size_t origin[3], region[3];
} part;

static gw_status need_part(gwi_cl_call *call, const char *role, cl_mem image,
                           const char *origin_role, const size_t *origin, const size_t *region,
                           part *found) {
    GWI_TRY(gwi_cl_need_memory(call, role, image, &found->memory));
    GWI_TRY(gwi_cl_check_is_image(&found->memory));
    GWI_TRY(gwi_cl_read(call, origin_role, found->origin, origin, sizeof found->origin));
    GWI_TRY(gwi_cl_read(call, "region", &found->region, region, sizeof found->region));
    found->handle = image;
    found->image = (gwi_cl_image){.role = role, .description.image_type = found->memory.type};
    cl_image_desc *it = &found->image.description;
    if (!ASK(found->image.format, clGetImageInfo, image, CL_IMAGE_FORMAT) ||
        !ASK(it->image_width, clGetImageInfo, image, CL_IMAGE_WIDTH) ||
        !ASK(it->image_height, clGetImageInfo, image, CL_IMAGE_HEIGHT) ||
        !ASK(it->image_depth, clGetImageInfo, image, CL_IMAGE_DEPTH))
        return gwi_cl_undecided();
    (void)ASK(it->image_array_size, clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE);
    /* With mipmaps, the origin also holds the level. */
    if (ASK(it->num_mip_levels, clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS) &&
        it->num_mip_levels > 1)
        return gwi_cl_undecided();
    return gwi_cl_check_image_region(&found->image, origin_role, found->origin, found->region);
}

gw_status gwi_cl_validate_image_transfer(gwi_cl_call *call, cl_mem image, bool reads,
                                         const size_t *origin, const size_t *region,
                                         size_t row_pitch, size_t slice_pitch, const void *ptr) {
    part it;
    GWI_TRY(need_part(call, "image", image, "origin", origin, region, &it));
    GWI_TRY(gwi_cl_check_given("ptr", ptr, "the address of the host's memory"));
    GWI_TRY(gwi_cl_check_host_memory(call, "ptr", ptr, 1));
    GWI_TRY(gwi_cl_check_host_access(&it.memory, reads, !reads));
    GWI_TRY(gwi_cl_check_image_pitches(
        &it.image, it.region, row_pitch,
        call->code == CL_INVALID_VALUE || it.region[2] > 1 ? slice_pitch : 0));
    if (gwi_run->orders.checks_memory)
        gwi_cl_check_heap_block(call, "ptr", ptr, 0,
                                gwi_cl_host_size(&it.image, it.region, row_pitch, slice_pitch),
                                reads);
    return reads ? gwi_cl_check_writable(call, "ptr", ptr) : gw_ok();
}

gw_status gwi_cl_validate_image_fill(gwi_cl_call *call, cl_mem image, const void *colour,
                                     const size_t *origin, const size_t *region) {
    part it;
    GWI_TRY(need_part(call, "image", image, "origin", origin, region, &it));
    GWI_TRY(gwi_cl_check_given("fill_color", colour, "the address of four floats or integers"));
    return gwi_cl_check_host_memory(call, "fill_color", colour, sizeof(cl_float));
}

gw_status gwi_cl_validate_image_copy(gwi_cl_call *call, cl_mem source, cl_mem target,
                                     const size_t *from_origin, const size_t *to_origin,
                                     const size_t *region) {
    part from, to;
    GWI_TRY(need_part(call, "src_image", source, "src_origin", from_origin, region, &from));
    GWI_TRY(need_part(call, "dst_image", target, "dst_origin", to_origin, region, &to));
    GWI_TRY(gwi_cl_check_same_format(&from.image, &to.image));
    return source == target ? gwi_cl_check_image_overlap(from.origin, to.origin, to.region)
                            : gw_ok();
}

static gw_status check_buffer_side(gwi_cl_call *call, const part *image, const char *role,
                                   cl_mem buffer, size_t offset) {
    gwi_cl_memory memory;
    GWI_TRY(gwi_cl_need_buffer(call, role, buffer, &memory));
    cl_mem own;
    if (call->code == CL_INVALID_MEM_OBJECT &&
        ASK(own, clGetImageInfo, image->handle, CL_IMAGE_BUFFER) && own == buffer)
        return gwi_cl_image_of_that_buffer(image->image.role, role);
    size_t pixels = image->region[0] * image->region[1] * image->region[2];
    return gwi_cl_check_range_in("the image's region", offset,
                                 pixels * gwi_cl_pixel_size(image->image.format), &memory);
}

gw_status gwi_cl_validate_image_to_buffer(gwi_cl_call *call, cl_mem image, cl_mem buffer,
                                          const size_t *origin, const size_t *region,
                                          size_t offset) {
    part it;
    GWI_TRY(need_part(call, "src_image", image, "src_origin", origin, region, &it));
    return check_buffer_side(call, &it, "dst_buffer", buffer, offset);
}

gw_status gwi_cl_validate_buffer_to_image(gwi_cl_call *call, cl_mem buffer, cl_mem image,
                                          size_t offset, const size_t *origin,
                                          const size_t *region) {
    part it;
    GWI_TRY(need_part(call, "dst_image", image, "dst_origin", origin, region, &it));
    return check_buffer_side(call, &it, "src_buffer", buffer, offset);
}

gw_status gwi_cl_validate_image_map(gwi_cl_call *call, cl_mem image, cl_map_flags flags,
                                    const size_t *origin, const size_t *region, size_t *row_pitch,
                                    size_t *slice_pitch) {
    part it;
    GWI_TRY(need_part(call, "image", image, "origin", origin, region, &it));
    GWI_TRY(gwi_cl_check_given("image_row_pitch", row_pitch, "the address of a size_t"));
    GWI_TRY(gwi_cl_check_given("image_slice_pitch", slice_pitch || !gwi_cl_has_slices(&it.image),
                               "the address of a size_t"));
    return gwi_cl_check_map(call, image, &it.memory, flags);
}

gw_status gwi_cl_validate_sampler(gwi_cl_call *call, cl_context context, cl_bool normalized,
                                  cl_addressing_mode addressing, cl_filter_mode filter) {
    AFTER_FAILURE(call, check_image_support(context));
    AFTER_FAILURE(call, gwi_cl_check_sampler(normalized, addressing, filter));
    /* An extension's modes have higher numbers. */
    return addressing <= CL_FILTER_LINEAR && filter <= CL_FILTER_LINEAR
               ? gwi_cl_check_sampler_modes(addressing, filter)
               : gw_ok();
}

gw_status gwi_cl_validate_sampler_with_properties(gwi_cl_call *call, cl_context context,
                                                  const cl_sampler_properties *properties) {
    static const cl_uint known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                    CL_SAMPLER_FILTER_MODE, 0};
    uint64_t pairs[GWI_CL_MOST_PROPERTIES];
    GWI_TRY(gwi_cl_read_properties(call, properties, 2, pairs));
    AFTER_FAILURE(call, check_image_support(context));
    AFTER_FAILURE(call, gwi_cl_check_sampler(
                            gwi_cl_property(pairs, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                            gwi_cl_property(pairs, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                            gwi_cl_property(pairs, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)));
    AFTER_FAILURE(call, gwi_cl_check_properties(pairs, known));
    return gw_ok();
}
