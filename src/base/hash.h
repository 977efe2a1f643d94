/* FNV-1a. Each function continues from `hash`, so pieces can be joined. */
#ifndef GWI_BASE_HASH_H
#define GWI_BASE_HASH_H

#include <stdint.h>
#include <string.h>

#define GWI_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t gwi_fnv(uint64_t hash, uint64_t prime, const void *bytes, size_t size) {
    for (const unsigned char *at = bytes; size > 0; size--)
        hash = (hash ^ *at++) * prime;
    return hash;
}

static inline uint64_t gwi_hash(uint64_t hash, const void *bytes, size_t size) {
    return gwi_fnv(hash, UINT64_C(0x100000001b3), bytes, size);
}

/* NULL counts as empty. */
static inline uint64_t gwi_hash_text(uint64_t hash, const char *text) {
    return text ? gwi_hash(hash, text, strlen(text)) : hash;
}

/* The 32-bit form, which saved records use. */
static inline uint32_t gwi_hash32(const void *bytes, size_t size) {
    return (uint32_t)gwi_fnv(2166136261u, 16777619u, bytes, size);
}

#endif
