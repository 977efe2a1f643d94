#include "watch/libraries/stubs.h"

#include "watch/libraries/preload/preload.h"

#include <unwind.h>

enum {
    STUB_SIZE = 16,
    SPARE_WORDS = 4,
    SMALLEST_PAGE = 4096
};

gwi_stub gwi_stubs[GWI_MOST_STUBS];

#define HIDDEN __attribute__((visibility("hidden")))
HIDDEN extern const char gwi_first_stub[];
HIDDEN uint64_t gwi_repeat_call(const gwi_library_call *call, size_t stack_words, uintptr_t real);
HIDDEN _Unwind_Reason_Code gwi_pass_exception(int version, _Unwind_Action actions);

_Static_assert(offsetof(gwi_library_call, vectors) == 64 &&
                   offsetof(gwi_library_call, number) == 192,
               "the assembly knows the layout");

#define TEXT(number) #number
#define FUNCTION(name, code)                                                                       \
    ".balign 16\n.globl " name "\n.hidden " name "\n.type " name ", %function\n" name ":\n"        \
    ".cfi_startproc\n" code ".cfi_endproc\n.size " name ", . - " name "\n"
#define STUBS(count, code)                                                                         \
    FUNCTION("gwi_first_stub",                                                                     \
             ".set .Lnumber, 0\n.rept " TEXT(count) "\n" code ".balign 16\n"                       \
                                                    ".set .Lnumber, .Lnumber + 1\n.endr\n")
/* The personality routine hears of an exception, and needs no landing pad to let it pass. */
#define DEFINE(stub, enter, repeat)                                                                \
    __asm__(".pushsection .text\n" STUBS(GWI_MOST_STUBS, stub) FUNCTION("gwi_enter_stub", enter)   \
                FUNCTION("gwi_repeat_call",                                                        \
                         ".cfi_personality 0x1b, gwi_pass_exception\n" repeat) ".popsection")

/* clang-format off */
#if !GWI_HAS_STUBS /* the command then preloads nothing */
const char gwi_first_stub[STUB_SIZE];
uint64_t gwi_repeat_call(const gwi_library_call *call, size_t stack_words, uintptr_t real) {
    (void)call, (void)stack_words, (void)real;
    __builtin_trap();
}
#elif defined(__x86_64__)
#define OPEN "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"                          \
             "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
#define CLOSE "leave\n.cfi_def_cfa %rsp, 8\nret\n"
DEFINE("endbr64\nmov $.Lnumber, %r11d\njmp gwi_enter_stub\n",

       OPEN "sub $224, %rsp\n"
       "mov %rdi, (%rsp)\nmov %rsi, 8(%rsp)\nmov %rdx, 16(%rsp)\n"
       "mov %rcx, 24(%rsp)\nmov %r8, 32(%rsp)\nmov %r9, 40(%rsp)\n"
       ".irp n,0,1,2,3,4,5,6,7\nmovups %xmm\\n, 64+16*\\n(%rsp)\n.endr\n"
       "mov %r11, 192(%rsp)\nlea 16(%rbp), %rax\nmov %rax, 200(%rsp)\n"
       "mov 8(%rbp), %rax\nmov %rax, 208(%rsp)\n"
       "mov %rsp, %rdi\ncall gwi_watch_call\n" CLOSE,

       OPEN "mov %rdx, %r11\nmov 200(%rdi), %rax\n"
       "test $1, %sil\njz 2f\nsub $8, %rsp\n"
       "1: pushq -8(%rax,%rsi,8)\ndec %rsi\n2: test %rsi, %rsi\njnz 1b\n"
       ".irp n,0,1,2,3,4,5,6,7\nmovups 64+16*\\n(%rdi), %xmm\\n\n.endr\n"
       "mov 40(%rdi), %r9\nmov 32(%rdi), %r8\nmov 24(%rdi), %rcx\n"
       "mov 16(%rdi), %rdx\nmov 8(%rdi), %rsi\nmov (%rdi), %rdi\n"
       "call *%r11\n" CLOSE);
#elif defined(__aarch64__)
#define OPEN "stp x29, x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset x29, -16\n"            \
             ".cfi_offset x30, -8\nmov x29, sp\n.cfi_def_cfa_register x29\n"
#define CLOSE "mov sp, x29\nldp x29, x30, [sp], 16\n"                                              \
              ".cfi_def_cfa sp, 0\n.cfi_restore x29\n.cfi_restore x30\nret\n"
#define MOVE(how, base)                                                                            \
    how " x0, x1, [" base "]\n" how " x2, x3, [" base ", 16]\n"                                    \
    how " x4, x5, [" base ", 32]\n" how " x6, x7, [" base ", 48]\n"                                \
    how " q0, q1, [" base ", 64]\n" how " q2, q3, [" base ", 96]\n"                                \
    how " q4, q5, [" base ", 128]\n" how " q6, q7, [" base ", 160]\n"
DEFINE("hint 34\nmov x16, .Lnumber\nb gwi_enter_stub\n", /* the first is a landing pad for BTI */

       OPEN "sub sp, sp, 224\n" MOVE("stp", "sp")
       "add x17, x29, 16\nstp x16, x17, [sp, 192]\nstr x30, [sp, 208]\n"
       "mov x0, sp\nbl gwi_watch_call\n" CLOSE,

       OPEN "mov x9, x0\nmov x16, x2\nldr x10, [x9, 200]\n"
       "add x11, x1, 1\nand x11, x11, -2\nsub sp, sp, x11, lsl 3\ncbz x1, 2f\n"
       "1: sub x1, x1, 1\nldr x11, [x10, x1, lsl 3]\nstr x11, [sp, x1, lsl 3]\ncbnz x1, 1b\n"
       "2:\n" MOVE("ldp", "x9") "blr x16\n" CLOSE);
#endif
/* clang-format on */

_Unwind_Reason_Code gwi_pass_exception(int version, _Unwind_Action actions) {
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        gwi_abandon_call();
    return _URC_CONTINUE_UNWIND;
}

uintptr_t gwi_address_of_stub(const gwi_stub *stub) {
    return (uintptr_t)gwi_first_stub + (size_t)(stub - gwi_stubs) * STUB_SIZE;
}

gwi_stub *gwi_stub_at(uintptr_t address) {
    size_t offset = address - (uintptr_t)gwi_first_stub;
    return offset % STUB_SIZE == 0 && offset / STUB_SIZE < GWI_MOST_STUBS
               ? &gwi_stubs[offset / STUB_SIZE]
               : NULL;
}

/* A later release may add parameters, so a few more words are passed on. Those beyond the page of
 * the last known one may not exist. */
uint64_t gwi_make_real_call(const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    size_t left = -(uintptr_t)(call->stack + stub->stack_words) % SMALLEST_PAGE / sizeof(uint64_t);
    return gwi_repeat_call(call, stub->stack_words + (left < SPARE_WORDS ? left : SPARE_WORDS),
                           stub->real);
}
