/* The cache line, and the few operations that compilers spell differently. */
#ifndef FASTW2V_PORTABLE_H
#define FASTW2V_PORTABLE_H

#include <stdint.h>

#define CACHE_LINE_BYTES 64
#define CACHE_LINE_FLOATS (CACHE_LINE_BYTES / 4)

/* A thread that reads a counter also sees all that was written before it was raised. */
#if defined(_MSC_VER)
#include <intrin.h>
static inline int64_t counter_add(int64_t *counter, int64_t amount) {
    return _InterlockedExchangeAdd64(counter, amount);
}
static inline int64_t counter_read(const int64_t *counter) {
    return _InterlockedOr64((int64_t *)counter, 0);
}
static inline int counter_advance(int64_t *counter, int64_t from) {
    return _InterlockedCompareExchange64(counter, from + 1, from) == from;
}
static inline void prefetch(const void *address) { (void)address; }
#else
static inline int64_t counter_add(int64_t *counter, int64_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL);
}
static inline int64_t counter_read(const int64_t *counter) {
    return __atomic_load_n(counter, __ATOMIC_ACQUIRE);
}
/* Add one if the counter is at `from`, and tell whether it was. */
static inline int counter_advance(int64_t *counter, int64_t from) {
    return __atomic_compare_exchange_n(counter, &from, from + 1, 0, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}
static inline void prefetch(const void *address) { __builtin_prefetch(address); }
#endif

#endif
