/* The fused tile for rows too short to fill any vector. */
#include "simd.h"

#ifdef HAVE_VECTOR_EXTENSIONS
#define LANES 1
#define BACKEND scalar_backend
#include "fused_tile.h"
#endif
