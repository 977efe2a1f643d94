/* The rules for images' sizes and regions. */
#include "watch/opencl/rules/images.h"

#include "base/numbers.h"
#include "watch/opencl/rules/general.h"
#include "watch/opencl/rules/rectangles.h"

static const struct shape {
    cl_mem_object_type type;
    cl_device_info limits[3];
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, {CL_DEVICE_IMAGE2D_MAX_WIDTH}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}},
    {CL_MEM_OBJECT_IMAGE2D, {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY,
     {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}},
    {CL_MEM_OBJECT_IMAGE3D,
     {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}},
    {0, {0}},
};

const cl_device_info *gwi_cl_image_limits(cl_mem_object_type type) {
    const struct shape *shape = shapes;
    while (shape->type != 0 && shape->type != type)
        shape++;
    return shape->limits;
}

typedef struct side {
    const char *member; /* NULL if the image lacks this dimension */
    size_t size;
} side;

static side side_of(const gwi_cl_image *image, int d) {
    const cl_image_desc *it = &image->description;
    cl_device_info limit = gwi_cl_image_limits(it->image_type)[d];
    if (limit == 0)
        return (side){NULL, 1};
    if (limit == CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)
        return (side){"image_array_size", it->image_array_size};
    return (side[]){{"image_width", it->image_width},
                    {"image_height", it->image_height},
                    {"image_depth", it->image_depth}}[d];
}

bool gwi_cl_has_slices(const gwi_cl_image *image) {
    return side_of(image, 2).member || image->description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

uint64_t gwi_cl_packed_size(const gwi_cl_image *image) {
    uint64_t size = gwi_cl_pixel_size(image->format);
    for (int d = 0; d < 3; d++)
        size = gwi_product(size, side_of(image, d).size);
    return size;
}

uint64_t gwi_cl_host_size(const gwi_cl_image *image, const size_t *region, size_t row_pitch,
                          size_t slice_pitch) {
    size_t sides[3];
    for (int d = 0; d < 3; d++)
        sides[d] = region ? region[d] : side_of(image, d).size;
    sides[0] = gwi_product(sides[0], gwi_cl_pixel_size(image->format));
    if (sides[0] == 0 || sides[1] == 0 || sides[2] == 0)
        return 0;
    /* Drivers differ on which pitch lies between the layers of a 1D array. */
    if (image->description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        row_pitch = gwi_min(row_pitch, slice_pitch ? slice_pitch : row_pitch);
    gwi_cl_rectangle it = {.row_pitch = row_pitch ? row_pitch : sides[0]};
    it.slice_pitch = slice_pitch ? slice_pitch : gwi_product(it.row_pitch, sides[1]);
    return gwi_cl_rectangle_end(&it, sides);
}

gw_status gwi_cl_check_image_type(cl_mem_object_type type) {
    return gwi_cl_check_choice("image_type", type, gwi_cl_image_limits(type)[0] != 0,
                               "CL_MEM_OBJECT_IMAGE2D or another CL_MEM_OBJECT_IMAGE type");
}

gw_status gwi_cl_check_image_size(const gwi_cl_image *image, const size_t limits[3]) {
    cl_mem_object_type type = image->description.image_type;
    for (int d = 0; d < 3 && side_of(image, d).member; d++) {
        side it = side_of(image, d);
        if (it.size == 0)
            return gwi_fix(gwi_broke(GWI_RULE_IMAGE_EMPTY, "%s is 0, and a %s needs at least 1",
                                     it.member, gwi_cl_name(type).text),
                           "set %s, or use a type of image with fewer dimensions", it.member);
        if (it.size <= limits[d])
            continue;
        gw_status status = gwi_broke(
            GWI_RULE_IMAGE_SIZE_LIMIT, "%s = %zu exceeds the device's limit of %zu (%s)", it.member,
            it.size, limits[d], gwi_cl_name(gwi_cl_image_limits(type)[d]).text);
        return gwi_fix(gwi_over_limit(status, it.size, limits[d]),
                       "keep %s at most %zu, by folding the data into more rows or several images, "
                       "or use a buffer",
                       it.member, limits[d]);
    }
    return gw_ok();
}

/* `prefix` starts the arguments' names. A pitch must be a whole number of its `units`, or of 1. */
static gw_status check_pitches(const gwi_cl_image *image, const char *prefix, size_t width,
                               size_t height, size_t row_pitch, size_t slice_pitch,
                               bool whole_units) {
    size_t pixel = gwi_cl_pixel_size(image->format);
    uint64_t row = gwi_product(width, pixel);
    if (row == 0)
        return gw_ok();
    if (row_pitch != 0 && (row_pitch < row || (whole_units && row_pitch % pixel != 0)))
        return gwi_fix(
            gwi_broke(GWI_RULE_ROW_PITCH,
                      "%srow_pitch = %zu is %s a row of %zu pixel%s of %zu byte%s takes %" PRIu64,
                      prefix, row_pitch,
                      row_pitch < row ? "too small:" : "not a multiple of a pixel;", width,
                      gwi_plural(width), pixel, gwi_plural(pixel), row),
            "give the pitch in bytes: at least %" PRIu64 ", or 0 for rows without gaps", row);
    row = row_pitch ? row_pitch : row;
    uint64_t slice =
        gwi_product(row, image->description.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : height);
    if (slice_pitch == 0 || !gwi_cl_has_slices(image) ||
        (slice_pitch >= slice && (!whole_units || slice_pitch % row == 0)))
        return gw_ok();
    return gwi_fix(
        gwi_broke(GWI_RULE_SLICE_PITCH,
                  "%sslice_pitch = %zu is %s a slice takes %" PRIu64 " bytes, in rows of %" PRIu64,
                  prefix, slice_pitch,
                  slice_pitch < slice ? "too small:" : "not a multiple of a row;", slice, row),
        "give the pitch in bytes: at least %" PRIu64 ", or 0 for slices without gaps", slice);
}

gw_status gwi_cl_check_image_layout(const gwi_cl_image *image, bool has_host_pointer, bool strict) {
    const cl_image_desc *it = &image->description;
    if (strict && (it->num_mip_levels != 0 || it->num_samples != 0))
        return gwi_broke(GWI_RULE_IMAGE_LEVELS,
                         "num_mip_levels is %u and num_samples is %u, and in core OpenCL "
                         "both must be 0",
                         it->num_mip_levels, it->num_samples);
    if (!has_host_pointer && !it->buffer &&
        (it->image_row_pitch != 0 || it->image_slice_pitch != 0))
        return gwi_broke(GWI_RULE_IMAGE_PITCH_WITHOUT_DATA,
                         "image_row_pitch is %zu and image_slice_pitch is %zu, but "
                         "host_ptr is NULL",
                         it->image_row_pitch, it->image_slice_pitch);
    return check_pitches(image, "image_", it->image_width, it->image_height, it->image_row_pitch,
                         it->image_slice_pitch, strict);
}

gw_status gwi_cl_check_image_buffer(const gwi_cl_image *image, const gwi_cl_memory *buffer) {
    const cl_image_desc *it = &image->description;
    bool needs = it->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (buffer ? !needs && it->image_type != CL_MEM_OBJECT_IMAGE2D : needs)
        return gwi_fix(gwi_broke(GWI_RULE_IMAGE_BUFFER,
                                 "the description's buffer is %sNULL, and a %s %s one",
                                 buffer ? "not " : "", gwi_cl_name(it->image_type).text,
                                 needs ? "needs" : "cannot have"),
                       needs ? "set it to the buffer that holds the pixels" : "set it to NULL");
    if (!buffer || buffer->type != CL_MEM_OBJECT_BUFFER)
        return gw_ok();
    uint64_t row = gwi_product(it->image_width, gwi_cl_pixel_size(image->format));
    uint64_t size = gwi_product(it->image_row_pitch && !needs ? it->image_row_pitch : row,
                                side_of(image, 1).size);
    return gwi_cl_check_range("the image", 0, size, buffer->extent.size);
}

gw_status gwi_cl_check_pitch_alignment(const gwi_cl_image *image, uint64_t pixels) {
    GWI_TRY(gwi_cl_check_support(pixels > 0, "2D images that are made from buffers",
                                 "CL_DEVICE_IMAGE_PITCH_ALIGNMENT"));
    const cl_image_desc *it = &image->description;
    uint64_t pixel = gwi_cl_pixel_size(image->format), unit = gwi_product(pixels, pixel);
    uint64_t pitch = it->image_row_pitch ? it->image_row_pitch : it->image_width * pixel;
    if (unit == 0 || pitch % unit == 0)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_IMAGE_PITCH_ALIGNMENT,
                             "the row pitch of %" PRIu64 " bytes is not a multiple of %" PRIu64
                             " (CL_DEVICE_IMAGE_PITCH_ALIGNMENT, %" PRIu64 " pixels)",
                             pitch, unit, pixels),
                   "pad the buffer's rows to %" PRIu64 " bytes, and set image_row_pitch to that",
                   pitch - pitch % unit + unit);
}

gw_status gwi_cl_image_of_that_buffer(const char *image_role, const char *buffer_role) {
    return gwi_broke(GWI_RULE_IMAGE_OWN_BUFFER, "%s was made from %s, and they share their memory",
                     image_role, buffer_role);
}

gw_status gwi_cl_check_image_region(const gwi_cl_image *image, const char *origin_role,
                                    const size_t origin[3], const size_t region[3]) {
    GWI_TRY(gwi_cl_check_region(region));
    for (int d = 0; d < 3; d++) {
        side it = side_of(image, d);
        if (gwi_sum(origin[d], region[d]) <= it.size)
            continue;
        if (!it.member)
            return gwi_fix(gwi_broke(GWI_RULE_IMAGE_REGION,
                                     "%s[%d] is %zu and region[%d] is %zu, but %s is a %s, which "
                                     "lacks that dimension",
                                     origin_role, d, origin[d], d, region[d], image->role,
                                     gwi_cl_name(image->description.image_type).text),
                           "set %s[%d] to 0 and region[%d] to 1", origin_role, d, d);
        gw_status status =
            gwi_broke(GWI_RULE_IMAGE_REGION,
                      "%s[%d] = %zu and region[%d] = %zu pass the %s of %s, which is %zu",
                      origin_role, d, origin[d], d, region[d], it.member, image->role, it.size);
        gwi_over_limit(status, gwi_sum(origin[d], region[d]), it.size);
        if (d == 0 && region[0] == it.size * gwi_cl_pixel_size(image->format) &&
            region[0] != it.size)
            return gwi_fix(status, "give region[0] in pixels, as %zu: %zu is the row in bytes",
                           it.size, region[0]);
        return gwi_fix(status, "keep %s[%d] + region[%d] at most %zu; both count pixels",
                       origin_role, d, d, it.size);
    }
    return gw_ok();
}

gw_status gwi_cl_check_image_pitches(const gwi_cl_image *image, const size_t region[3],
                                     size_t row_pitch, size_t slice_pitch) {
    GWI_TRY(check_pitches(image, "", region[0], region[1], row_pitch, slice_pitch, false));
    if (slice_pitch == 0 || gwi_cl_has_slices(image))
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_SLICE_PITCH,
                             "slice_pitch is %zu, but %s is a %s, which has no slices", slice_pitch,
                             image->role, gwi_cl_name(image->description.image_type).text),
                   "pass 0 as slice_pitch");
}

gw_status gwi_cl_check_image_overlap(const size_t from[3], const size_t to[3],
                                     const size_t region[3]) {
    for (int d = 0; d < 3; d++) {
        if (from[d] >= to[d] + region[d] || to[d] >= from[d] + region[d])
            return gw_ok();
    }
    return gwi_fix(gwi_broke(GWI_RULE_OVERLAP,
                             "region %s at src_origin %s overlaps the same at dst_origin %s, in "
                             "the same image",
                             gwi_cl_triple(region).text, gwi_cl_triple(from).text,
                             gwi_cl_triple(to).text),
                   "copy through a second image");
}
