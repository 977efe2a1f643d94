/* Holds the interpreter's arithmetic against the host's, on edge cases and random operands. */
#include "targets.h"

#include <math.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;
typedef long long s64;

/* Rows are X(on the device, on the host), or SAME(on both). x and y have 64 bits, a, b and c 32.
 * f is a float with the bits of a. */
/* clang-format off */
#define ROWS(X, SAME) \
    SAME(a + b * c) \
    SAME(x - y * c) \
    SAME(-x) \
    SAME((u64)a * b ^ x) \
    SAME((u64)((s64)(int)a * (int)b) ^ y) \
    SAME(b ? a / b + a % b : 0) \
    SAME(y ? x / y ^ x % y : 0) \
    SAME((int)b > 0 ? (int)a / (int)b ^ (int)a % (int)b : 0) \
    SAME((s64)x / 12) \
    SAME(a / 7) \
    SAME((a & b) | (~a ^ c)) \
    SAME(a << (b & 31) ^ a >> (c & 31)) \
    SAME((int)a >> (b & 31)) \
    SAME((s64)x >> (b & 63)) \
    SAME(x << (b & 63) ^ y >> (c & 63)) \
    SAME((s8)a * (s16)b) \
    SAME((u8)(a >> 8) + (u16)(x >> 40)) \
    SAME((s16)a < (s16)b ? (s16)c : (s8)c) \
    SAME((a < b) + 2 * ((int)a <= (int)c) + 4 * (x > y) + 8 * ((s64)x >= (s64)y)) \
    X(min((int)a, (int)b), (int)a < (int)b ? (int)a : (int)b) \
    X(max(x, y), x > y ? x : y) \
    X(__umulhi(a, b), (u64)a * b >> 32) \
    X(__mulhi(a, b), (s64)(int)a * (int)b >> 32) \
    X(__umul64hi(x, y), (unsigned __int128)x * y >> 64) \
    X(__mul64hi(x, y), (__int128)(s64)x * (s64)y >> 64) \
    X(__popc(a) + 64 * __popcll(x), __builtin_popcount(a) + 64 * __builtin_popcountll(x)) \
    X(__ffs(a), __builtin_ffs((int)a)) \
    X(__brev(a), reversed(a) >> 32) \
    X(__brevll(x), reversed(x)) \
    X(__byte_perm(a, b, c), permuted((u64)b << 32 | a, c)) \
    X(b ? PTX("rem.u32 %0, %1, %2;") : 0, b ? a % b : 0) \
    X(PTX("bfi.b32 %0, %1, %2, 28, 9;"), a << 28 | (b & 0xfffffff)) \
    X(PTX("prmt.b32 %0, %1, %2, 0x8888;"), a & 0x80 ? ~0U : 0) \
    X(PTX("shr.u32 %0, %1, %2;"), b < 32 ? a >> b : 0) \
    X(PTX("shl.b32 %0, %1, %2;"), b < 32 ? a << b : 0) \
    X(__float2int_rz(f), truncated(f))

#define OPERANDS \
    u64 x = in[0], y = in[1]; \
    u32 a = (u32)x, b = (u32)y, c = (u32)in[2]; \
    float f = float_of(a);
/* clang-format on */

#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)
#define NAME(device, host) #device,
#define SAME_NAME(both) #both,
#define ON_DEVICE(device, host) "*out++ = (u64)(" #device ");\n"
#define SAME_ON_DEVICE(both) "*out++ = (u64)(" #both ");\n"
#define ON_HOST(device, host) *out++ = (u64)(host);
#define SAME_ON_HOST(both) *out++ = (u64)(both);

static const char *const names[] = {ROWS(NAME, SAME_NAME)};

/* clang-format off */
static const char source[] =
    "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;\n"
    "typedef signed char s8; typedef short s16; typedef long long s64;\n"
    "typedef unsigned long long u64;\n"
    "#define float_of __uint_as_float\n"
    "#define PTX(text) [&] { u32 r; asm(text : \"=r\"(r) : \"r\"(a), \"r\"(b), \"r\"(c)); "
    "return r; }()\n"
    "extern \"C\" __global__ void evaluate(const u64 *in, u64 *out, u32 rows) {\n"
    "u32 i = blockIdx.x * blockDim.x + threadIdx.x; in += 3 * i; out += rows * i;\n"
    EXPANDED(OPERANDS) ROWS(ON_DEVICE, SAME_ON_DEVICE) "}\n";
/* clang-format on */

static float float_of(u32 bits) {
    float result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

static int truncated(float value) {
    return isnan(value)       ? 0
           : value >= 0x1p31F ? INT32_MAX
           : value < -0x1p31F ? INT32_MIN
                              : (int)value;
}

static u64 reversed(u64 value) {
    u64 result = 0;
    for (int i = 0; i < 64; i++)
        result |= (value >> i & 1) << (63 - i);
    return result;
}

static u32 permuted(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (int i = 0; i < 4; i++)
        result |= (u32)(u8)(bytes >> (selectors >> 4 * i & 7) * 8) << 8 * i;
    return result;
}

static void evaluate(const u64 *in, u64 *out) {
    OPERANDS
    /* NOLINTNEXTLINE(bugprone-signed-char-misuse, bugprone-misplaced-widening-cast) */
    ROWS(ON_HOST, SAME_ON_HOST)
}

static void check_every_row(const void *image) {
    enum {
        BLOCKS = 4,
        THREADS = 128,
        CASES = BLOCKS * THREADS
    };
    static const u64 edges[] = {0, 1, 31, 32, 0x7fffffff, 0x80000000, ~0U, 1ULL << 63, ~0ULL};
    static u64 in[CASES][3], out[CASES][COUNT_OF(names)];
    uint64_t seed = 1;
    for (size_t i = 0; i < CASES * 3; i++) {
        uint64_t choice = next_random(&seed) % (2 * COUNT_OF(edges));
        in[i / 3][i % 3] = choice < COUNT_OF(edges) ? edges[choice] : next_random(&seed);
    }
    start((cuda_double_config){.capability = built.capability});
    CUdeviceptr operands = upload(in, sizeof in), results = allocate(sizeof out);
    u32 rows = COUNT_OF(names);
    assert_success(
        run(load(image, "evaluate"), BLOCKS, THREADS, 0, (void *[]){&operands, &results, &rows}));
    download(out, results, sizeof out);
    for (size_t i = 0; i < CASES; i++) {
        u64 wanted[COUNT_OF(names)];
        evaluate(in[i], wanted);
        for (size_t row = 0; row < rows; row++) {
            if (out[i][row] != wanted[row])
                fail_msg("%s of %llx, %llx, %llx is %llx, not %llx", names[row], in[i][0], in[i][1],
                         in[i][2], out[i][row], wanted[row]);
        }
    }
}

TEST(ptx_computes_what_the_host_does) {
    check_every_row(built.ptx);
}

TEST(a_cubin_computes_what_the_host_does) {
    check_every_row(built.cubin);
}

static int build(__attribute__((unused)) void **state) {
    compile(source);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ptx_computes_what_the_host_does),
        cmocka_unit_test(a_cubin_computes_what_the_host_does),
    };
    return run_on_each_target(tests, COUNT_OF(tests), build);
}
