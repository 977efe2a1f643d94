#include "watch/channel.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "watch/peek.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    PATIENCE_MS = 3000,
    MS_BETWEEN_LOOKS = 100
};

static gwi_shared roomless = {.closed = true};
gwi_shared *gwi_run = &roomless;
static pid_t command;
static gwi_file_id commands_errors;
static char report[PATH_MAX];

/* The name shows that the process with this pid is still the command. */
static int open_in_proc(const char *name, const char *pid, const char *descriptor) {
    char path[64], target[128] = "";
    snprintf(path, sizeof path, "/proc/%s/fd/%s", pid, descriptor);
    bool is_there = readlink(path, target, sizeof target - 1) > 0 && strstr(target, name);
    return is_there ? open(path, O_RDWR | O_CLOEXEC) : -1;
}

/* For a process of another user, or one that has another /proc. */
static int ask_on_socket(const char *name, const char *secret) {
    struct sockaddr_un address;
    socklen_t size = gwi_watch_address(name, &address);
    struct timeval patience = {PATIENCE_MS / 1000, 0};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
    struct msghdr answer = {.msg_iov = &(struct iovec){&byte, 1},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), memory = -1;
    if (connection < 0)
        return -1;
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(connection, (struct sockaddr *)&address, size) == 0 &&
        send(connection, secret, strlen(secret), MSG_NOSIGNAL) > 0 &&
        fcntl(connection, F_SETFL, 0) == 0 &&
        TEMP_FAILURE_RETRY(recvmsg(connection, &answer, MSG_CMSG_CLOEXEC)) > 0 &&
        CMSG_FIRSTHDR(&answer))
        memcpy(&memory, CMSG_DATA(CMSG_FIRSTHDR(&answer)), sizeof memory);
    close(connection);
    return memory;
}

static void *map_the_commands(void) {
    const char *variable = secure_getenv(GWI_WATCH_VARIABLE);
    char name[64], secret[64], pid[16], descriptor[16];
    int end = 0;
    if (!variable || sscanf(variable, "%63s %63s %15[0-9] %15[0-9] %39s %n", name, secret, pid,
                            descriptor, commands_errors.text, &end) < 5)
        return MAP_FAILED;
    command = (pid_t)strtol(pid, NULL, 10);
    snprintf(report, sizeof report, "%s", variable + end);
    int memory = open_in_proc(name, pid, descriptor);
    if (memory < 0 && (memory = ask_on_socket(name, secret)) < 0)
        return MAP_FAILED;
    struct stat file;
    size_t size = fstat(memory, &file) == 0 ? (size_t)file.st_size : 0;
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    close(memory);
    if (mapped != MAP_FAILED)
        madvise(mapped, size, MADV_DONTDUMP);
    return mapped;
}

void gwi_join_run(void) {
    gwi_shared *shared = map_the_commands();
    if (shared == MAP_FAILED) {
        shared = mmap(NULL, GWI_SHARED_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (shared == MAP_FAILED)
            return;
        gwi_start_shared(shared, GWI_SHARED_SIZE);
        shared->closed = true;
    }
    gwi_run = shared;
}

gwi_ref gwi_new_block(size_t size, gwi_need need) {
    size = (size + GWI_BLOCK_ALIGNMENT - 1) / GWI_BLOCK_ALIGNMENT * GWI_BLOCK_ALIGNMENT;
    for (unsigned used = gwi_run->used; used + size <= gwi_run->size / GWI_NEEDED * need;) {
        if (atomic_compare_exchange_weak(&gwi_run->used, &used, used + (unsigned)size))
            return used;
    }
    return 0;
}

void gwi_push(gwi_atomic_ref *head, gwi_ref block, gwi_ref *next) {
    gwi_ref first = *head;
    do
        *next = first;
    while (!atomic_compare_exchange_weak(head, &first, block));
}

uint64_t gwi_mix(uint64_t hash, const void *bytes, size_t size) {
    hash = gwi_hash(hash, bytes, size);
    return hash ^ hash >> 32;
}

static gwi_ref find(uint64_t key) {
    gwi_ref ref = gwi_run->buckets[key % GWI_BUCKETS];
    while (ref && ((const gwi_keyed *)gwi_block(ref))->key != key)
        ref = ((const gwi_keyed *)gwi_block(ref))->next;
    return ref;
}

/* Two that race may add the same key, which only wastes a block. */
static gwi_ref add(gwi_ref ref, uint64_t key, size_t size) {
    gwi_keyed *head = gwi_block(ref);
    *head = (gwi_keyed){.key = key, .size = (uint32_t)size};
    gwi_push(&gwi_run->buckets[key % GWI_BUCKETS], ref, &head->next);
    return ref;
}

gwi_ref gwi_keep_text(const char *text, size_t size, uint64_t salt, gwi_need need) {
    uint64_t key = gwi_mix(salt + size, text, size);
    gwi_ref ref = find(key);
    if (ref || !(ref = gwi_new_block(sizeof(gwi_shared_text) + size + 1, need)))
        return ref;
    gwi_copy_unseen(((gwi_shared_text *)gwi_block(ref))->text, text, size);
    return add(ref, key, size);
}

gwi_ref gwi_keep_name(const char *name) {
    return gwi_keep_text(name, strlen(name) + 1, 0, GWI_WANTED);
}

gwi_ref gwi_keep_note(uint64_t key, const gwi_note *model, gw_status record) {
    gwi_ref ref = find(key);
    if (ref)
        return ref;
    gw_record saved;
    size_t size = gw_save(record, &saved);
    if (!(ref = gwi_new_block(sizeof *model + size, GWI_NEEDED)))
        return 0;
    gwi_note *note = memcpy(gwi_block(ref), model, sizeof *model);
    gwi_copy_unseen(note->record, (const char *)&saved, size);
    return add(ref, key, size);
}

static bool is_served(unsigned served, unsigned ticket) {
    return (int)(served - ticket) >= 0;
}

static bool was_command_killed(void) {
    return kill(command, 0) != 0 && errno == ESRCH && gwi_pid_namespace() == gwi_run->pid_namespace;
}

/* The command may be stopped, or be writing to a pipe that this very process is to read. So the
 * wait is limited, and is not repeated until the command has caught up. */
bool gwi_ring(void) {
    static atomic_uint given_up_at;
    if (gwi_run->closed)
        return false;
    unsigned ticket = ++gwi_run->rung, served;
    gwi_wake(&gwi_run->rung);
    bool has_given_up = given_up_at != 0 && !is_served(gwi_run->served, given_up_at);
    uint64_t end = gwi_now() + PATIENCE_MS;
    while (!is_served(served = gwi_run->served, ticket) && !gwi_run->closed) {
        if (was_command_killed()) {
            gwi_run->closed = true;
            return false;
        }
        if (has_given_up || gwi_now() >= end) {
            given_up_at = has_given_up ? given_up_at : ticket;
            break;
        }
        gwi_wait_while(&gwi_run->served, served, MS_BETWEEN_LOOKS);
    }
    return true;
}

/* A reader that has gone or has stopped reading must neither kill the program nor hold it up. */
static void write_line(int file, char *text, size_t length, size_t capacity) {
    sigset_t all, before, pending, raised;
    struct stat kind;
    if (length >= capacity || fstat(file, &kind) != 0)
        return;
    text[length++] = '\n';
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    sigpending(&pending);
    ssize_t written = 0;
    for (; length > 0 && poll(&(struct pollfd){file, POLLOUT, 0}, 1, MS_BETWEEN_LOOKS) > 0 &&
           (written =
                write(file, text, S_ISREG(kind.st_mode) ? length : gwi_min(length, PIPE_BUF))) > 0;
         length -= (size_t)written)
        text += written;
    int number = written >= 0 ? 0 : errno == EPIPE ? SIGPIPE : errno == EFBIG ? SIGXFSZ : 0;
    if (number && !sigismember(&pending, number)) {
        sigemptyset(&raised);
        sigaddset(&raised, number);
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool gwi_has_commands_errors(void) {
    return strcmp(gwi_id_of_file(STDERR_FILENO).text, commands_errors.text) == 0;
}

/* A daemon may have closed its standard error, and have a file of data under that number. A log is
 * appended to, or was set up as its output was. */
static bool has_standard_error(void) {
    struct stat output, errors;
    int flags = fcntl(STDERR_FILENO, F_GETFL);
    if (!command || gwi_has_commands_errors() ||
        strcmp(gwi_id_of_file(STDERR_FILENO).text, gwi_id_of_file(STDOUT_FILENO).text) == 0)
        return true;
    if (fcntl(STDERR_FILENO, F_GETFD) != 0 || fstat(STDERR_FILENO, &errors) != 0)
        return false;
    return flags & O_APPEND ||
           ((flags & O_ACCMODE) == O_WRONLY && flags == fcntl(STDOUT_FILENO, F_GETFL) &&
            fstat(STDOUT_FILENO, &output) == 0 &&
            (output.st_mode & S_IFMT) == (errors.st_mode & S_IFMT));
}

/* Past stdio, whose locks are the program's. */
static void print_without_the_command(gwi_note *note) {
    char text[2 * sizeof(gw_record)];
    gw_record saved;
    gw_status status;
    memcpy(&saved, note->record, note->head.size);
    if (gw_failed(gw_restore(&saved, &status)))
        return;
    if (note->severity == GWI_WARNING)
        gw_set_fact(status, "severity", "warning");
    if (!note->is_printed && has_standard_error()) {
        write_line(STDERR_FILENO, text, gw_format(status, text, sizeof text), sizeof text);
        note->is_shown = true;
    }
    int file = *report ? open(report, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return;
    write_line(file, text, gw_to_json(status, text, sizeof text), sizeof text);
    close(file);
}

void gwi_tally(gwi_ref ref, gwi_verdict_on_failure verdict, uint64_t times) {
    gwi_note *note = gwi_block(ref);
    if (!ref)
        gwi_run->unkept += verdict == GWI_CHARGED ? times : 0;
    if (!ref || atomic_fetch_add(&note->tally[verdict], times) > 0)
        return;
    /* The command closes before its last look, so at worst both print it. */
    gwi_push(&gwi_run->news, ref + verdict, &note->next_news[verdict]);
    if (!gwi_ring() && verdict == GWI_CHARGED && note->severity < GWI_PROBE)
        print_without_the_command(note);
}
