/* setp of integers, and selp. */
#include "ptx/machine.h"
#include "ptx/opcode.h"

namespace {

/* An instruction's mode is the set of outcomes for which it holds. */
enum Outcome : unsigned {
    less = 1,
    equal = 2,
    greater = 4
};

constexpr std::pair<const char *, unsigned> relations[] = {
    {"eq", equal},        {"ne", less | greater}, {"lt", less},
    {"le", less | equal}, {"gt", greater},        {"ge", greater | equal},
};

Outcome compare(const Type &type, uint64_t a, uint64_t b) {
    a = (a & type.mask) ^ type.sign;
    b = (b & type.mask) ^ type.sign;
    return Outcome(1U << ((a >= b) + (a > b)));
}

} // namespace

void decode_comparison(Opcode &opcode, Instruction &instruction) {
    if (opcode.name == "selp")
        instruction.run = RUN {
            thread[in.slots[0]] = thread[in.slots[thread[in.slots[3]] & 1 ? 1 : 2]];
        };
    if (opcode.name != "setp" || instruction.type.floating)
        return;
    for (const auto &[name, outcomes] : relations)
        if (opcode.take(name))
            instruction.mode = outcomes;
    instruction.run = RUN {
        Outcome outcome = compare(in.type, thread[in.slots[1]], thread[in.slots[2]]);
        thread[in.slots[0]] = (in.mode & outcome) != 0;
    };
}
