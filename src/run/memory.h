/* The command's end of watch/protocol.h: the shared memory, how processes get it, and how it is
 * read. */
#ifndef GWI_RUN_MEMORY_H
#define GWI_RUN_MEMORY_H

#include "watch/protocol.h"

enum {
    GWI_MOST_CLIENTS = 64 /* that wait on the socket at once */
};

typedef struct gwi_memory {
    gwi_shared *shared;
    uint32_t size;
    int file, listener;
    char name[32], secret[40];
    struct {
        int connection;
        uint64_t since;
    } clients[GWI_MOST_CLIENTS];
    size_t client_count;
} gwi_memory;

/* Returns errno or 0. */
int gwi_open_memory(gwi_memory *memory);

/* The value of GWI_WATCH_VARIABLE. */
void gwi_spell_address(const gwi_memory *memory, const char *report, char *text, size_t capacity);

/* Answers those who ask for it on the socket. It does not wait. */
void gwi_hand_out_memory(gwi_memory *memory);

void gwi_close_memory(gwi_memory *memory);

/* NULL unless that many bytes lie there. */
void *gwi_block_at(const gwi_memory *memory, gwi_ref ref, size_t size);

/* A list is no longer than this, even if it has been made to loop. */
static inline size_t gwi_most_blocks(const gwi_memory *memory) {
    return memory->size / GWI_BLOCK_ALIGNMENT;
}

/* A copy of a name, or of a site, whose text starts with its call. It is empty if there is none. */
typedef struct gwi_site {
    const char *frames;
    char text[GWI_MOST_FRAME_BYTES + 4];
} gwi_site;

void gwi_read_site(const gwi_memory *memory, gwi_ref ref, gwi_site *site);

#endif
