/* Three stages, each reading from the one before: the descriptor, zlib and iconv. A stage that is
 * not needed passes the caller's buffer on, so plain text is copied only by the kernel. */
#include "scan/input/decode.h"

#include "base/numbers.h"

#include <errno.h>
#include <iconv.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    HELD_BYTES = 64 << 10,
    MAGIC_BYTES = 4,
    GZIP_WINDOW = MAX_WBITS + 16
};

/* What a stage has read and not yet used. */
typedef struct held {
    size_t start, end;
    char bytes[HELD_BYTES];
} held;

typedef size_t (*stage)(gwi_input *input, char *out, size_t capacity);

struct gwi_input {
    int descriptor;
    uint64_t consumed;
    const char *problem;
    bool packing_known, encoding_known;
    bool is_gzip, inside_member;
    z_stream stream;
    iconv_t converter;
    size_t unit; /* of the encoding, in bytes; 0 if it needs no converter */
    held packed, encoded;
};

static size_t read_raw(gwi_input *input, char *out, size_t capacity) {
    ssize_t count;
    while ((count = read(input->descriptor, out, capacity)) < 0 && errno == EAGAIN)
        poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, -1);
    if (count < 0 && errno != EINTR)
        input->problem = strerror(errno);
    input->consumed += count > 0 ? (uint64_t)count : 0;
    return count > 0 ? (size_t)count : 0;
}

static bool hold_more(gwi_input *input, held *it, stage source) {
    memmove(it->bytes, it->bytes + it->start, it->end - it->start);
    it->end -= it->start;
    it->start = 0;
    size_t count = source(input, it->bytes + it->end, HELD_BYTES - it->end);
    it->end += count;
    return count > 0;
}

/* Returns false if the source has given nothing yet. */
static bool hold_magic(gwi_input *input, held *it, stage source) {
    while (it->end < MAGIC_BYTES && hold_more(input, it, source))
        continue;
    return it->end > 0;
}

static size_t pass_on(gwi_input *input, held *it, stage source, char *out, size_t capacity) {
    size_t count = it->end - it->start < capacity ? it->end - it->start : capacity;
    memcpy(out, it->bytes + it->start, count);
    it->start += count;
    return count ? count : source(input, out, capacity);
}

static bool starts_with(const held *it, const char *magic, size_t size) {
    return it->end >= size && memcmp(it->bytes, magic, size) == 0;
}

static size_t inflate_some(gwi_input *input, char *out, size_t capacity) {
    held *it = &input->packed;
    z_stream *stream = &input->stream;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)capacity;
    do {
        while (!input->inside_member && it->start < it->end && it->bytes[it->start] == '\0')
            it->start++; /* padding, as gzip allows */
        stream->next_in = (Bytef *)it->bytes + it->start;
        stream->avail_in = (uInt)(it->end - it->start);
        input->inside_member |= stream->avail_in > 0;
        int result = inflate(stream, Z_NO_FLUSH);
        it->start = it->end - stream->avail_in;
        if (result == Z_STREAM_END)
            input->inside_member = inflateReset(stream) != Z_OK;
        else if (result != Z_OK && result != Z_BUF_ERROR)
            input->problem = "its gzip data is damaged";
    } while (stream->avail_out == capacity && !input->problem &&
             (it->start < it->end || hold_more(input, it, read_raw)));
    return capacity - stream->avail_out;
}

static size_t read_unpacked(gwi_input *input, char *out, size_t capacity) {
    if (!input->packing_known) {
        input->packing_known = hold_magic(input, &input->packed, read_raw);
        input->is_gzip = starts_with(&input->packed, "\x1F\x8B", 2);
        if (input->is_gzip && inflateInit2(&input->stream, GZIP_WINDOW) != Z_OK)
            input->problem = strerror(ENOMEM);
    }
    if (input->problem || !input->packing_known)
        return 0;
    return input->is_gzip ? inflate_some(input, out, capacity)
                          : pass_on(input, &input->packed, read_raw, out, capacity);
}

/* Stray bytes at the start of plain text may look like a byte-order mark. */
static bool has_plain_line_end(const held *it) {
    return memchr(it->bytes, '\n', it->end) && !memmem(it->bytes, it->end, "\n", 2) &&
           !memmem(it->bytes, it->end, "\0\n", 2) &&
           !memchr(it->bytes + it->end / 2, 0, it->end / 2);
}

static bool is_ascii_in_utf16(const held *it) {
    size_t pairs = 0;
    for (const signed char *at = (const signed char *)it->bytes; 2 * pairs + 1 < it->end; at += 2) {
        if ((at[0] && at[1]) || at[0] + at[1] < '\t')
            break;
        pairs++;
    }
    return pairs >= MAGIC_BYTES;
}

/* Read as text, it would hide the members that are packed, and the ranks in their names. */
static bool is_tar(const held *it) {
    const size_t magic_at = 257, name_ends_by = 100;
    return it->end > magic_at + 5 && memcmp(it->bytes + magic_at, "ustar", 5) == 0 &&
           !memchr(it->bytes, '\n', name_ends_by);
}

static const char picture[] = "it is a picture; scan the text that it shows";
static const char document[] = "it is a PDF; pipe it in through `pdftotext FILE -`";
static const char program[] = "it is a program or a library, not a log";

bool gwi_input_is_no_log(const gwi_input *input) {
    return input->problem == picture || input->problem == document || input->problem == program;
}

static void choose_encoding(gwi_input *input) {
    static const struct {
        const char *magic;
        size_t size;
        const char *encoding, *problem;
    } kinds[] = {
        {"\xFF\xFE\0\0", 4, "UTF-32LE", NULL},
        {"\0\0\xFE\xFF", 4, "UTF-32BE", NULL},
        {"\xFF\xFE", 2, "UTF-16LE", NULL},
        {"\xFE\xFF", 2, "UTF-16BE", NULL},
        {"\xEF\xBB\xBF", 3, NULL, NULL},
        {"\x1F\x8B", 2, NULL, "it is gzip within gzip; pipe it in through `zcat`"},
        {"\x28\xB5\x2F\xFD", 4, NULL, "it is zstd; pipe it in through `zstdcat`"},
        {"\xFD\x37zX", 4, NULL, "it is xz; pipe it in through `xzcat`"},
        {"BZh", 3, NULL, "it is bzip2; pipe it in through `bzcat`"},
        {"7z\xBC\xAF", 4, NULL, "it is a 7z archive; pipe it in through `7z e -so`"},
        {"Rar!", 4, NULL, "it is a RAR archive; pipe it in through `unrar p`"},
        {"\x04\x22\x4D\x18", 4, NULL, "it is LZ4; pipe it in through `lz4cat`"},
        {"PK\3\4", 4, NULL, "it is a zip archive; pipe it in through `unzip -p`"},
        {"LPKS", 4, NULL, "it is a journal; pipe it in through `journalctl --file`"},
        {"\x89PNG", 4, NULL, picture},
        {"\xFF\xD8\xFF", 3, NULL, picture},
        {"%PDF", 4, NULL, document},
        {"\177ELF", 4, NULL, program},
    };
    held *it = &input->encoded;
    for (size_t i = 0; i < GWI_COUNT(kinds); i++) {
        if (!starts_with(it, kinds[i].magic, kinds[i].size) ||
            (kinds[i].encoding && has_plain_line_end(it)))
            continue;
        it->start = kinds[i].size;
        input->problem = kinds[i].problem ? kinds[i].problem : input->problem;
        if (kinds[i].encoding) {
            input->converter = iconv_open("UTF-8", kinds[i].encoding);
            input->unit = (intptr_t)input->converter == -1 ? 0 : kinds[i].size;
            input->problem = input->unit ? input->problem : "iconv cannot convert its encoding";
        }
        return;
    }
    if (is_tar(it))
        input->problem = "it is a tar archive; unpack it with `tar xf`, and scan the folder";
    else if (is_ascii_in_utf16(it))
        input->problem = "it seems to be UTF-16 without a byte-order mark; convert it with `iconv`";
}

static size_t convert_some(gwi_input *input, char *out, size_t capacity) {
    held *it = &input->encoded;
    size_t room = capacity;
    for (bool more = true; more && room == capacity;) {
        char *from = it->bytes + it->start;
        size_t left = it->end - it->start;
        bool invalid =
            iconv(input->converter, &from, &left, &out, &room) == (size_t)-1 && errno == EILSEQ;
        it->start = it->end - left + (invalid ? input->unit : 0);
        more = invalid || room < capacity || hold_more(input, it, read_unpacked);
    }
    return capacity - room;
}

size_t gwi_read_input(gwi_input *input, char *out, size_t capacity) {
    if (!input->encoding_known) {
        if (!hold_magic(input, &input->encoded, read_unpacked))
            return 0;
        input->encoding_known = true;
        const char *earlier = input->problem; /* what came before the damage is still read */
        choose_encoding(input);
        if (input->problem != earlier)
            input->encoded.start = input->encoded.end;
    }
    return input->unit ? convert_some(input, out, capacity)
                       : pass_on(input, &input->encoded, read_unpacked, out, capacity);
}

gwi_input *gwi_open_input(int descriptor) {
    gwi_input *input = malloc(sizeof *input);
    if (input) { /* the buffers are not cleared: a folder may have thousands of small files */
        memset(input, 0, offsetof(gwi_input, packed.bytes));
        input->encoded.start = input->encoded.end = 0;
        input->descriptor = descriptor;
    }
    return input;
}

void gwi_close_input(gwi_input *input) {
    if (input->is_gzip)
        inflateEnd(&input->stream);
    if (input->unit)
        iconv_close(input->converter);
    free(input);
}

const char *gwi_input_problem(const gwi_input *input, bool ended) {
    bool cut = ended && input->inside_member;
    return input->problem ? input->problem : cut ? "its gzip data ends too soon" : NULL;
}

uint64_t gwi_input_consumed(const gwi_input *input) {
    return input->consumed;
}
