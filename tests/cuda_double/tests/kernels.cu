/* What test_kernels.c runs on the double. */
typedef unsigned u32;
typedef unsigned long long u64;

#define KERNEL extern "C" __global__ void
#define ALL_LANES 0xffffffffU

KERNEL positions(u32 *out) {
    u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    u32 thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    u32 i = block * blockDim.x * blockDim.y * blockDim.z + thread;
    out[i] = i;
}

/* Reverses each block's vectors through static shared memory, and rotates them through dynamic. */
KERNEL __launch_bounds__(64) rearrange(const uint4 *in, uint4 *out, bool waits) {
    __shared__ uint4 fixed[64];
    extern __shared__ uint4 sized[];
    u32 t = threadIdx.x, first = blockIdx.x * 64;
    fixed[t] = in[first + t];
    if (waits)
        __syncthreads();
    sized[t] = fixed[63 - t];
    __syncthreads();
    out[first + t] = sized[(t + 1) % 64];
}

struct Row {
    short value;
    signed char bias;
    u64 wide;
};

__device__ u32 primes[] = {2, 3, 5, 7};
__device__ u32 zeros[4];

KERNEL variables(Row row, u64 *out) {
    out[threadIdx.x] = row.wide + row.value * primes[threadIdx.x] + row.bias + zeros[threadIdx.x];
}

KERNEL warps(const u32 *in, u32 *out) {
    u32 own = in[threadIdx.x], lane = threadIdx.x % 32;
    out += 6 * threadIdx.x;
    out[0] = __shfl_up_sync(ALL_LANES, own, 3);
    out[1] = __shfl_up_sync(ALL_LANES, own, 3, 16);
    out[2] = __shfl_xor_sync(ALL_LANES, (u64)own << 32, 9) >> 32;
    u32 odd = out[3] = __ballot_sync(ALL_LANES, own & 1);
    out[4] = __any_sync(ALL_LANES, lane == 7) + 2 * __any_sync(ALL_LANES, own == 0);
    if (own & 1)
        out[5] = __any_sync(odd, own % 2 == 0);
    else
        out[5] = __ballot_sync(~odd, true);
}

KERNEL atomics(u64 *wide, u32 *narrow) {
    __shared__ u32 arrived;
    u32 i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0)
        arrived = 0;
    __syncthreads();
    if (atomicAdd(&arrived, 1) == blockDim.x - 1)
        atomicAdd(&narrow[0], 1);
    atomicMin((int *)&narrow[1], 5 - (int)i);
    atomicMax(wide, (u64)i << 32);
    while (atomicCAS(&narrow[2], 0, 1)) {
    }
    ((volatile u32 *)narrow)[3] += 1;
    ((volatile u32 *)narrow)[2] = 0;
}

enum {
    EMPTY,
    AGGREGATE,
    PREFIX
};

struct Tile {
    u32 state, sums[3]; /* By state. */
};

__device__ void publish(Tile *tile, u32 state, u32 sum, bool too_early) {
    if (too_early)
        *(volatile u32 *)&tile->state = state;
    *(volatile u32 *)&tile->sums[state] = sum;
    *(volatile u32 *)&tile->state = state;
}

__device__ u32 look_back(Tile *tiles, u32 own) {
    u32 before = 0;
    for (u32 state = EMPTY; own > 0 && state != PREFIX;) {
        Tile *tile = &tiles[own - 1];
        state = *(volatile u32 *)&tile->state;
        if (state != EMPTY) {
            before += *(volatile u32 *)&tile->sums[state];
            own--;
        }
    }
    return before;
}

/* An inclusive scan in one pass, by blocks of 64. With `races`, a state precedes its sum. */
KERNEL scan(u32 *values, Tile *tiles, bool races) {
    __shared__ u32 first_warp, before;
    u32 t = threadIdx.x, sum = values[blockIdx.x * 64 + t];
    for (u32 step = 1; step < 32; step *= 2) {
        u32 other = __shfl_up_sync(ALL_LANES, sum, step);
        sum += t % 32 >= step ? other : 0;
    }
    if (t == 31)
        first_warp = sum;
    __syncthreads();
    sum += t >= 32 ? first_warp : 0;
    if (t == 63) {
        publish(&tiles[blockIdx.x], AGGREGATE, sum, races);
        before = look_back(tiles, blockIdx.x);
        publish(&tiles[blockIdx.x], PREFIX, before + sum, races);
    }
    __syncthreads();
    values[blockIdx.x * 64 + t] = before + sum;
}

KERNEL store_global(char *bytes, int offset) {
    *(u32 *)(bytes + offset) = 1;
}

KERNEL store_shared(char *, int offset) {
    extern __shared__ char space[];
    *(volatile u32 *)(space + offset) = 1;
}

KERNEL asserts(char *, int holds) {
    assert(holds);
}

KERNEL waits_for_a_lane(char *bytes, int lane) {
    if (threadIdx.x == lane)
        __syncthreads();
    else
        *bytes = __any_sync(ALL_LANES, *bytes);
}
