/* The numbers hold for 64-bit processors, and come from offsetof on each version's headers. */
#include "watch/python/layout.h"

#include "base/numbers.h"

enum {
    FIRST_FIXED = 9,
    FIRST_PUBLISHED = 13
};

/* clang-format off */
static const gwi_python_layout fixed_layouts[FIRST_PUBLISHED - FIRST_FIXED] = {
    /* 3.9 */
    {.header = 16, .finalizing = 16,
     .thread = {.frame = 24},
     .frame = {.caller = 24, .code = 32, .instruction = 104, .unit = 1},
     .code = {.size = 176, .file = 104, .name = 112, .first_line = 40, .lines = 120,
              .line_format = GWI_LINE_STARTS},
     .str = {.ascii_data = 48, .other_data = 72, .width_bit = 2}},
    /* 3.10 */
    {.header = 16, .finalizing = 16,
     .thread = {.c_frame = 48, .frame = 24},
     .frame = {.caller = 24, .code = 32, .instruction = 96, .unit = 2},
     .code = {.size = 176, .file = 104, .name = 112, .first_line = 40, .lines = 120,
              .line_format = GWI_LINE_RANGES},
     .str = {.ascii_data = 48, .other_data = 72, .width_bit = 2}},
    /* 3.11 */
    {.header = 16, .finalizing = 24,
     .thread = {.c_frame = 56, .frame = 8, .frame_is_in_c_frame = true},
     .frame = {.caller = 48, .code = 32, .instruction = 56},
     .code = {.size = 184, .file = 112, .name = 120, .first_line = 72, .lines = 136,
              .line_format = GWI_LINE_LOCATIONS},
     .str = {.ascii_data = 48, .other_data = 72, .width_bit = 2}},
    /* 3.12 */
    {.header = 16, .finalizing = 24,
     .thread = {.c_frame = 56, .frame = 0, .frame_is_in_c_frame = true},
     .frame = {.caller = 8, .code = 0, .instruction = 56, .owner = 70},
     .code = {.size = 192, .file = 112, .name = 120, .first_line = 68, .lines = 136, .serial = 92,
              .line_format = GWI_LINE_LOCATIONS},
     .str = {.ascii_data = 40, .other_data = 56, .width_bit = 2}},
};
/* clang-format on */

/* Since 3.13, _PyRuntime starts with _Py_DebugOffsets: a table of offsets for debuggers, which is
 * right for any build, with or without a GIL. The table itself changes with each version, so a row
 * says at which of its words each struct's section starts. */
typedef struct sections {
    size_t thread, frame, code, object;
    bool has_copies;
    unsigned width_bit_without_gil;
} sections;

static const sections published_layouts[] = {
    {19, 28, 34, 44, false, 2}, /* 3.13 */
    {22, 31, 39, 50, true, 8},  /* 3.14 */
    {22, 39, 47, 58, true, 8},  /* 3.15 */
};

/* The words at the table's start, and within the sections. */
/* clang-format off */
enum { VERSION = 1, FREE_THREADED = 2, FINALIZING = 4 };
enum { CURRENT_FRAME = 4 };
enum { PREVIOUS = 1, EXECUTABLE = 2, INSTR_PTR = 3, OWNER = 5, TLBC_INDEX = 7 };
enum { FILENAME = 1, NAME = 2, LINETABLE = 4, FIRSTLINENO = 5, LOCALSPLUSNAMES = 7,
       CO_CODE_ADAPTIVE = 9, CO_TLBC = 10 };
/* clang-format on */

static gwi_python_layout read_published(const uint64_t *table, const sections *row) {
    const uint64_t *frame = table + row->frame, *code = table + row->code;
    bool has_copies = row->has_copies && table[FREE_THREADED];
    return (gwi_python_layout){
        .header = table[row->object],
        .finalizing = table[FINALIZING],
        .thread = {.frame = table[row->thread + CURRENT_FRAME]},
        .frame = {.caller = frame[PREVIOUS],
                  .code = frame[EXECUTABLE],
                  .instruction = frame[INSTR_PTR],
                  .owner = frame[OWNER],
                  .copy = has_copies ? frame[TLBC_INDEX] : 0},
        .code = {.size = code[CO_CODE_ADAPTIVE],
                 .file = code[FILENAME],
                 .name = code[NAME],
                 .first_line = code[FIRSTLINENO],
                 .lines = code[LINETABLE],
                 .copies = has_copies ? code[CO_TLBC] : 0,
                 .serial = code[LOCALSPLUSNAMES] - sizeof(uint32_t), /* co_version is not listed */
                 .line_format = GWI_LINE_LOCATIONS},
        .str = {.ascii_data = table[row->object] + 24,
                .other_data = table[row->object] + 40,
                .width_bit = table[FREE_THREADED] ? row->width_bit_without_gil : 2}};
}

bool gwi_find_python_layout(unsigned long version, const void *runtime, gwi_python_layout *layout) {
    const size_t known = FIRST_PUBLISHED + GWI_COUNT(published_layouts);
    size_t major = version >> 24, minor = version >> 16 & 0xFF;
    bool is_alpha_or_beta = (version & 0xF0) < 0xC0; /* whose structs still change */
    if (sizeof(void *) != 8 || major != 3 || minor < FIRST_FIXED || minor >= known ||
        is_alpha_or_beta)
        return false;
    if (minor < FIRST_PUBLISHED) {
        *layout = fixed_layouts[minor - FIRST_FIXED];
        return true;
    }
    const uint64_t *table = runtime;
    if (memcmp(table, "xdebugpy", sizeof *table) != 0 || table[VERSION] != version)
        return false;
    *layout = read_published(table, &published_layouts[minor - FIRST_PUBLISHED]);
    return layout->header == (table[FREE_THREADED] ? 32 : 16);
}
