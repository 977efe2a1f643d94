/* Images and samplers. */
#include "watch/opencl/rules/images.h"
#include "watch/opencl/buffers.h"

static void add_image(const gwi_cl_call *call, cl_mem image) {
    size_t size = 0;
    (void)ASK(size, clGetMemObjectInfo, image, CL_MEM_SIZE);
    gwi_cl_add_made(call, GWI_CL_MEMORY, image, (gwi_cl_object){.size = size});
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

static gw_status check_image(gwi_cl_call *call, cl_context context,
                             const cl_mem_properties *properties, cl_mem_flags flags,
                             const cl_image_format *image_format, const cl_image_desc *image_desc,
                             void *host_ptr) {
    gwi_cl_image image = {.role = "the image"};
    NEED(CONTEXT, context);
    GWI_TRY(gwi_cl_check_memory_flags(call, flags));
    READ(image.format, image_format);
    READ(image.description, image_desc);
    AFTER_FAILURE(explain_image(call, context, flags, &image, host_ptr));
    /* Properties and vendors' flags bring memory that has a pitch of its own. */
    if (properties || flags >= CL_MEM_KERNEL_READ_AND_WRITE)
        return gwi_cl_check_memory_properties(call, properties);
    GWI_TRY(gwi_cl_check_image_layout(&image, host_ptr, false));
    return host_ptr && flags & CL_MEM_COPY_HOST_PTR
               ? gwi_cl_check_host_memory(call, "host_ptr", host_ptr, gwi_cl_packed_size(&image))
               : gw_ok();
}

WATCH_MAKER(cl_mem, GWI_CL_MEMORY, clCreateImage,
            (cl_context context, cl_mem_flags flags, const cl_image_format *format,
             const cl_image_desc *description, void *host_ptr),
            (context, flags, format, description, host_ptr), add_image(call, made)) {
    return check_image(call, context, NULL, flags, format, description, host_ptr);
}

WATCH_MAKER(cl_mem, GWI_CL_MEMORY, clCreateImageWithProperties,
            (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
             const cl_image_format *format, const cl_image_desc *description, void *host_ptr),
            (context, properties, flags, format, description, host_ptr), add_image(call, made)) {
    return check_image(call, context, properties, flags, format, description, host_ptr);
}

WATCH_MAKER(cl_mem, GWI_CL_MEMORY, clCreateImage2D,
            (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
             size_t height, size_t row_pitch, void *host_ptr),
            (context, flags, format, width, height, row_pitch, host_ptr), add_image(call, made)) {
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_row_pitch = row_pitch};
    return check_image(call, context, NULL, flags, format, &description, host_ptr);
}

WATCH_MAKER(cl_mem, GWI_CL_MEMORY, clCreateImage3D,
            (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
             size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_ptr),
            (context, flags, format, width, height, depth, row_pitch, slice_pitch, host_ptr),
            add_image(call, made)) {
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_depth = depth,
                                 .image_row_pitch = row_pitch,
                                 .image_slice_pitch = slice_pitch};
    GWI_TRY(check_image(call, context, NULL, flags, format, &description, host_ptr));
    return gwi_cl_check_choice(CL_INVALID_IMAGE_SIZE, "image_depth", depth,
                               depth > 1 || call->code != CL_INVALID_IMAGE_SIZE, "at least 2");
}

WATCH(clGetSupportedImageFormats,
      (cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint entries,
       cl_image_format *formats, cl_uint *count),
      (context, flags, type, entries, formats, count), NOTHING) {
    NEED(CONTEXT, context);
    AFTER_FAILURE(gwi_cl_check_image_type(type));
    AFTER_FAILURE(
        gwi_cl_check_answer_list("image_formats", entries, formats, "num_image_formats", count));
    AFTER_FAILURE(
        gwi_cl_check_memory_flags(call, flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE));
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
    READ(found->region, region);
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

#define TRANSFER                                                                                   \
    cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row_pitch,  \
        size_t slice_pitch
#define TRANSFER_VALUES image, blocking, origin, region, row_pitch, slice_pitch

static gw_status check_transfer(gwi_cl_call *call, bool reads, TRANSFER, const void *ptr) {
    part it;
    GWI_TRY(need_part(call, "image", image, "origin", origin, region, &it));
    GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, "ptr", ptr, "the address of the host's memory"));
    GWI_TRY(gwi_cl_check_host_memory(call, "ptr", ptr, 1));
    GWI_TRY(gwi_cl_check_host_access(&it.memory, reads, !reads));
    GWI_TRY(gwi_cl_check_image_pitches(
        &it.image, it.region, row_pitch,
        call->code == CL_INVALID_VALUE || it.region[2] > 1 ? slice_pitch : 0));
    return reads ? gwi_cl_check_writable(call, "ptr", ptr) : gw_ok();
}

WATCH_COMMAND(clEnqueueReadImage, (TRANSFER, void *ptr), (TRANSFER_VALUES, ptr),
              gwi_cl_note_read(call, blocking)) {
    return check_transfer(call, true, TRANSFER_VALUES, ptr);
}

WATCH_COMMAND(clEnqueueWriteImage, (TRANSFER, const void *ptr), (TRANSFER_VALUES, ptr),
              gwi_cl_note_write(call, blocking)) {
    return check_transfer(call, false, TRANSFER_VALUES, ptr);
}

WATCH_COMMAND(clEnqueueFillImage,
              (cl_mem image, const void *colour, const size_t *origin, const size_t *region),
              (image, colour, origin, region), NOTHING) {
    part it;
    GWI_TRY(need_part(call, "image", image, "origin", origin, region, &it));
    GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, "fill_color", colour,
                               "the address of four floats or integers"));
    return gwi_cl_check_host_memory(call, "fill_color", colour, sizeof(cl_float));
}

WATCH_COMMAND(clEnqueueCopyImage,
              (cl_mem source, cl_mem target, const size_t *from_origin, const size_t *to_origin,
               const size_t *region),
              (source, target, from_origin, to_origin, region), NOTHING) {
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

WATCH_COMMAND(clEnqueueCopyImageToBuffer,
              (cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region,
               size_t offset),
              (image, buffer, origin, region, offset), NOTHING) {
    part it;
    GWI_TRY(need_part(call, "src_image", image, "src_origin", origin, region, &it));
    return check_buffer_side(call, &it, "dst_buffer", buffer, offset);
}

WATCH_COMMAND(clEnqueueCopyBufferToImage,
              (cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
               const size_t *region),
              (buffer, image, offset, origin, region), NOTHING) {
    part it;
    GWI_TRY(need_part(call, "dst_image", image, "dst_origin", origin, region, &it));
    return check_buffer_side(call, &it, "src_buffer", buffer, offset);
}

WATCH_MAP(clEnqueueMapImage,
          (cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin,
           const size_t *region, size_t *row_pitch, size_t *slice_pitch),
          (image, blocking, flags, origin, region, row_pitch, slice_pitch),
          (gwi_cl_note_map(image, made), gwi_cl_note_wait(call, blocking))) {
    part it;
    GWI_TRY(need_part(call, "image", image, "origin", origin, region, &it));
    GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, "image_row_pitch", row_pitch,
                               "the address of a size_t"));
    GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, "image_slice_pitch",
                               slice_pitch || !gwi_cl_has_slices(&it.image),
                               "the address of a size_t"));
    return gwi_cl_check_map(call, image, &it.memory, flags);
}

WATCH_MAKER(cl_sampler, GWI_CL_SAMPLER, clCreateSampler,
            (cl_context context, cl_bool normalized, cl_addressing_mode addressing,
             cl_filter_mode filter),
            (context, normalized, addressing, filter),
            gwi_cl_add_made(call, GWI_CL_SAMPLER, made, (gwi_cl_object){0})) {
    NEED(CONTEXT, context);
    AFTER_FAILURE(check_image_support(context));
    AFTER_FAILURE(gwi_cl_check_sampler(normalized, addressing, filter));
    /* An extension's modes have higher numbers. */
    return addressing <= CL_FILTER_LINEAR && filter <= CL_FILTER_LINEAR
               ? gwi_cl_check_sampler_modes(addressing, filter)
               : gw_ok();
}

WATCH_MAKER(cl_sampler, GWI_CL_SAMPLER, clCreateSamplerWithProperties,
            (cl_context context, const cl_sampler_properties *properties), (context, properties),
            gwi_cl_add_made(call, GWI_CL_SAMPLER, made, (gwi_cl_object){0})) {
    static const cl_uint known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                    CL_SAMPLER_FILTER_MODE, 0};
    uint64_t pairs[GWI_CL_MOST_PROPERTIES];
    NEED(CONTEXT, context);
    GWI_TRY(gwi_cl_read_properties(call, properties, 2, pairs));
    AFTER_FAILURE(check_image_support(context));
    AFTER_FAILURE(
        gwi_cl_check_sampler(gwi_cl_property(pairs, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                             gwi_cl_property(pairs, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                             gwi_cl_property(pairs, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)));
    AFTER_FAILURE(gwi_cl_check_properties(CL_INVALID_VALUE, pairs, known));
    return gw_ok();
}

void gwi_cl_watch_images(cl_icd_dispatch *table) {
    INSTALL(clCreateImage);
    INSTALL(clCreateImageWithProperties);
    INSTALL(clCreateImage2D);
    INSTALL(clCreateImage3D);
    INSTALL(clGetSupportedImageFormats);
    INSTALL(clEnqueueReadImage);
    INSTALL(clEnqueueWriteImage);
    INSTALL(clEnqueueFillImage);
    INSTALL(clEnqueueCopyImage);
    INSTALL(clEnqueueCopyImageToBuffer);
    INSTALL(clEnqueueCopyBufferToImage);
    INSTALL(clEnqueueMapImage);
    INSTALL(clCreateSampler);
    INSTALL(clCreateSamplerWithProperties);
}
