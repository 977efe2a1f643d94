/* Branches, assertions, and the instructions at which threads meet. */
#include "failure.h"
#include "ptx/machine.h"
#include "ptx/opcode.h"

namespace {

/* The mask is the last operand, and the value to share the second. */
void arrive_in_warp(const Instruction &in, Thread &thread) {
    thread.meeting = uint32_t(thread[in.slots[in.operands - 1U]]);
    thread.offer = in.type.extend(thread[in.slots[1]]);
    thread.state = State::at_warp_sync;
    require(thread.meeting >> thread.lane() & 1, "the lane is not in its own mask",
            CUDA_ERROR_ILLEGAL_INSTRUCTION);
}

enum Shuffle : unsigned {
    up,
    butterfly
};

void shuffle(const Instruction &in, Thread &thread, const Meeting &meeting) {
    int lane = int(thread.lane()), b = int(thread[in.slots[2]] & 31);
    int clamp = int(thread[in.slots[3]] & 31), segment = int(thread[in.slots[3]] >> 8 & 31);
    int bound = (lane & segment) | (clamp & ~segment);
    int from = in.mode == up ? lane - b : lane ^ b;
    bool in_range = in.mode == up ? from >= bound : from <= bound;
    if (!in_range)
        from = lane;
    /* The value of an absent lane is undefined, which is harmless if it is not used. */
    thread[in.slots[0]] =
        meeting.lanes >> from & 1 ? meeting.warp[from].offer : thread.block->grid->random();
    thread[in.second_result] = in_range;
}

enum Vote : unsigned {
    any,
    ballot
};

void vote(const Instruction &in, Thread &thread, const Meeting &meeting) {
    thread[in.slots[0]] = in.mode == any ? meeting.ballot != 0 : meeting.ballot;
}

void decode_warp_sync(Opcode &opcode, Instruction &instruction) {
    bool shuffles = opcode.name == "shfl";
    int mode = shuffles ? opcode.take_one({"up", "bfly"}) : opcode.take_one({"any", "ballot"});
    instruction.mode = unsigned(mode);
    instruction.finish = shuffles ? shuffle : vote;
    if (mode >= 0 && opcode.take("sync") && instruction.operands)
        instruction.run = arrive_in_warp;
}

} // namespace

void decode_control(Opcode &opcode, Instruction &instruction) {
    const std::string &name = opcode.name;
    if (name == "shfl" || name == "vote") {
        decode_warp_sync(opcode, instruction);
    } else if (name == "bar" && instruction.operands == 1 && opcode.take("sync")) {
        instruction.run = RUN {
            thread.meeting = uint32_t(thread[in.slots[0]]);
            thread.state = State::at_barrier;
        };
    } else if (name == "bra") {
        opcode.take("uni");
        instruction.run = RUN {
            const std::vector<Instruction> &code = thread.block->grid->launch.kernel->code;
            thread.next = &code[thread[in.slots[0]]];
        };
    } else if (name == "ret") {
        instruction.run = RUN {
            thread.state = State::exited;
        };
    } else if (name == "__assertfail") {
        instruction.run = RUN {
            fail(CUDA_ERROR_ASSERT, "an assertion failed");
        };
    }
}
