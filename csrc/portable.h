/* The cache line, and the few operations that compilers spell differently. */
#ifndef FASTW2V_PORTABLE_H
#define FASTW2V_PORTABLE_H

#include <stdint.h>

#define CACHE_LINE_BYTES 64
#define CACHE_LINE_FLOATS (CACHE_LINE_BYTES / 4)

/* Only the counter itself is shared through these, so no ordering is needed. */
#if defined(_MSC_VER)
#include <intrin.h>
static inline int64_t counter_add(int64_t *counter, int64_t amount) {
    return _InterlockedExchangeAdd64(counter, amount);
}
static inline int64_t counter_read(const int64_t *counter) {
    return *(const volatile int64_t *)counter;
}
static inline void prefetch(const void *address) { (void)address; }
#else
static inline int64_t counter_add(int64_t *counter, int64_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}
static inline int64_t counter_read(const int64_t *counter) {
    return __atomic_load_n(counter, __ATOMIC_RELAXED);
}
static inline void prefetch(const void *address) { __builtin_prefetch(address); }
#endif

#endif
