/* The fused tile for the vectors that every CPU of its family has: NEON on Arm, SSE2 on x86. */
#include "simd.h"

#ifdef HAVE_VECTOR_EXTENSIONS
#define LANES 4
#define BACKEND baseline_backend
#include "fused_tile.h"
#endif
