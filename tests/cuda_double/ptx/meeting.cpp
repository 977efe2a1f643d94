/* Holds threads at barriers and *.sync instructions. A thread that has exited is not waited for. */
#include "failure.h"
#include "ptx/machine.h"

namespace {

void resume(Thread &thread) {
    thread.state = State::yielded;
    thread.block->ready.push_back(&thread);
}

/* Lanes may meet from different places, if the instruction and the mask are the same. */
bool wait_together(const Thread &a, const Thread &b) {
    const Instruction &x = a.current(), &y = b.current();
    return a.meeting == b.meeting && x.finish == y.finish && x.mode == y.mode;
}

void try_warp_meeting(Warp &warp, Thread &waiter) {
    Thread *lanes = &waiter - waiter.lane();
    Meeting meeting{lanes, waiter.meeting & warp.live, 0};
    if (meeting.lanes & ~warp.waiting)
        return;
    bool together = true;
    for_each_lane(meeting.lanes, [&](unsigned lane) {
        together = together && wait_together(waiter, lanes[lane]);
        meeting.ballot |= uint32_t(lanes[lane].offer & 1) << lane;
    });
    if (!together)
        return;
    warp.waiting &= ~meeting.lanes;
    for_each_lane(meeting.lanes, [&](unsigned lane) {
        Thread &thread = lanes[lane];
        thread.current().finish(thread.current(), thread, meeting);
        resume(thread);
    });
}

void try_barrier(Block &block) {
    if (block.at_barrier != block.live || block.live == 0)
        return;
    const Thread *previous = nullptr;
    for (const Thread &thread : block.threads) {
        if (thread.state == State::exited)
            continue;
        if (previous) {
            bool diverged =
                previous->index / 32 == thread.index / 32 && previous->next != thread.next;
            require(previous->meeting == thread.meeting && !diverged,
                    "threads wait at different barriers", CUDA_ERROR_LAUNCH_TIMEOUT);
        }
        previous = &thread;
    }
    block.at_barrier = 0;
    for (Thread &thread : block.threads)
        if (thread.state != State::exited)
            resume(thread);
}

} // namespace

void settle(Thread &thread) {
    Block &block = *thread.block;
    Warp &warp = block.warps[thread.index / 32];
    switch (thread.state) {
    case State::running:
    case State::yielded:
        block.ready.push_back(&thread);
        break;
    case State::at_warp_sync:
        warp.waiting |= 1U << thread.lane();
        try_warp_meeting(warp, thread);
        break;
    case State::at_barrier:
        block.at_barrier++;
        try_barrier(block);
        break;
    case State::exited:
        block.grid->progressed = true;
        block.live--;
        warp.live &= ~(1U << thread.lane());
        for_each_lane(warp.waiting, [&](unsigned lane) {
            if (warp.waiting >> lane & 1)
                try_warp_meeting(warp, (&thread - thread.lane())[lane]);
        });
        try_barrier(block);
        break;
    }
}
