/* The builds of the fused tile, and which of them this CPU can run. */
#ifndef FASTW2V_SIMD_H
#define FASTW2V_SIMD_H

#include "tile.h"

/* Without vector extensions there are no builds, and training uses BLAS. */
#if defined(__GNUC__) && !defined(FASTW2V_NO_SIMD)
#define HAVE_VECTOR_EXTENSIONS 1
#if defined(__x86_64__)
#define HAVE_X86_BUILDS 1
#endif
#endif

typedef struct {
    const char *name;
    int lanes; /* also the narrowest row that the build can take */
    const Backend *backend;
} SimdBuild;

#define MAX_SIMD_BUILDS 4

/* List the usable builds, widest first, and return their number. */
int simd_builds(SimdBuild builds[MAX_SIMD_BUILDS]);

#endif
