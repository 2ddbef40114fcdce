"""The builds of the fused tile in csrc/."""

from cpython.pycapsule cimport PyCapsule_New

from fastw2v.kernel._tile cimport Backend


cdef extern from "simd.h":
    enum:
        MAX_SIMD_BUILDS

    ctypedef struct SimdBuild:
        const char *name
        int lanes
        const Backend *backend

    int simd_builds(SimdBuild *builds)


def builds():
    """List (name, lanes, function table) for each build that this CPU can run, widest first."""
    cdef SimdBuild found[MAX_SIMD_BUILDS]
    cdef int count = simd_builds(found)
    return [
        (build.name.decode(), build.lanes, PyCapsule_New(<void *>build.backend, "Backend", NULL))
        for build in found[:count]
    ]
