"""Building a Huffman tree, and listing each leaf's path. huffman.py describes the links."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t


def build(const double[::1] ascending):
    """Return the links of the leaves, whose weights are given in order, and of the nodes."""
    cdef Py_ssize_t size = ascending.shape[0], leaf = 0, node = size - 2, parent
    cdef int branch
    result = np.full((2, size), -1, np.int32)
    cdef int32_t[:, ::1] links = result
    cdef double[::1] weight = np.zeros(size)
    # Nodes are made in order of weight, last to first, so they form a second sorted queue.
    with nogil:
        for parent in range(size - 2, -1, -1):
            for branch in range(2):
                if leaf < size and (node == parent or ascending[leaf] <= weight[node]):
                    links[0, leaf] = 2 * parent + branch
                    weight[parent] += ascending[leaf]
                    leaf += 1
                else:
                    links[1, node] = 2 * parent + branch
                    weight[parent] += weight[node]
                    node -= 1
    return result


def depths(const int32_t[:, ::1] links):
    """Count the nodes above each leaf."""
    cdef Py_ssize_t size = links.shape[1], at
    cdef int side
    result = np.zeros((2, size), np.int64)
    cdef int64_t[:, ::1] depth = result
    with nogil:
        for side in range(1, -1, -1):
            for at in range(size):
                if links[side, at] >= 0:
                    depth[side, at] = depth[1, links[side, at] >> 1] + 1
    return result[0]


def paths(const int32_t[:, ::1] links, const int64_t[::1] offsets):
    """List every leaf's links from the root down, at the given offsets."""
    cdef Py_ssize_t size = links.shape[1], leaf, at
    cdef int32_t link
    result = np.empty(offsets[size], np.uint32)
    cdef uint32_t[::1] steps = result
    with nogil:
        for leaf in range(size):
            link = links[0, leaf]
            for at in range(offsets[leaf + 1] - 1, offsets[leaf] - 1, -1):
                steps[at] = link
                link = links[1, link >> 1]
    return result


def node_totals(const int32_t[:, ::1] links, const double[::1] leaf_values):
    """Sum the values of the leaves under each node."""
    cdef Py_ssize_t size = links.shape[1], at
    result = np.zeros(size)
    cdef double[::1] total = result
    with nogil:
        for at in range(size):
            if links[0, at] >= 0:
                total[links[0, at] >> 1] += leaf_values[at]
        for at in range(size - 1, -1, -1):
            if links[1, at] >= 0:
                total[links[1, at] >> 1] += total[at]
    return result
