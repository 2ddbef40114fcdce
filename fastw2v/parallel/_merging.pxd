cimport cython
from libc.stdint cimport int64_t

from fastw2v.kernel._tile cimport Agreement, Backend
from fastw2v.kernel._walker cimport Walker


@cython.final
cdef class Curvature:
    cdef const Backend *backend
    cdef int width
    cdef float[:, ::1] memory
    cdef float *axis
    cdef float *samples
    cdef readonly float along, across

    cdef void fit(self, int count, float crowd) noexcept nogil
    cdef (float, float) factors(self, float pull, float workers, Agreement seen) noexcept nogil
    cdef void merge_one(
        self, float *row, const float *base, const float *copy, float pull, float workers,
        Agreement *history,
    ) noexcept nogil
    cdef void merge_all(
        self, float *row, const float **copies, int workers, float pull, float *spare
    ) noexcept nogil


@cython.final
cdef class Curvatures:
    cdef readonly Curvature inputs, outputs

    cdef void measure(self, Walker walker) noexcept nogil
