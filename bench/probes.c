/* Two measures of the machine, for test_cores.py, which builds them for this CPU alone. */
#include <stdatomic.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
/* Enough independent sums to keep every unit busy, and few enough to stay in registers. */
#if defined(__aarch64__)
#define SUMS 24
#else
#define SUMS 12
#endif

typedef float Vector __attribute__((vector_size(4 * LANES)));

/* Do this many fused multiply-adds of single floats. */
float multiply(long count, float factor) {
    Vector sums[SUMS], total = {0};
    for (int i = 0; i < SUMS; i++) sums[i] = total + factor * i;
    for (long left = count / (SUMS * LANES); left > 0; left--) {
#pragma GCC unroll 24
        for (int i = 0; i < SUMS; i++) sums[i] = sums[i] * factor + factor;
    }
    for (int i = 0; i < SUMS; i++) total += sums[i];
    for (int lane = 1; lane < LANES; lane++) total[0] += total[lane];
    return total[0];
}

/* Two threads, of sides 0 and 1, each hand a cache line to the other this many times. */
void hand_over(long count, int side) {
    static _Alignas(128) atomic_int turn;
    for (; count > 0; count--) {
        while (turn != side) continue;
        turn = !side;
    }
}
