/* Schedules a grid. Blocks start in rising order, and several are resident at once, at different
 * speeds. In a block's round each ready thread, in a shuffled order, has a turn of random length.
 */
#include "failure.h"
#include "ptx/machine.h"

#include <utility>

namespace {

constexpr unsigned longest_turn = 256;

/* A grid is taken to spin for ever when it has passed both limits without progress. */
constexpr uint64_t idle_instruction_limit = 20'000'000;
constexpr unsigned idle_round_limit = 1000;

void set_position(Thread &thread, Slot slot, uint64_t index, const Extent &extent) {
    thread[slot] = index % extent[0];
    thread[slot + 1] = index / extent[0] % extent[1];
    thread[slot + 2] = index / extent[0] / extent[1];
}

/* Makes what all the blocks that will run in this place have in common. */
void prepare(Block &block, Grid &grid) {
    const Launch &launch = grid.launch;
    const Kernel &kernel = *launch.kernel;
    size_t count = volume(launch.block);
    block.grid = &grid;
    block.threads.resize(count);
    block.warps.resize((count + 31) / 32);
    block.shared.resize(launch.dynamic_shared_bytes
                            ? kernel.dynamic_shared_offset + launch.dynamic_shared_bytes
                            : kernel.shared_bytes);
    block.registers.reserve(count * kernel.registers.size());
    for (unsigned index = 0; index < count; index++) {
        Thread &thread = block.threads[index];
        thread.block = &block;
        thread.index = index;
        thread.registers = &*block.registers.insert(block.registers.end(), kernel.registers.begin(),
                                                    kernel.registers.end());
        set_position(thread, slot_tid, index, launch.block);
        std::copy_n(launch.block.begin(), 3, &thread[slot_ntid]);
        std::copy_n(launch.grid.begin(), 3, &thread[slot_nctaid]);
    }
}

void start(Block &block, uint64_t index) {
    Grid &grid = *block.grid;
    grid.random.fill(block.shared.data(), block.shared.size());
    block.live = unsigned(block.threads.size());
    block.slowness = 1 + unsigned(grid.random() % 4);
    set_position(block.threads[0], slot_ctaid, index, grid.launch.grid);
    for (Thread &thread : block.threads) {
        for (uint32_t slot = slot_ctaid; slot < slot_ctaid + 3; slot++)
            thread[slot] = block.threads[0][slot];
        thread.next = grid.launch.kernel->code.data();
        block.warps[thread.index / 32].live |= 1U << thread.lane();
        block.ready.push_back(&thread);
    }
}

std::string where(const Thread &thread) {
    auto position = [&](uint32_t slot) {
        return "(" + std::to_string(thread[slot]) + ", " + std::to_string(thread[slot + 1]) + ", " +
               std::to_string(thread[slot + 2]) + ")";
    };
    const Kernel &kernel = *thread.block->grid->launch.kernel;
    size_t index = size_t(std::max<ptrdiff_t>(thread.next - kernel.code.data() - 1, 0));
    return ", in kernel " + kernel.name + ", block " + position(slot_ctaid) + ", thread " +
           position(slot_tid) + ", at `" + kernel.text[index] + "`";
}

[[noreturn]] void report_deadlock(const Block &block, const char *why) {
    auto stuck = std::find_if(block.threads.begin(), block.threads.end(),
                              [](const Thread &thread) { return thread.state != State::exited; });
    violate(CUDA_ERROR_LAUNCH_TIMEOUT, std::string("deadlock: ") + why + where(*stuck));
}

/* These two return the number of instructions run. */
unsigned run_turn(Thread &thread, unsigned length) try {
    unsigned done = 0;
    for (thread.state = State::running; done < length && thread.state == State::running; done++) {
        const Instruction &instruction = *thread.next++;
        if ((thread[instruction.guard] & 1) == instruction.guard_value)
            instruction.run(instruction, thread);
    }
    settle(thread);
    return done;
} catch (Failure &failure) {
    failure.why += where(thread);
    throw;
}

uint64_t run_round(Block &block, std::vector<Thread *> &order) {
    Random &random = block.grid->random;
    order.clear();
    order.swap(block.ready);
    std::shuffle(order.begin(), order.end(), random);
    uint64_t done = 0;
    for (Thread *thread : order)
        done += run_turn(*thread, 1 + unsigned(random() % longest_turn));
    if (block.live && block.ready.empty())
        report_deadlock(block, "every thread of the block waits for another");
    return done;
}

} // namespace

void run_grid(Launch &launch, Memory &memory) {
    Grid grid{launch, memory, {launch.seed}, false};
    uint64_t total = volume(launch.grid), started = 0, idle_instructions = 0;
    std::vector<Block> places(std::min<uint64_t>(total, launch.resident_blocks));
    std::vector<Block *> resident;
    for (Block &block : places) {
        prepare(block, grid);
        start(block, started++);
        resident.push_back(&block);
    }
    std::vector<Thread *> order;
    while (!resident.empty()) {
        auto chosen = resident.begin() + ptrdiff_t(grid.random() % resident.size());
        Block &block = **chosen;
        if (grid.random() % block.slowness)
            continue;
        idle_instructions += run_round(block, order);
        block.idle_rounds++;
        if (std::exchange(grid.progressed, false)) {
            idle_instructions = 0;
            for (Block *other : resident)
                other->idle_rounds = 0;
        }
        if (idle_instructions > idle_instruction_limit &&
            std::all_of(resident.begin(), resident.end(),
                        [](const Block *other) { return other->idle_rounds > idle_round_limit; }))
            report_deadlock(block, "the resident blocks spin without changing global memory");
        if (block.live == 0 && started < total)
            start(block, started++);
        else if (block.live == 0)
            resident.erase(chosen);
    }
}
