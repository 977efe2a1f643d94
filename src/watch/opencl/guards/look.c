#include "watch/opencl/guards/look.h"

#include "base/clock.h"
#include "rules/arguments.h"
#include "watch/opencl/guards/allowance.h"
#include "watch/opencl/guards/faults.h"
#include "watch/opencl/guards/pages.h"
#include "watch/opencl/guards/quiet.h"
#include "watch/opencl/guards/readbacks.h"
#include "watch/opencl/guards/records.h"
#include "watch/opencl/guards/stand_ins.h"
#include "watch/opencl/guards/steps.h"
#include "watch/opencl/guards/used.h"

#include <stdlib.h>

enum {
    MOST_INDIRECT = 256
};

static void note_uses(const gwi_cl_launch *launch) {
    bool is_unchecked = false;
    GWI_CL_EACH_OPERAND (it, launch) {
        is_unchecked = is_unchecked || !gwi_cl_has_own_guards(it);
        if (it->root->guards == GWI_CL_PAGES) {
            gwi_cl_catch_faults();
            gwi_cl_note_used(it->root, &it->use);
        }
    }
    if (is_unchecked)
        gwi_run->unguarded[GWI_UNCHECKED_LAUNCH]++;
}

/* A kernel can reach any SVM through a stored pointer. */
static void add_other_svm(gwi_cl_launch *launch, cl_context context) {
    gwi_cl_lock_guarded();
    size_t given = launch->count;
    gwi_cl_operand *all = gwi_cl_first_svm()
                              ? realloc(launch->operands, (given + MOST_INDIRECT) * sizeof *all)
                              : NULL;
    launch->operands = all ? all : launch->operands;
    for (gwi_cl_guarded *svm = gwi_cl_first_svm();
         all && svm && launch->count < given + MOST_INDIRECT; svm = svm->next) {
        size_t at = 0;
        while (at < given && all[at].root != svm)
            at++;
        if (at < given || svm->context != context || svm->maps || gwi_cl_is_fine_grained(svm))
            continue;
        gwi_cl_operand *it = &all[launch->count++];
        *it =
            (gwi_cl_operand){.given = svm, .root = svm, .use = launch->model, .was_written = true};
        it->use.view = svm->view;
        svm->references++;
    }
    gwi_cl_unlock_guarded();
}

/* To set one member of a vector, a kernel loads all of it. A type of the program's may hide one. */
static bool may_set_vectors(const gwi_cl_use *use) {
    const char *declaration = gwi_kept_text(use->declaration);
    char letters[8];
    snprintf(letters, sizeof letters, "%.*s", (int)strcspn(declaration, "*123468"), declaration);
    return use->may_write &&
           (gwi_opencl_type_size(letters) == 0 || declaration[strlen(letters)] != '*');
}

/* A system call fails on a page that would fault, so the host must not be using it. */
static gwi_cl_trap trap_for(const gwi_cl_operand *it) {
    const gwi_cl_guarded *root = it->root;
    if (root->guards != GWI_CL_PAGES || root->is_in_look || root->has_alias ||
        it->use.argument == GWI_CL_INDIRECT || gwi_cl_is_fine_grained(root))
        return GWI_CL_NO_TRAP;
    if (root->maps)
        return !root->maps->next && it->map.pointer && !it->map.writes && it->use.may_write
                   ? GWI_CL_FIRST_WRITE
                   : GWI_CL_NO_TRAP;
    return it->was_written || may_set_vectors(&it->use) ? GWI_CL_EDGES : GWI_CL_FIRST_TOUCH;
}

static void set_traps(gwi_cl_launch *launch) {
    gwi_cl_lock_guarded();
    GWI_CL_EACH_OPERAND (it, launch) {
        gwi_cl_guarded *root = it->root;
        if ((it->trap = trap_for(it)) == GWI_CL_NO_TRAP)
            continue;
        root->is_in_look = true;
        root->trap_has_sprung = root->is_read_in_look = false;
        root->steps[0] = root->steps[1] = root->stray_steps = 0;
        gwi_cl_set_trap(root, it->trap);
    }
    gwi_cl_unlock_guarded();
}

static void lift_traps(const gwi_cl_launch *launch) {
    GWI_CL_EACH_OPERAND (it, launch) {
        gwi_cl_guarded *root = it->root;
        if (it->trap == GWI_CL_NO_TRAP)
            continue;
        gwi_cl_lock_guarded();
        /* An output that was left alone may be an empty list, which the program fetches anyway. */
        if (root->trap == GWI_CL_FIRST_TOUCH && root == it->given->root && !it->use.may_write)
            root->was_written = false;
        if (root->guards == GWI_CL_PAGES)
            gwi_cl_set_trap(root, GWI_CL_NO_TRAP);
        root->is_in_look = false;
        gwi_cl_unlock_guarded();
    }
}

/* Of the arguments that share the memory, one that cannot write is the likelier reader. */
static void report_traps(const gwi_cl_launch *launch) {
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->trap == GWI_CL_NO_TRAP || !it->root->trap_has_sprung)
            continue;
        const gwi_cl_operand *reader = it;
        GWI_CL_EACH_OPERAND (other, launch)
            reader = other->root == it->root && !other->use.may_write ? other : reader;
        if (it->trap == GWI_CL_FIRST_WRITE)
            gwi_cl_report_mapped(&it->use, &it->map);
        else
            gwi_cl_report_unwritten(&reader->use, reader->use.view);
    }
}

static bool has_any(const gwi_cl_launch *launch, gwi_cl_guard_kind guards) {
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->root->guards == guards)
            return true;
    }
    return false;
}

/* Gives the time that it has waited. */
static uint64_t run_alone(gwi_cl_launch *launch, cl_int *code) {
    note_uses(launch);
    bool traps = has_any(launch, GWI_CL_PAGES) && gwi_cl_begin_trapping();
    if (traps)
        set_traps(launch);
    uint64_t start = (uint64_t)gwi_nanoseconds();
    *code = gwi_cl_enqueue_with_readbacks(launch);
    DRIVER->clFinish(launch->queue);
    uint64_t waited = (uint64_t)gwi_nanoseconds() - start;
    if (traps) {
        lift_traps(launch);
        gwi_cl_end_trapping();
        report_traps(launch);
    }
    gwi_cl_check_used(true);
    gwi_cl_check_readbacks(true);
    return waited;
}

/* Another thread may release a buffer once the launch has it. */
static void hold_buffers(const gwi_cl_launch *launch, cl_int (*change)(cl_mem)) {
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->given->handle)
            change(it->given->handle);
    }
}

/* False if the launch is still to be made. */
static bool look(gwi_cl_launch *launch, gwi_cl_claim claim, cl_int *code) {
    uint64_t start = (uint64_t)gwi_nanoseconds();
    if (!gwi_cl_begin_quiet(launch)) {
        gwi_cl_pay_for_look(launch, claim, (uint64_t)gwi_nanoseconds() - start, 0);
        return false;
    }
    uint64_t waited = (uint64_t)gwi_nanoseconds() - start;
    gwi_cl_check_used(true);
    gwi_cl_check_readbacks(true);
    add_other_svm(launch, gwi_cl_current_call()->first.context);
    hold_buffers(launch, DRIVER->clRetainMemObject);
    bool has_stand_ins = gwi_cl_send_stand_ins(launch);
    gwi_cl_exchange_leisure(gwi_cl_leisure_of(claim));
    waited += run_alone(launch, code);
    waited -= gwi_cl_exchange_leisure(0);
    gwi_cl_recall_stand_ins(launch, *code == CL_SUCCESS);
    hold_buffers(launch, DRIVER->clReleaseMemObject);
    gwi_cl_end_quiet();
    gwi_cl_pay_for_look(launch, claim, (uint64_t)gwi_nanoseconds() - start, waited);
    return !has_stand_ins || *code != CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static bool has_svm(void) {
    gwi_cl_lock_guarded();
    bool has = gwi_cl_first_svm() != NULL;
    gwi_cl_unlock_guarded();
    return has;
}

cl_int gwi_cl_launch_guarded(gwi_cl_launch *launch) {
    uint64_t bytes = gwi_cl_bytes_of_stand_ins(launch);
    bool shows_more = bytes > 0 || has_any(launch, GWI_CL_PAGES) || has_svm();
    gwi_cl_claim claim =
        shows_more && !launch->may_await_host ? gwi_cl_claim_look(launch, bytes) : GWI_CL_NO_CLAIM;
    cl_int code;
    if (claim != GWI_CL_NO_CLAIM && look(launch, claim, &code))
        return code;
    if (launch->may_await_host)
        gwi_cl_note_launch_that_may_await_host(&launch->model);
    note_uses(launch);
    return gwi_cl_enqueue_with_readbacks(launch);
}
