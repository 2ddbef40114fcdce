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

#if LANES == 16 || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

typedef float Vector __attribute__((vector_size(4 * LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * LANES)));
typedef uint32_t Bits __attribute__((vector_size(4 * LANES)));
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

/* A sum that is about to be stored. On Zen 3, each store in a run of fused multiply-adds costs a
 * cycle of its own, while beside a multiplication and an addition it is free. */
INLINE Vector sum_to_store(Vector value, Vector product) {
    return value + (LANES == 8 ? in_register(product) : product);
}

/* row + at, as a new base. Compilers otherwise keep `at` plus each constant in a register. */
INLINE float *rebased(const float *row, ptrdiff_t at) {
    float *address = (float *)row + at;
    __asm__("" : "+r"(address));
    return address;
}

/* Asking for the right to write takes the line from other cores, so readers must not. */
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

/* SHUFFLE(a, b, F, d) takes lane i from place F(i, d) of a and b laid end to end. */
#define FOUR(F, d, at) F(at, d), F(at + 1, d), F(at + 2, d), F(at + 3, d)
#if LANES == 16
#define PLACES(F, d) FOUR(F, d, 0), FOUR(F, d, 4), FOUR(F, d, 8), FOUR(F, d, 12)
#elif LANES == 8
#define PLACES(F, d) FOUR(F, d, 0), FOUR(F, d, 4)
#else
#define PLACES(F, d) FOUR(F, d, 0)
#endif
#if defined(__clang__)
#define SHUFFLE(a, b, F, d) __builtin_shufflevector(a, b, PLACES(F, d))
#else
#define SHUFFLE(a, b, F, d) __builtin_shuffle(a, b, (Mask){PLACES(F, d)})
#endif

/* Fold a and b to half their lanes each: lanes whose number has the bit d take b's sums. */
#define OWN(i, d) ((i) + ((i) & d ? LANES : 0))
#define PARTNER(i, d) (OWN(i, d) ^ d)
#define FOLD(a, b, d) (SHUFFLE(a, b, OWN, d) + SHUFFLE(a, b, PARTNER, d))
#define ZIP(i, from) ((i) / 4 * 4 + from + (i) % 4 / 2 + (i) % 2 * LANES)
#define FOLD_FIRST(a, b) (SHUFFLE(a, b, ZIP, 0) + SHUFFLE(a, b, ZIP, 2))

/* Lane i is the sum of vector i, of the LANES that start at `from`. */
INLINE Vector sum_each(const float *from) {
    Vector v[LANES];
    UNROLLED for (int i = 0; i < LANES; i++) v[i] = load(from + i * LANES);
#if LANES > 1
    UNROLLED for (int i = 0; i < LANES; i += 2) v[i] = FOLD_FIRST(v[i], v[i + 1]);
    UNROLLED for (int i = 0; i < LANES; i += 4) v[i] = FOLD(v[i], v[i + 2], 2);
#endif
#if LANES > 4
    UNROLLED for (int i = 0; i < LANES; i += 8) v[i] = FOLD(v[i], v[i + 4], 4);
#endif
#if LANES > 8
    v[0] = FOLD(v[0], v[8], 8);
#endif
    return v[0];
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
