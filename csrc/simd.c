#include "simd.h"

extern const Backend avx512_backend, avx2_backend, baseline_backend, scalar_backend;

#if defined(__x86_64__)
#define BASELINE_NAME "sse2"
#elif defined(__aarch64__)
#define BASELINE_NAME "neon"
#else
#define BASELINE_NAME "generic"
#endif

int simd_builds(SimdBuild builds[MAX_SIMD_BUILDS]) {
    int count = 0;
#ifdef HAVE_X86_BUILDS
    /* These built-ins also check that the operating system saves the wide registers. */
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512vl")) {
            builds[count++] = (SimdBuild){"avx512", 16, &avx512_backend};
        }
        builds[count++] = (SimdBuild){"avx2", 8, &avx2_backend};
    }
#endif
#ifdef HAVE_VECTOR_EXTENSIONS
    builds[count++] = (SimdBuild){BASELINE_NAME, 4, &baseline_backend};
    builds[count++] = (SimdBuild){"scalar", 1, &scalar_backend};
#endif
    return count;
}
