/* The fused tile for AVX-512. */
#include <stdint.h>
#include <string.h>

#include "simd.h"

#ifdef HAVE_X86_BUILDS
#define LANES 16
#define BACKEND avx512_backend
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,avx512vl,fma,prfchw"))), \
                             apply_to = function)
#include "fused_tile.h"
#pragma clang attribute pop
#else
#pragma GCC target("avx512f,avx512dq,avx512vl,fma,prfchw")
#include "fused_tile.h"
#endif
#endif
