/* A function's attributes, and launching it. */
#include "driver/driver.h"

namespace {

Function &working_function(CUfunction handle) {
    Function &function = look_up(driver().functions, handle);
    fail_if_faulted(owning_context(function.device));
    return function;
}

/* A thread's registers are granted in eights, and each quarter of them holds whole warps. */
int threads_that_fit(const Function &function) {
    int per_warp = (std::max(function.registers, 1) + 7) / 8 * 8 * 32;
    return std::min(limits::threads, limits::registers / 4 / per_warp * 4 * 32);
}

int threads_allowed(const Kernel &kernel) {
    uint64_t declared = std::max(volume(kernel.max_block), volume(kernel.required_block));
    return declared ? int(std::min<uint64_t>(declared, limits::threads)) : limits::threads;
}

int attribute_of(const Function &function, CUfunction_attribute attribute) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return std::min(threads_that_fit(function), threads_allowed(function.kernel));
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return int(function.kernel.shared_bytes);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return function.max_dynamic_shared;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        return function.registers;
    default:
        violate(CUDA_ERROR_INVALID_VALUE, "the double lacks that attribute");
    }
}

void check_shape(const Function &function, const Extent &grid, const Extent &block,
                 unsigned shared) {
    for (size_t i = 0; i < 3; i++) {
        require(grid[i] && grid[i] <= limits::grid[i], "a grid dimension is 0 or too large");
        require(block[i] && block[i] <= limits::block[i], "a block dimension is 0 or too large");
    }
    const Kernel &kernel = function.kernel;
    int threads = int(volume(block));
    require(threads <= threads_allowed(kernel), "the block has too many threads");
    require(!volume(kernel.required_block) || block == kernel.required_block,
            "the block is not the one that the kernel requires");
    require(threads <= threads_that_fit(function), "the block needs too many registers",
            CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    require(shared <= unsigned(function.max_dynamic_shared),
            "the dynamic shared memory is more than the function's limit");
}

std::vector<uint8_t> packed_parameters(const Kernel &kernel, void **extra) {
    const uint8_t *buffer = nullptr;
    const size_t *size = nullptr;
    for (; id_of(extra[0]) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
        if (id_of(extra[0]) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            buffer = static_cast<const uint8_t *>(extra[1]);
        else if (id_of(extra[0]) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            size = static_cast<const size_t *>(extra[1]);
        else
            violate(CUDA_ERROR_INVALID_VALUE, "`extra` has an unknown key");
    }
    require(buffer && size && *size == kernel.parameter_bytes,
            "`extra` has no buffer of the parameters' size");
    return {buffer, buffer + *size};
}

std::vector<uint8_t> copy_parameters(const Kernel &kernel, void **values, void **extra) {
    require(!values || !extra, "the parameters are given in both ways");
    if (extra)
        return packed_parameters(kernel, extra);
    std::vector<uint8_t> bytes(kernel.parameter_bytes);
    for (size_t i = 0; i < kernel.parameters.size(); i++) {
        require(values && values[i], "a parameter is missing");
        std::memcpy(&bytes[kernel.parameters[i].offset], values[i], kernel.parameters[i].size);
    }
    return bytes;
}

/* No other value is likely to look like one of the double's addresses. */
std::set<Id> allocations_among(const std::vector<uint8_t> &parameters) {
    std::set<Id> found;
    for (size_t at = 0; at + sizeof(CUdeviceptr) <= parameters.size(); at += sizeof(CUdeviceptr)) {
        CUdeviceptr address;
        std::memcpy(&address, &parameters[at], sizeof address);
        if (const Allocation *allocation = memory().find(address, 0))
            found.insert(allocation->address);
    }
    return found;
}

} // namespace

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle) {
    return enter(__func__, [&] { out(value) = attribute_of(working_function(handle), attribute); });
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    return enter(__func__, [&] {
        give(out(function), id_of(kernel) ^ kernel_bit);
        working_function(*function);
    });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    return enter(__func__, [&] {
        Function &function = working_function(handle);
        if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
            return require(value >= -1 && value <= 100, "the value is no percentage");
        require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                "the attribute cannot be set");
        require(value >= 0 && value <= limits::shared_opt_in - int(function.kernel.shared_bytes),
                "the shared memory is more than the device's limit");
        function.max_dynamic_shared = value;
    });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **values, void **extra) {
    return enter(__func__, [&] {
        Work work{working_stream(stream), {}, nullptr};
        const Function &function = working_function(handle);
        Extent grid{grid_x, grid_y, grid_z}, block{block_x, block_y, block_z};
        check_shape(function, grid, block, shared);
        const cuda_double_config &config = driver().config;
        Launch launch{&function.kernel,
                      grid,
                      block,
                      shared,
                      copy_parameters(function.kernel, values, extra),
                      function.device,
                      config.resident_blocks,
                      uint64_t(config.seed) << 32 | driver().launches++};
        work.uses = allocations_among(launch.parameters);
        work.uses.insert(function.module);
        work.run = [launch]() mutable { run_grid(launch, memory()); };
        current_context().queue.push_back(std::move(work));
    });
}
