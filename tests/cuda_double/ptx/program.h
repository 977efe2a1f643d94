/* Decoded PTX, and the two things that the driver does with it.
 *
 * The interpreter is frozen: it has what gpuwhy's kernels and tests compile to, and refuses the
 * rest by name. Do not extend it. Write a test's kernel with what it has, or run the test on a GPU
 * with the GPU kit (tests/gpu_kit). */
#ifndef DOUBLE_PROGRAM_H
#define DOUBLE_PROGRAM_H

#include "address_space.h"

#include <array>
#include <functional>
#include <map>
#include <string>

/* A register has 64 bits, and those above its type's width mean nothing. */
struct Type {
    uint64_t mask = 0;
    uint64_t sign = 0; /* The sign bit of a signed integer. */
    unsigned bits = 0;
    bool floating = false;

    uint64_t extend(uint64_t value) const {
        return ((value & mask) ^ sign) - sign;
    }
    /* Of extended values. */
    bool less(uint64_t a, uint64_t b) const {
        return sign ? int64_t(a) < int64_t(b) : a < b;
    }
};

enum class Space : uint8_t {
    global, /* Generic addresses too, since no other space can be converted to them. */
    shared,
    param
};

struct Thread;
struct Meeting;

struct Instruction {
    void (*run)(const Instruction &, Thread &) = nullptr;
    /* Operands in PTX's order with vectors spread out, as slots of a thread's registers.
     * Constants, addresses of variables and labels have slots too. */
    std::array<uint32_t, 5> slots{};
    uint32_t guard = 0;
    uint32_t second_result = 0; /* The p of a shuffle's d|p. */
    unsigned mode = 0;          /* Modifiers, as `run` wants them. */
    uint8_t operands = 0;
    bool guard_value = true;
    bool polls = false; /* Others may be waiting for this access, or this thread for theirs. */
    Space space = Space::global;
    int64_t offset = 0; /* Of an address. */
    Type type;
    Type source; /* Of cvt. */
    void (*finish)(const Instruction &, Thread &, const Meeting &) = nullptr;
};

/* The first slots. Each of the first four has an x, a y and a z. */
enum Slot : uint32_t {
    slot_tid = 0,
    slot_ntid = 3,
    slot_ctaid = 6,
    slot_nctaid = 9,
    slot_sink = 12,
    fixed_slots
};

/* Shared and parameter addresses start here, so that 0 is never valid. */
constexpr uint32_t window_start = 1024;

using Extent = std::array<unsigned, 3>;

inline uint64_t volume(const Extent &extent) {
    return uint64_t(extent[0]) * extent[1] * extent[2];
}

struct Parameter {
    size_t offset, size;
};

struct Kernel {
    std::string name;
    std::vector<Instruction> code;
    std::vector<std::string> text;   /* Of each instruction, for messages. */
    std::vector<uint64_t> registers; /* As a thread starts. */
    std::vector<Parameter> parameters;
    size_t parameter_bytes = 0, shared_bytes = 0;
    size_t dynamic_shared_offset = 0;
    Extent max_block{}, required_block{}; /* Zeros if there is no such directive. */
};

/* `allocate` gives the memory of each of the module's variables. */
std::vector<Kernel> parse_ptx(const std::string &text,
                              const std::function<Allocation &(size_t)> &allocate);

struct Launch {
    const Kernel *kernel;
    Extent grid, block;
    unsigned dynamic_shared_bytes;
    std::vector<uint8_t> parameters;
    int device;
    unsigned resident_blocks;
    uint64_t seed;
};

/* Throws a Failure if the kernel faults or cannot finish. */
void run_grid(Launch &launch, Memory &memory);

#endif
