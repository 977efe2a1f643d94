#include "match/memo.h"

#include "base/ascii.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    SLOTS = 1 << 12
};

/* A bit for each of a line's numbers. The last bit stands for all the rest. */
typedef uint64_t number_set;

/* The memo of a bare shape either has the reading, or says which numbers to look at. */
typedef struct memo {
    uint64_t hash;
    number_set kept;
    gwi_reading reading;
} memo;

static memo *memo_of(uint64_t hash) {
    static memo memos[SLOTS];
    return &memos[(hash >> 32) % SLOTS];
}

/* The next number, or the end. Digits within a word are none, nor is 0, as in "0 errors". */
static const char *number_from(const char *line, const char *at) {
    while (*(at += strcspn(at, DIGITS)) &&
           ((at > line && gwi_is_alnum(at[-1])) || (*at == '0' && !gwi_is_digit(at[1]))))
        at++;
    return at;
}

static const char *past_digits(const char *at) {
    while (gwi_is_digit(*at))
        at++;
    return at;
}

static number_set next_bit(number_set bit) {
    return bit << 1 ? bit << 1 : bit;
}

static uint64_t mixed(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 29;
}

static uint64_t hash_of(const char *line, gwi_api_set implied, number_set kept) {
    char shape[GWI_MAX_LINE + sizeof(uint64_t)];
    size_t length = 0;
    const char *at = line;
    for (number_set bit = 1; *at; bit = next_bit(bit)) {
        const char *number = number_from(line, at), *end = past_digits(number);
        size_t same = (size_t)((kept & bit ? end : number) - at);
        memcpy(shape + length, at, same);
        length += same;
        if (at + same < end)
            shape[length++] = '1';
        at = end;
    }
    memset(shape + length, 0, sizeof(uint64_t));

    uint64_t hash = mixed(mixed(1, implied), kept);
    for (size_t done = 0; done < length; done += sizeof hash) {
        uint64_t word;
        memcpy(&word, shape + done, sizeof word);
        hash = mixed(hash, word);
    }
    return hash | 1;
}

/* All the numbers, if this one is not spelled in plain decimal. */
static number_set numbers_equal_to(const char *line, int32_t wanted) {
    number_set found = 0, bit = 1;
    for (const char *at = line; *(at = number_from(line, at)); at = past_digits(at)) {
        found |= strtoll(at, NULL, 10) == llabs(wanted) ? bit : 0;
        bit = next_bit(bit);
    }
    return found ? found : ~(number_set)0;
}

bool gwi_recall(const char *line, gwi_api_set implied, gwi_reading *reading) {
    uint64_t hash = hash_of(line, implied, 0);
    if (memo_of(hash)->hash == hash && memo_of(hash)->kept)
        hash = hash_of(line, implied, memo_of(hash)->kept);
    *reading = memo_of(hash)->reading;
    return memo_of(hash)->hash == hash;
}

void gwi_remember(const char *line, gwi_api_set implied, const gwi_deciding *deciding,
                  gwi_reading reading) {
    number_set kept = 0;
    for (size_t i = 0; i < sizeof deciding->numbers / sizeof deciding->numbers[0]; i++)
        kept |= deciding->numbers[i] ? numbers_equal_to(line, deciding->numbers[i]) : 0;
    uint64_t hash = hash_of(line, implied, 0);
    *memo_of(hash) = (memo){hash, kept, reading};
    hash = hash_of(line, implied, kept);
    *memo_of(hash) = (memo){hash, 0, reading};
}
