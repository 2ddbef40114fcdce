/* Arithmetic on vectors of LANES floats, in GCC's and Clang's portable vector extensions. */
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
/* For loops whose count is a constant once inlined: their arrays then live in registers. */
#if defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

typedef float Vector __attribute__((vector_size(4 * LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * LANES)));
typedef uint32_t Bits __attribute__((vector_size(4 * LANES)));
typedef float Quad __attribute__((vector_size(16)));
/* Rows are not padded, so a vector may start at any float. */
typedef float Unaligned __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

INLINE Vector load(const float *from) { return *(const Unaligned *)from; }
INLINE void store(float *to, Vector value) { *(Unaligned *)to = value; }
INLINE Vector splat(float value) { return value - (Vector){0}; }
INLINE Vector keep(Mask lanes, Vector value) { return (Vector)(lanes & (Mask)value); }

/* Limit to within `limit` of zero. Sizes of floats order as their bits do, and a minimum of
 * integers is what compilers reliably turn into one instruction. */
INLINE Vector clamp(Vector value, float limit) {
    Mask size = (Mask)value & INT32_MAX, most = (Mask)splat(limit), sign = (Mask)value ^ size;
    for (int lane = 0; lane < LANES; lane++)
        size[lane] = size[lane] < most[lane] ? size[lane] : most[lane];
    return (Vector)(size | sign);
}

/* Have the value in a register here. Compilers otherwise fold a load into each of its uses, or a
 * product into each sum that it is added to, and Clang reorders loads until registers run out. */
INLINE Vector in_register(Vector value) {
#if defined(__x86_64__) && LANES > 1
    __asm__ volatile("" : "+v"(value));
#endif
    return value;
}

INLINE void prefetch_line(const float *address, int for_writing) {
    if (for_writing) {
        __builtin_prefetch(address, 1);
    } else {
        __builtin_prefetch(address, 0);
    }
}

/* The lanes from `first` on. */
INLINE Mask lanes_from(int first) {
    static const int32_t index[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Mask lanes;
    memcpy(&lanes, index, sizeof lanes);
    return lanes >= first;
}

INLINE int any(Mask lanes) {
    uint64_t words[(LANES + 1) / 2] = {0}, found = 0;
    memcpy(words, &lanes, sizeof lanes);
    UNROLLED for (int i = 0; i < (LANES + 1) / 2; i++) found |= words[i];
    return found != 0;
}

/* Shuffles that stay within groups of four lanes, which every CPU does in one instruction. */
#define GROUP(at, p, q, r, s) at + p, at + q, at + r, at + s
#if LANES == 16
#define GROUPS(...) \
    GROUP(0, __VA_ARGS__), GROUP(4, __VA_ARGS__), GROUP(8, __VA_ARGS__), GROUP(12, __VA_ARGS__)
#elif LANES == 8
#define GROUPS(...) GROUP(0, __VA_ARGS__), GROUP(4, __VA_ARGS__)
#else
#define GROUPS(...) GROUP(0, __VA_ARGS__)
#endif
#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, GROUPS(__VA_ARGS__))
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Mask){GROUPS(__VA_ARGS__)})
#endif

/* The sum of each of four vectors. */
INLINE Quad sum_each(Vector a, Vector b, Vector c, Vector d) {
#if LANES == 1
    return (Quad){a[0], b[0], c[0], d[0]};
#else
    Vector ab = SHUFFLE(a, b, 0, LANES, 1, LANES + 1) + SHUFFLE(a, b, 2, LANES + 2, 3, LANES + 3);
    Vector cd = SHUFFLE(c, d, 0, LANES, 1, LANES + 1) + SHUFFLE(c, d, 2, LANES + 2, 3, LANES + 3);
    Vector all =
        SHUFFLE(ab, cd, 0, 1, LANES, LANES + 1) + SHUFFLE(ab, cd, 2, 3, LANES + 2, LANES + 3);
    Quad sums = {all[0], all[1], all[2], all[3]};
    UNROLLED for (int at = 4; at < LANES; at += 4) {
        sums += (Quad){all[at], all[at + 1], all[at + 2], all[at + 3]};
    }
    return sums;
#endif
}

/* e to the x, for |x| < 80, to a relative error of 4e-6. */
INLINE Vector exponential(Vector x) {
    /* Adding 1.5 * 2^23 rounds to an integer, which is left in the lowest bits. */
    const float rounder = 12582912.0f;
    Vector power = x * 1.44269504f;
    Vector whole = power + rounder;
    Vector f = power - (whole - rounder), ff = f * f;
    Vector two_to_f =
        (1.0f + 0.69312420f * f) + ff * ((0.24022349f + 0.05590642f * f) + 0.00966637f * ff);
    return (Vector)((Bits)two_to_f + ((Bits)whole << 23));
}
