#include "watch/peek.h"

#include "base/numbers.h"
#include "watch/room.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE = 4096
};

/* What lies between this frame and the stack's top is in use. A coroutine has another stack. */
static bool is_on_the_stack(uintptr_t address, size_t size) {
    gwi_range stack = gwi_own_stack();
    uintptr_t here = gwi_stack_position();
    uintptr_t top = stack.start + stack.size;
    return stack.start <= here && here <= address && address <= top && size <= top - address;
}

/* For sandboxes that forbid process_vm_readv. */
static bool peek_through_a_pipe(char *to, const char *from, size_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    for (ssize_t moved; size > 0 && (moved = write(ends[1], from, size)) > 0 &&
                        read(ends[0], to, (size_t)moved) == moved;
         size -= (size_t)moved) {
        to += moved;
        from += moved;
    }
    close(ends[0]);
    close(ends[1]);
    return size == 0;
}

bool gwi_peek(void *to, const void *from, size_t size) {
    if (is_on_the_stack((uintptr_t)from, size)) {
        gwi_copy_unseen(to, from, size);
        return true;
    }
    int saved_errno = errno;
    struct iovec local = {to, size}, remote = {(void *)from, size};
    ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    bool whole = copied < 0 && errno != EFAULT ? peek_through_a_pipe(to, from, size)
                                               : copied == (ssize_t)size;
    errno = saved_errno;
    return whole;
}

bool gwi_peek_again(void *to, const void *from, size_t size) {
    static atomic_uintptr_t readable[256];
    uintptr_t page = (uintptr_t)from / PAGE;
    atomic_uintptr_t *known = &readable[page % (GWI_COUNT(readable))];
    if (page != 0 && atomic_load_explicit(known, memory_order_relaxed) == page &&
        size <= PAGE - (uintptr_t)from % PAGE) {
        gwi_copy_unseen(to, from, size);
        return true;
    }
    bool whole = gwi_peek(to, from, size);
    if (whole && size > 0)
        atomic_store_explicit(known, page, memory_order_relaxed);
    return whole;
}

bool gwi_peek_text(char *to, const char *from, size_t capacity) {
    for (size_t used = 0, size; used < capacity - 1; used += size) {
        size = PAGE - ((uintptr_t)from + used) % PAGE;
        size = size < capacity - 1 - used ? size : capacity - 1 - used;
        to[used] = '\0';
        if (!from || !gwi_peek(to + used, from + used, size))
            return false;
        if (memchr(to + used, '\0', size))
            return true;
    }
    to[capacity - 1] = '\0';
    return true;
}
