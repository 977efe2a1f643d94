/* A running grid, as its instructions see it. */
#ifndef DOUBLE_MACHINE_H
#define DOUBLE_MACHINE_H

#include "ptx/program.h"

struct Block;

enum class State : uint8_t {
    running,
    yielded,
    at_warp_sync,
    at_barrier,
    exited
};

struct Thread {
    uint64_t *registers;
    const Instruction *next;
    Block *block;
    unsigned index; /* In its block. */
    State state;
    uint64_t offer;   /* What it brings to the meeting that it waits for. */
    uint32_t meeting; /* The mask of lanes, or the number of the barrier. */

    unsigned lane() const {
        return index % 32;
    }
    const Instruction &current() const {
        return next[-1];
    }
    uint64_t &operator[](uint32_t slot) const {
        return registers[slot];
    }
};

/* Lanes that have all arrived at a shuffle or a vote. */
struct Meeting {
    const Thread *warp; /* Lane 0. */
    uint32_t lanes;
    uint32_t ballot; /* The lanes whose offer is true. */
};

struct Warp {
    uint32_t live, waiting;
};

struct Grid {
    Launch &launch;
    Memory &memory;
    Random random;
    bool progressed; /* Global memory has changed, or a thread has exited. */
};

struct Block {
    Grid *grid;
    std::vector<Thread> threads;
    std::vector<Warp> warps;
    std::vector<Thread *> ready;
    std::vector<uint64_t> registers;
    std::vector<uint8_t> shared;
    unsigned live, at_barrier;
    unsigned slowness, idle_rounds;
};

/* Takes a thread that has just stopped running, and makes ready those that can now go on. */
void settle(Thread &thread);

template <class Visit>
void for_each_lane(uint32_t lanes, Visit visit) {
    for (; lanes; lanes &= lanes - 1)
        visit(unsigned(__builtin_ctz(lanes)));
}

/* The head of a lambda for Instruction::run. */
#define RUN []([[maybe_unused]] const Instruction &in, [[maybe_unused]] Thread &thread)

#endif
