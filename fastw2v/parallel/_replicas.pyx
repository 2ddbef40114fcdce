"""Packing the changes of chosen rows, and applying merged ones, each in one pass over memory."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp


def touched(const float[:, ::1] matrix, const float[:, ::1] agreed, const int64_t[::1] rows):
    """Mark the rows that differ from what was agreed."""
    result = np.empty(rows.shape[0], np.bool_)
    cdef uint8_t[::1] marks = result.view(np.uint8)
    cdef size_t size = matrix.shape[1] * sizeof(float)
    cdef Py_ssize_t at
    with nogil:
        for at in range(rows.shape[0]):
            marks[at] = memcmp(&matrix[rows[at], 0], &agreed[rows[at], 0], size) != 0
    return result


def take_changes(
    const float[:, ::1] matrix,
    const float[:, ::1] agreed,
    const int64_t[::1] rows,
    float[:, ::1] changes,
):
    """changes[i] = matrix[rows[i]] - agreed[rows[i]]"""
    cdef Py_ssize_t at, row, column
    with nogil:
        for at in range(rows.shape[0]):
            row = rows[at]
            for column in range(matrix.shape[1]):
                changes[at, column] = matrix[row, column] - agreed[row, column]


def apply_changes(
    float[:, ::1] matrix, float[:, ::1] agreed, const int64_t[::1] rows, const float[:, ::1] changes
):
    """matrix[rows[i]] = agreed[rows[i]] = agreed[rows[i]] + changes[i]"""
    cdef Py_ssize_t at, row, column
    with nogil:
        for at in range(rows.shape[0]):
            row = rows[at]
            for column in range(matrix.shape[1]):
                agreed[row, column] += changes[at, column]
                matrix[row, column] = agreed[row, column]
