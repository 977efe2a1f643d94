/* Integer arithmetic, logic and bit fields. */
#include "ptx/machine.h"
#include "ptx/opcode.h"

namespace {

using Run = decltype(Instruction::run);
using Wide = unsigned __int128;

/* An instruction that sets its first operand to a formula of the others: a, b, c and d, each
 * extended from the instruction's type. */
#define FORMULA(...)                                                                               \
    +RUN {                                                                                         \
        const Type &type = in.type;                                                                \
        [[maybe_unused]] const uint64_t a = type.extend(thread[in.slots[1]]),                      \
                                        b = type.extend(thread[in.slots[2]]),                      \
                                        c = type.extend(thread[in.slots[3]]),                      \
                                        d = type.extend(thread[in.slots[4]]);                      \
        thread[in.slots[0]] = uint64_t(__VA_ARGS__);                                               \
    }

uint64_t low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : (1ULL << count) - 1;
}

uint64_t shift_right(const Type &type, uint64_t value, uint64_t count) {
    if (type.sign)
        return uint64_t(int64_t(value) >> std::min<uint64_t>(count, 63));
    return count >= 64 ? 0 : value >> count;
}

uint64_t high_product(const Type &type, uint64_t a, uint64_t b) {
    return uint64_t((type.sign ? Wide(__int128(int64_t(a)) * int64_t(b)) : Wide(a) * b) >>
                    type.bits);
}

/* PTX leaves the result of dividing by zero open, and does not trap. */
uint64_t quotient(const Type &type, uint64_t a, uint64_t b) {
    if (b == 0)
        return UINT64_MAX;
    return !type.sign ? a / b : b == UINT64_MAX ? -a : uint64_t(int64_t(a) / int64_t(b));
}

/* How far to shift left to bring the highest bit that differs from the sign to the top. */
uint64_t shift_to_top(const Type &type, uint64_t value) {
    uint64_t bits = type.less(value, 0) ? ~value : value;
    return bits ? unsigned(__builtin_clzll(bits)) - (64 - type.bits) : UINT32_MAX;
}

uint64_t reverse(uint64_t value, unsigned bits) {
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (value >> i & 1);
    return result;
}

uint64_t insert(uint64_t field, uint64_t into, uint8_t start, uint8_t length) {
    if (start >= 64)
        return into;
    uint64_t mask = low_bits(length) << start;
    return (into & ~mask) | (field << start & mask);
}

uint64_t permute(uint64_t bytes, uint64_t selectors) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> (selectors & 7) * 8 & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
    return result;
}

/* By the opcode with the modifiers that choose the formula, in PTX's order. */
const std::map<std::string, Run> &formulas() {
    static const auto &table = *new std::map<std::string, Run>{
        {"add", FORMULA(a + b)},
        {"sub", FORMULA(a - b)},
        {"mul.lo", FORMULA(a * b)},
        {"mul.wide", FORMULA(a * b)},
        {"mul.hi", FORMULA(high_product(type, a, b))},
        {"mad.lo", FORMULA(a * b + c)},
        {"div", FORMULA(quotient(type, a, b))},
        {"rem", FORMULA(a - quotient(type, a, b) * b)},
        {"neg", FORMULA(-a)},
        {"min", FORMULA(type.less(a, b) ? a : b)},
        {"max", FORMULA(type.less(a, b) ? b : a)},
        {"and", FORMULA(a & b)},
        {"or", FORMULA(a | b)},
        {"xor", FORMULA(a ^ b)},
        {"not", FORMULA(~a)},
        {"shl", FORMULA(uint32_t(thread[in.slots[2]]) >= 64 ? 0 : a << (b & 63))},
        {"shr", FORMULA(shift_right(type, a, uint32_t(thread[in.slots[2]])))},
        {"popc", FORMULA(__builtin_popcountll(a))},
        {"brev", FORMULA(reverse(a, type.bits))},
        {"bfind.shiftamt", FORMULA(shift_to_top(type, a))},
        {"bfi", FORMULA(insert(a, b, uint8_t(c), uint8_t(d)))},
        {"prmt", FORMULA(permute(b << 32 | a, c))},
    };
    return table;
}

} // namespace

void decode_integer(Opcode &opcode, Instruction &instruction) {
    std::string key = opcode.name;
    for (const std::string &modifier : opcode.modifiers)
        key += "." + modifier;
    auto found = formulas().find(key);
    if (found != formulas().end() && !opcode.types.empty() && !instruction.type.floating) {
        instruction.run = found->second;
        opcode.modifiers.clear();
    }
}
