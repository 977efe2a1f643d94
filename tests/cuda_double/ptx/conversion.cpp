/* mov and cvt. */
#include "ptx/machine.h"
#include "ptx/opcode.h"

#include <cmath>

namespace {

void pack(const Instruction &in, Thread &thread) {
    unsigned parts = in.operands - 1U, width = in.type.bits / parts;
    uint64_t whole = 0;
    for (unsigned i = 0; i < parts; i++)
        whole |= (thread[in.slots[1 + i]] & ((1ULL << width) - 1)) << i * width;
    thread[in.slots[0]] = whole;
}

void unpack(const Instruction &in, Thread &thread) {
    unsigned parts = in.operands - 1U, width = in.type.bits / parts;
    uint64_t whole = thread[in.slots[parts]];
    for (unsigned i = 0; i < parts; i++)
        thread[in.slots[i]] = whole >> i * width;
}

/* PTX clamps what is out of range, and makes 0 of a NaN. */
void truncate_float(const Instruction &in, Thread &thread) {
    float value;
    std::memcpy(&value, &thread[in.slots[1]], sizeof value);
    double clamped = std::isnan(value) ? 0 : std::clamp<double>(value, INT32_MIN, INT32_MAX);
    thread[in.slots[0]] = uint64_t(int64_t(clamped));
}

/* Between integers, and cvt.rzi.s32.f32. */
void decode_cvt(Opcode &opcode, Instruction &instruction) {
    const Type &to = instruction.type, &from = instruction.source;
    if (!to.floating && !from.floating)
        instruction.run = RUN {
            thread[in.slots[0]] = in.type.extend(in.source.extend(thread[in.slots[1]]));
        };
    else if (to.sign && to.bits == 32 && from.bits == 32 && opcode.take("rzi"))
        instruction.run = truncate_float;
}

} // namespace

void decode_conversion(Opcode &opcode, Instruction &instruction) {
    if (opcode.name == "cvt" && opcode.types.size() == 2)
        decode_cvt(opcode, instruction);
    else if (opcode.name == "mov" && instruction.operands > 2)
        instruction.run = instruction.mode ? unpack : pack;
    else if (opcode.name == "mov")
        instruction.run = RUN {
            thread[in.slots[0]] = thread[in.slots[1]];
        };
}
