/* The fused tile for AVX2 with FMA. */
#include <stdint.h>
#include <string.h>

#include "simd.h"

#ifdef HAVE_X86_BUILDS
#define LANES 8
#define BACKEND avx2_backend
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma,prfchw"))), apply_to = function)
#include "fused_tile.h"
#pragma clang attribute pop
#else
#pragma GCC target("avx2,fma,prfchw")
#include "fused_tile.h"
#endif
#endif
