#include "run/exception.h"

#include "base/patterns.h"
#include "error/record.h"
#include "watch/frames.h"

#include <string.h>

static const char *const gpus[] = {
    "*CUDA*", "*NVIDIA*", "*GPU*", "*OpenCL*", "*[Bb]ackend*cuda*", "*[Bb]ackend*gpu*", NULL};

static const char *const statuses[] = {"*CUDA [Ee]rror*",   "*CUDA driver*",     "*CUDA runtime*",
                                       "*CUDA [Ff]ail*",    "*CUDA call*",       "*CUDA_ERROR*",
                                       "*\\[CUDA\\]*",      "*cuda[A-Z]*",       "*NCCL*",
                                       "*CU*_STATUS_*",     "*cu[DF][NF][NT] *", "*OpenCL*",
                                       "*cl[A-Z]* failed*", "*[ :]CL_[A-Z]*",    "*NVRTC*",
                                       "*nvJitLink*",       "*NVJITLINK*",       "*CUFFT_*",
                                       "*HIP [Ee]rror*",    "*hipError*",        NULL};

static const char *const lack_of_memory[] = {"*[Oo]ut of memory*",      "*OutOfMemory*",
                                             "*RESOURCE_EXHAUSTED*",    "*ResourceExhausted*",
                                             "*[Ff]ailed to allocate*", NULL};

/* pyopencl gives the name without its prefix. */
static bool has_its_name(const char *words, gw_status failure) {
    const char *name = gw_name(failure), *rest = name ? strchr(name, '_') : NULL;
    return rest && strstr(words, rest + 1);
}

/* An exception for a failed build may be no more than the compiler's log. */
static bool quotes_its_log(const char *words, gw_status failure) {
    char log[GWI_MAX_TEXT];
    gw_fact(failure, GWI_BUILD_LOG, log, sizeof log);
    char *start = log + strspn(log, " \n");
    start[strcspn(start, "\n")] = '\0';
    return *start && strstr(words, start);
}

bool gwi_mentions_a_gpu(const char *words) {
    return gwi_matches_any(words, gpus) || gwi_matches_any(words, statuses) ||
           gwi_matches_any(words, lack_of_memory);
}

static bool has_its_message(const char *words, gw_status failure) {
    const gw_entry *entry = gw_entry_by_code((gw_api)failure.api, failure.code);
    const char *const *message = entry ? entry->messages : NULL;
    while (message && *message && !strstr(words, *message))
        message++;
    return message && (*message || strstr(words, entry->name));
}

bool gwi_tells_of(const char *words, gw_status failure, const gwi_note *note, bool is_old) {
    if (has_its_name(words, failure) || has_its_message(words, failure) ||
        quotes_its_log(words, failure) || (!is_old && gwi_matches_any(words, statuses)))
        return true;
    if (note->severity >=
        GWI_PROBE) /* a search; the second is from `assert torch.cuda.is_available()` */
        return gwi_matches_any(words, gpus) || strcmp(words, "AssertionError: \n") == 0;
    return note->lacked_memory && gwi_matches_any(words, lack_of_memory);
}
