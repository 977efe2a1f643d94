/* Loads, stores and atomics. Memory is sequentially consistent. */
#include "failure.h"
#include "ptx/machine.h"
#include "ptx/opcode.h"

#include <sstream>

namespace {

[[noreturn]] void fault(CUresult status, const char *what, uint64_t address, size_t size) {
    std::ostringstream text;
    text << "an access of " << size << " bytes at 0x" << std::hex << address << " is " << what;
    fail(status, text.str());
}

uint8_t *locate(const Instruction &in, const Thread &thread, uint32_t base, size_t size) {
    Block &block = *thread.block;
    Launch &launch = block.grid->launch;
    uint64_t address = thread[base] + uint64_t(in.offset);
    if (address & (size - 1))
        fault(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned", address, size);
    auto within = [&](std::vector<uint8_t> &bytes, const char *otherwise) {
        size_t offset = uint32_t(address - window_start);
        if (offset + size > bytes.size())
            fault(CUDA_ERROR_ILLEGAL_ADDRESS, otherwise, uint32_t(address), size);
        return bytes.data() + offset;
    };
    if (in.space == Space::shared)
        return within(block.shared, "outside shared memory");
    if (in.space == Space::param)
        return within(launch.parameters, "outside the parameters");
    Allocation *allocation = block.grid->memory.find(address, size);
    if (!allocation || allocation->device != launch.device)
        fault(CUDA_ERROR_ILLEGAL_ADDRESS, "outside the context's allocations", address, size);
    return allocation->bytes(address);
}

template <class Word>
Word read(const uint8_t *place, size_t index) {
    Word word;
    std::memcpy(&word, place + index * sizeof word, sizeof word);
    return word;
}

template <class Word>
void write(const Instruction &in, const Thread &thread, uint8_t *place, size_t index, Word word) {
    if (in.space == Space::global && read<Word>(place, index) != word)
        thread.block->grid->progressed = true;
    std::memcpy(place + index * sizeof word, &word, sizeof word);
}

void yield_if_polling(const Instruction &in, Thread &thread) {
    if (in.polls)
        thread.state = State::yielded;
}

/* The mode of a load or a store is the length of its vector. */
template <class Word>
void load(const Instruction &in, Thread &thread) {
    uint8_t *place = locate(in, thread, in.slots[in.mode], in.mode * sizeof(Word));
    for (unsigned i = 0; i < in.mode; i++)
        thread[in.slots[i]] = in.type.extend(read<Word>(place, i));
    yield_if_polling(in, thread);
}

template <class Word>
void store(const Instruction &in, Thread &thread) {
    uint8_t *place = locate(in, thread, in.slots[0], in.mode * sizeof(Word));
    for (unsigned i = 0; i < in.mode; i++)
        write(in, thread, place, i, Word(thread[in.slots[1 + i]]));
    yield_if_polling(in, thread);
}

/* The mode of an atomic. */
enum Atomic : unsigned {
    add,
    minimum,
    maximum,
    compare_and_swap
};

template <class Word>
void atomic(const Instruction &in, Thread &thread) {
    uint8_t *place = locate(in, thread, in.slots[1], sizeof(Word));
    uint64_t old = in.type.extend(read<Word>(place, 0));
    uint64_t operand = in.type.extend(thread[in.slots[2]]);
    bool smaller = in.type.less(operand, old);
    uint64_t result = in.mode == add       ? old + operand
                      : in.mode == minimum ? (smaller ? operand : old)
                      : in.mode == maximum ? (smaller ? old : operand)
                      : old == operand     ? thread[in.slots[3]]
                                           : old;
    write(in, thread, place, 0, Word(result));
    thread[in.slots[0]] = old;
    thread.state = State::yielded;
}

template <class Word>
void decode_transfer(Opcode &opcode, Instruction &instruction) {
    /* An address that names a variable has that variable's space already. */
    instruction.space = opcode.take_space().value_or(instruction.space);
    if (opcode.name == "atom") {
        opcode.take("relaxed");
        opcode.take("sys");
        int operation = opcode.take_one({"add", "min", "max", "cas"});
        instruction.mode = unsigned(operation);
        if (operation >= 0 && !instruction.type.floating && instruction.space != Space::param)
            instruction.run = atomic<Word>;
    } else if (opcode.name == "st" && instruction.space == Space::param) {
        instruction.run = RUN{}; /* An argument of __assertfail, which reads none. */
    } else {
        instruction.polls = opcode.take("volatile");
        instruction.mode = 1U << (1 + opcode.take_one({"v2", "v4"}));
        if (instruction.operands == instruction.mode + 1)
            instruction.run = opcode.name == "st" ? store<Word> : load<Word>;
    }
}

} // namespace

void decode_access(Opcode &opcode, Instruction &instruction) {
    const std::string &name = opcode.name;
    if (name == "ld" || name == "st" || name == "atom") {
        switch (instruction.type.bits) {
        case 8:
            return decode_transfer<uint8_t>(opcode, instruction);
        case 16:
            return decode_transfer<uint16_t>(opcode, instruction);
        case 32:
            return decode_transfer<uint32_t>(opcode, instruction);
        case 64:
            return decode_transfer<uint64_t>(opcode, instruction);
        default:
            return;
        }
    }
    if (name == "cvta" && opcode.take("global")) {
        opcode.take("to");
        instruction.run = RUN {
            thread[in.slots[0]] = thread[in.slots[1]];
        };
    }
}
