/* The rules for images' formats, and for samplers. */
#include "watch/opencl/rules/images.h"

#include "error/text.h"
#include "watch/opencl/rules/general.h"

/* Drivers differ on whether an x takes room, so it is not counted. */
static size_t channels_in(cl_channel_order order) {
    switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
    case CL_Rx:
        return 1;
    case CL_RG:
    case CL_RA:
    case CL_RGx:
        return 2;
    case CL_RGB:
    case CL_RGBx:
    case CL_sRGB:
    case CL_sRGBx:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 0;
    }
}

static bool is_packed(cl_channel_type type) {
    return type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 ||
           type == CL_UNORM_INT_101010 || type == CL_UNORM_INT_101010_2;
}

/* Of a channel, or of a whole packed pixel. */
static size_t bytes_in(cl_channel_type type) {
    switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
        return 1;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
        return 2;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
        return 4;
    default:
        return 0;
    }
}

size_t gwi_cl_pixel_size(cl_image_format format) {
    size_t channels = channels_in(format.image_channel_order);
    return bytes_in(format.image_channel_data_type) *
           (is_packed(format.image_channel_data_type) ? channels > 0 : channels);
}

gw_status gwi_cl_check_format(cl_image_format format) {
    cl_channel_order order = format.image_channel_order;
    cl_channel_type type = format.image_channel_data_type;
    bool swapped = channels_in(type) && bytes_in(order);
    if (gwi_cl_pixel_size(format) == 0)
        return gwi_fix(
            gwi_broke(GWI_RULE_IMAGE_FORMAT,
                      "the format is {%s, %s}, and its %s is none that core OpenCL has",
                      gwi_cl_name(order).text, gwi_cl_name(type).text,
                      channels_in(order) ? "image_channel_data_type" : "image_channel_order"),
            swapped ? "put the channel order first, and the data type second"
                    : "set both members, as in {CL_RGBA, CL_UNORM_INT8}");
    bool wants_packed = order == CL_RGB || order == CL_RGBx;
    if (type == CL_UNORM_INT_101010_2 ? order == CL_RGBA : wants_packed == is_packed(type))
        return gw_ok();
    gw_status status = gwi_broke(
        GWI_RULE_IMAGE_FORMAT, "the order %s does not go with the type %s: %s",
        gwi_cl_name(order).text, gwi_cl_name(type).text,
        type == CL_UNORM_INT_101010_2
            ? "that needs CL_RGBA"
            : "CL_RGB and CL_RGBx go only with CL_UNORM_SHORT_565, CL_UNORM_SHORT_555 and "
              "CL_UNORM_INT_101010, and those only with them");
    if (is_packed(type))
        return gwi_fix(status, "use the order %s",
                       type == CL_UNORM_INT_101010_2 ? "CL_RGBA" : "CL_RGB");
    return gwi_fix(status, "use CL_RGBA with %s, and pad each pixel to four channels",
                   gwi_cl_name(type).text);
}

gw_status gwi_cl_check_format_support(const gwi_cl_image *image, cl_mem_flags flags,
                                      const cl_image_format *supported, size_t count) {
    cl_image_format wanted = image->format;
    char orders[512];
    gwi_text text = gwi_text_in(orders, sizeof orders);
    for (const cl_image_format *it = supported; it < supported + count; it++) {
        if (it->image_channel_data_type != wanted.image_channel_data_type)
            continue;
        if (it->image_channel_order == wanted.image_channel_order)
            return gw_ok();
        gwi_putf(&text, "%s%s", text.length ? ", " : "", gwi_cl_name(it->image_channel_order).text);
    }
    gw_status status = gwi_broke(
        GWI_RULE_IMAGE_FORMAT_SUPPORT,
        "{%s, %s} is not among the %zu formats that clGetSupportedImageFormats gives for a %s with "
        "the flags %s",
        gwi_cl_name(wanted.image_channel_order).text,
        gwi_cl_name(wanted.image_channel_data_type).text, count,
        gwi_cl_name(image->description.image_type).text, gwi_cl_memory_flags(flags).text);
    if (gwi_finish(&text) == 0)
        return status;
    return gwi_fix(status, "with this data type, use one of the orders %s", orders);
}

gw_status gwi_cl_check_same_format(const gwi_cl_image *from, const gwi_cl_image *to) {
    cl_image_format left = from->format, right = to->format;
    if (left.image_channel_order == right.image_channel_order &&
        left.image_channel_data_type == right.image_channel_data_type)
        return gw_ok();
    return gwi_broke(GWI_RULE_IMAGE_SAME_FORMAT, "src_image is {%s, %s}, and dst_image is {%s, %s}",
                     gwi_cl_name(left.image_channel_order).text,
                     gwi_cl_name(left.image_channel_data_type).text,
                     gwi_cl_name(right.image_channel_order).text,
                     gwi_cl_name(right.image_channel_data_type).text);
}

static bool is_addressing(uint64_t mode) {
    return mode >= CL_ADDRESS_NONE && mode <= CL_ADDRESS_MIRRORED_REPEAT;
}

static bool is_filter(uint64_t mode) {
    return mode == CL_FILTER_NEAREST || mode == CL_FILTER_LINEAR;
}

gw_status gwi_cl_check_sampler_modes(uint64_t addressing, uint64_t filter) {
    gw_status status =
        gwi_cl_check_choice("addressing_mode", addressing, is_addressing(addressing),
                            "one of the host's CL_ADDRESS_ constants, not a kernel's CLK_ ones,");
    if (is_filter(addressing) && is_addressing(filter))
        return gwi_fix(status, "swap the two modes: %s is the addressing_mode, and comes first",
                       gwi_cl_name(filter).text);
    GWI_TRY(status);
    return gwi_cl_check_choice("filter_mode", filter, is_filter(filter),
                               "CL_FILTER_NEAREST or CL_FILTER_LINEAR");
}

gw_status gwi_cl_check_sampler(uint64_t normalized, uint64_t addressing, uint64_t filter) {
    GWI_TRY(gwi_cl_check_choice("normalized_coords", normalized, normalized <= CL_TRUE,
                                "CL_TRUE or CL_FALSE"));
    GWI_TRY(gwi_cl_check_sampler_modes(addressing, filter));
    if (normalized || (addressing != CL_ADDRESS_REPEAT && addressing != CL_ADDRESS_MIRRORED_REPEAT))
        return gw_ok();
    return gwi_broke(GWI_RULE_SAMPLER_REPEAT,
                     "addressing_mode is %s, which needs normalized coordinates, and "
                     "normalized_coords is CL_FALSE",
                     gwi_cl_name(addressing).text);
}
