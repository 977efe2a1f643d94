#include "watch/python/spell.h"

#include "watch/python/walk.h"

void gwi_spell_bytes(gwi_utf8_writer *to, const char *bytes, size_t size) {
    to->is_cut = to->is_cut || size > to->capacity - to->size;
    if (!to->is_cut) {
        memcpy(to->bytes + to->size, bytes, size);
        to->size += size;
    }
}

static void spell_character(gwi_utf8_writer *to, uint32_t character) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    if (character == 0 || (character >= 0xD800 && character <= 0xDFFF))
        character = '?';
    else if (character == '\n')
        character = ' ';
    size_t more = (size_t)(character > 0x7F) + (character > 0x7FF) + (character > 0xFFFF);
    char bytes[4];
    for (size_t i = more; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3F));
    bytes[0] = (char)(leads[more] | character);
    gwi_spell_bytes(to, bytes, more + 1);
}

static uint32_t character_at(const gwi_characters *text, size_t index) {
    const void *at = text->data + index * text->width;
    uint32_t character = text->width == 1   ? *(const uint8_t *)at
                         : text->width == 2 ? *(const uint16_t *)at
                                            : *(const uint32_t *)at;
    return character <= 0x10FFFF ? character : '?';
}

/* At its very end, the interpreter frees even the names that a daemon thread's frames refer to. */
void gwi_spell_str(gwi_utf8_writer *to, const gwi_python *py, const void *str) {
    gwi_characters text = gwi_characters_of(&py->layout, str);
    if (gwi_python_has_dropped(py, py->PyGILState_GetThisThreadState()))
        to->is_cut = true;
    for (size_t i = 0; text.data && i < text.count && !to->is_cut; i++)
        spell_character(to, character_at(&text, i));
}

/* snprintf would take over a kilobyte of a stack that may be small. */
static void spell_number(gwi_utf8_writer *to, unsigned long number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    gwi_spell_bytes(to, digits + first, sizeof digits - first);
}

static bool is_installed(const char *file) {
    return strstr(file, "/site-packages/") || strstr(file, "/dist-packages/");
}

void gwi_spell_frame(gwi_frame_list *to, const gwi_python *py, const void *code, long line) {
    gwi_utf8_writer *text = &to->text;
    size_t start = text->size;
    gwi_spell_bytes(text, "P", 1);
    spell_number(text, (unsigned long)line);
    gwi_spell_bytes(text, " ", 1);
    gwi_spell_str(text, py, gwi_pointer_at(code, py->layout.code.name));
    gwi_spell_bytes(text, "", 1);
    size_t file = text->size;
    gwi_spell_str(text, py, gwi_pointer_at(code, py->layout.code.file));
    gwi_spell_bytes(text, "", 1);
    if (text->is_cut ||
        (to->is_thinned && start > text->capacity / 2 && is_installed(text->bytes + file)))
        text->size = start;
}

bool gwi_wants_frames_again(gwi_frame_list *list) {
    if (!list->text.is_cut || list->is_thinned)
        return false;
    list->text.size = 0;
    list->text.is_cut = false;
    list->is_thinned = true;
    return true;
}
