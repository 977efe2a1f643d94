/* What cuDNN and NCCL say of a failure, and what is known of one that nothing explains. */
#include "base/numbers.h"
#include "catalog/codes.h"
#include "error/record.h"
#include "error/text.h"
#include "vendor/last_error.h"
#include "watch/libraries/arguments.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/rules/rules.h"
#include "watch/peek.h"

#include <stdio.h>

enum {
    LONGEST_SHOWN_TEXT = 160
};

/* cuDNN keeps a message until it is read or replaced, and some failures leave none. So a message is
 * taken out after each call that can leave one, and the next that is found is new. */
static bool take_cudnn_message(const gwi_library_call *call, char *unread, size_t capacity) {
    void (*get)(char *, size_t) =
        (void (*)(char *, size_t))gwi_function_beside(call, "cudnnGetLastErrorString");
    char message[GWI_LIBRARY_MESSAGE] = "";
    if (get)
        get(message, sizeof message);
    return *message && snprintf(unread, capacity, "%s", message) > 0;
}

void gwi_set_message_aside(const gwi_library_call *call, char *unread, size_t capacity) {
    take_cudnn_message(call, unread, capacity);
}

/* NCCL's message may be a warning from a call that succeeded, or be another thread's. It is given
 * as the reason only if it names this function, or is of a kind that leads to this status. */
static bool take_as_reason(gw_status failure, const char *message, const char *function) {
    static const char interface[] =
        "unset NCCL_SOCKET_IFNAME, or set it to an interface that `ip addr` lists on every node";
    static const struct {
        int32_t code;
        const char *words, *fix; /* where the words tell more than the status does */
    } kinds[] = {
        {GWI_ncclUnhandledCudaError, "Cuda failure*", NULL},
        {GWI_ncclInvalidArgument, "Invalid rank requested*", NULL},
        {GWI_ncclInvalidUsage, "*not in a group call*",
         "pair each `ncclGroupEnd` with one `ncclGroupStart` on the same thread"},
        {GWI_ncclInvalidUsage, "Duplicate GPU detected*",
         "give each rank its own GPU with `cudaSetDevice` before `ncclCommInitRank`, and start no "
         "more ranks on a node than it has GPUs"},
        {GWI_ncclInvalidUsage, "*no socket interface found*", interface},
        {GWI_ncclInternalError, "*no socket interface found*", interface},
        {GWI_ncclSystemError, "Error while * shared memory segment*", NULL},
        {GWI_ncclRemoteError, "*Connection closed by remote peer*", NULL},
    };
    char named[GWI_NCCL_FUNCTION];
    bool is_own = gwi_nccl_function_in(message, named) && strcmp(named, function) == 0;
    for (size_t i = 0; i < GWI_COUNT(kinds); i++) {
        if (kinds[i].code != failure.code || fnmatch(kinds[i].words, message, 0) != 0)
            continue;
        is_own = true;
        if (kinds[i].fix)
            gwi_fix(failure, "%s", kinds[i].fix);
    }
    if (is_own)
        gwi_add_why(failure, "NCCL says: %s", message);
    return is_own;
}

static bool add_nccl_message(gw_status failure, const gwi_library_call *call) {
    const char *function = gwi_stub_of(call)->name.text;
    gwi_nccl nccl = {(const char *(*)(ncclComm_t))gwi_function_beside(call, "ncclGetLastError")};
    char message[GWI_LIBRARY_MESSAGE], as_called[GWI_NCCL_FUNCTION + 16];
    snprintf(as_called, sizeof as_called, "%s()", function);
    if (!gwi_read_nccl_message(&nccl, failure, as_called, message))
        return false;
    if (take_as_reason(failure, message, function))
        return true;
    gwi_attach_last_error(failure, GWI_NCCL_MESSAGE_LABEL, message);
    return false;
}

/* The catalogue's advice may start with getting the message. */
static void drop_advice_to_ask(gw_status failure) {
    char fix[GWI_MAX_TEXT];
    gw_get(failure, GW_FIELD_FIX, fix, sizeof fix);
    char *rest = strstr(fix, "; ");
    if (!rest)
        return;
    *rest = '\0';
    if (!strstr(fix, ". ") &&
        (strstr(fix, "`cudnnGetLastErrorString`") || strstr(fix, "`NCCL_DEBUG=WARN`")))
        gwi_fix(failure, "mend what the library's message is about; %s", rest + 2);
}

/* Addresses say nothing to a reader, unless they are NULL or hold a name. */
static void add_arguments(gw_status failure, const gwi_library_call *call) {
    char list[512];
    gwi_text text = gwi_text_in(list, sizeof list);
    for (gwi_argument it = gwi_arguments_of(call); gwi_next_argument(&it);) {
        bool is_null = strchr("hsp", it.kind) && it.number == 0;
        char words[LONGEST_SHOWN_TEXT];
        const char *address = (const char *)it.number; /* NOLINT(*-int-to-ptr) */
        bool is_text = it.kind == 's' && gwi_peek_text(words, address, sizeof words) &&
                       !strchr(words, '\n') && strlen(words) + 1 < sizeof words;
        if (it.name.length == 0 || (!is_null && !is_text && !strchr("iulzfd", it.kind)))
            continue;
        gwi_putf(&text, "%s%.*s = ", text.length ? ", " : "", (int)it.name.length, it.name.start);
        if (is_null)
            gwi_put(&text, "NULL");
        else if (is_text)
            gwi_putf(&text, "\"%s\"", words);
        else if (strchr("fd", it.kind))
            gwi_putf(&text, "%g", it.real);
        else if (it.kind == 'z')
            gwi_putf(&text, "%" PRIu64, (uint64_t)it.number);
        else
            gwi_putf(&text, "%" PRId64, it.number);
    }
    if (gwi_finish(&text) > 0)
        gwi_add_why(failure, "the call had %s", list);
    else if (gw_get(failure, GW_FIELD_WHY, NULL, 0) == 0)
        gwi_add_why(failure, "the reason is unknown: no argument is NULL");
}

void gwi_add_own_words(gw_status failure, const gwi_library_call *call, char *unread,
                       size_t capacity) {
    bool has_words = failure.api == GW_API_NCCL && add_nccl_message(failure, call);
    if (failure.api == GW_API_CUDNN && take_cudnn_message(call, unread, capacity)) {
        gwi_add_why(failure, "cuDNN says: %.*s", (int)strcspn(unread, "\n"), unread);
        if (strchr(unread, '\n'))
            gwi_attach_last_error(failure, "cuDNN's whole message", unread);
        has_words = true;
    }
    if (gw_get(failure, GW_FIELD_RULE, NULL, 0) > 0)
        return;
    if (has_words)
        drop_advice_to_ask(failure);
    add_arguments(failure, call);
}
