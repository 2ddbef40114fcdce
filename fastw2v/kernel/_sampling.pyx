"""Walker's alias table, and rows of uniform random numbers."""

import numpy as np

from libc.stdint cimport UINT32_MAX, int32_t, uint32_t, uint64_t

from fastw2v.kernel._random cimport random_bits, start_vector


def alias_table(const double[::1] probabilities):
    """Return one (threshold, alias) pair a row, by Vose's method."""
    cdef Py_ssize_t size = probabilities.shape[0], light = 0, heavy = size, row, donor
    result = np.empty((size, 2), np.uint32)
    cdef uint32_t[:, ::1] table = result
    cdef double[::1] mass = np.multiply(probabilities, size)
    # Two stacks in one array: rows short of a full slot from the left, the rest from the right.
    cdef int32_t[::1] stacks = np.empty(size, np.int32)
    with nogil:
        for row in range(size):
            table[row, 0], table[row, 1] = UINT32_MAX, row
            if mass[row] < 1:
                stacks[light] = row
                light += 1
            else:
                heavy -= 1
                stacks[heavy] = row
        while light > 0 and heavy < size:
            row, donor = stacks[light - 1], stacks[heavy]
            table[row, 0], table[row, 1] = <uint32_t>(max(mass[row], 0.0) * UINT32_MAX), donor
            mass[donor] -= 1 - mass[row]
            if mass[donor] < 1:
                stacks[light - 1] = donor
                heavy += 1
            else:
                light -= 1
    return result


def fill_uniform(float[:, ::1] rows, double spread, uint64_t stream, uint64_t first_row):
    """Fill rows with starting vectors, each a function of the stream and its own row number."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(rows.shape[0]):
            start_vector(&rows[row, 0], rows.shape[1], spread, random_bits(stream, first_row + row))


def substream(uint64_t stream, uint64_t number):
    """Derive an independent random stream."""
    return random_bits(stream, number)
