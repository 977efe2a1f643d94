#include "run/memory.h"

#include "base/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>

enum {
    MS_TO_TELL_SECRET = 3000,
    SHARE_OF_ADDRESSES = 32 /* one part in this many: 32 MiB under `ulimit -v` of 1 GiB */
};

/* The limit on files bounds this one too, by a fatal signal. One on addresses is the program's as
 * well, and most of it is to stay that. */
static uint32_t size_within_limits(void) {
    struct rlimit files = {.rlim_cur = RLIM_INFINITY}, addresses = files;
    getrlimit(RLIMIT_FSIZE, &files);
    getrlimit(RLIMIT_AS, &addresses);
    return (uint32_t)gwi_min(gwi_min(files.rlim_cur, addresses.rlim_cur / SHARE_OF_ADDRESSES),
                             GWI_SHARED_SIZE);
}

int gwi_open_memory(gwi_memory *memory) {
    if ((memory->size = size_within_limits()) < GWI_LEAST_SHARED_SIZE)
        return EFBIG;
    uint64_t bits[3]; /* containers may share their process ids and their sockets' names */
    if (getrandom(bits, sizeof bits, 0) < 0)
        return errno;
    snprintf(memory->name, sizeof memory->name, "gpuwhy-%016" PRIx64, bits[0]);
    snprintf(memory->secret, sizeof memory->secret, "%016" PRIx64 "%016" PRIx64, bits[1], bits[2]);
    struct sockaddr_un address;
    socklen_t size = gwi_watch_address(memory->name, &address);
    memory->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    memory->file = memfd_create(memory->name, MFD_CLOEXEC);
    if (memory->listener < 0 || memory->file < 0 ||
        bind(memory->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(memory->listener, SOMAXCONN) != 0 || ftruncate(memory->file, memory->size) != 0)
        return errno;
    memory->shared = mmap(NULL, memory->size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->file, 0);
    if (memory->shared == MAP_FAILED)
        return errno;
    gwi_start_shared(memory->shared, memory->size);
    memory->shared->pid_namespace = gwi_pid_namespace();
    return 0;
}

void gwi_spell_address(const gwi_memory *memory, const char *report, char *text, size_t capacity) {
    snprintf(text, capacity, "%s %s %d %d %s %s", memory->name, memory->secret, getpid(),
             memory->file, gwi_id_of_file(STDERR_FILENO).text, report);
}

static void send_descriptor(int connection, int descriptor) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = (struct cmsghdr *)control;
    header->cmsg_len = CMSG_LEN(sizeof descriptor);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    sendmsg(connection, &message, MSG_NOSIGNAL);
}

/* Any user can reach an abstract socket, but only the program's processes have the secret. */
void gwi_hand_out_memory(gwi_memory *memory) {
    for (int connection;
         memory->client_count < GWI_MOST_CLIENTS &&
         (connection = accept4(memory->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        memory->clients[memory->client_count].connection = connection;
        memory->clients[memory->client_count++].since = gwi_now();
    }
    for (size_t i = memory->client_count; i-- > 0;) {
        char told[sizeof memory->secret] = "";
        int connection = memory->clients[i].connection;
        if (recv(connection, told, sizeof told - 1, 0) < 0 && errno == EAGAIN &&
            gwi_now() - memory->clients[i].since < MS_TO_TELL_SECRET)
            continue;
        if (strcmp(told, memory->secret) == 0)
            send_descriptor(connection, memory->file);
        close(connection);
        memory->clients[i] = memory->clients[--memory->client_count];
    }
}

void gwi_close_memory(gwi_memory *memory) {
    memory->shared->closed = true;
    gwi_wake(&memory->shared->served);
    close(memory->listener);
    while (memory->client_count > 0)
        close(memory->clients[--memory->client_count].connection);
}

void *gwi_block_at(const gwi_memory *memory, gwi_ref ref, size_t size) {
    bool is_block = ref >= sizeof(gwi_shared) && ref % GWI_BLOCK_ALIGNMENT == 0;
    return is_block && ref + size <= memory->size ? (char *)memory->shared + ref : NULL;
}

void gwi_read_site(const gwi_memory *memory, gwi_ref ref, gwi_site *site) {
    const gwi_shared_text *kept = gwi_block_at(memory, ref, sizeof *kept);
    size_t size = kept ? kept->head.size : 0;
    if (size > GWI_MOST_FRAME_BYTES || !gwi_block_at(memory, ref, sizeof *kept + size))
        size = 0;
    if (size > 0)
        memcpy(site->text, kept->text, size);
    memset(site->text + size, 0, sizeof site->text - GWI_MOST_FRAME_BYTES);
    site->frames = strchr(site->text, '\0') + 1;
}
