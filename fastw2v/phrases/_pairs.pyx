"""Counting pairs of ids. A pair is one 64-bit key: the left id above the right."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from fastw2v.system._native cimport address, prefetch

import os

import numpy as np

cdef enum:
    STRIP = 512
    AHEAD = 16  # How many keys before its turn an entry is fetched.

# A left id from here up stands for a stem: a word and the connectors that follow it.
cdef uint32_t STEM = 1U << 31
FIRST_STEM = STEM


@cython.final
cdef class PairTable:
    """A hash table from keys to positive integers. A thread that writes must be alone with it."""

    def __cinit__(self):
        self.seed = int.from_bytes(os.urandom(8), "little")
        self.rebuild(4, 1)

    def __len__(self):
        return self.size

    def count(self, const uint64_t[::1] keys, uint32_t shard=0, uint32_t shards=1):
        """Add one for each key that belongs to this one of several tables."""
        cdef uint64_t own[STRIP]
        cdef Py_ssize_t strip = 0, at, found
        with nogil:
            while strip < keys.shape[0]:
                found = 0
                for at in range(strip, min(strip + STRIP, keys.shape[0])):
                    own[found] = keys[at]
                    found += shard_of(keys[at], shards) == shard
                if not has_room(self, found):
                    with gil:
                        self.make_room(found)
                for at in range(found + AHEAD):
                    if at < found:
                        prefetch(&self.entries[first_probe(self, own[at])])
                    if at >= AHEAD:
                        increase(self, own[at - AHEAD], 1)
                strip += STRIP

    def add(
        self,
        const uint64_t[::1] keys,
        const int64_t[::1] amounts,
        uint32_t shard=0,
        uint32_t shards=1,
    ):
        """Add an amount for each key that belongs to this one of several tables."""
        cdef Py_ssize_t at
        if keys.shape[0] != amounts.shape[0]:
            raise ValueError("every pair needs a count")
        # Keys that come in another table's order would pile up in a table that is too small.
        self.make_room(keys.shape[0] // shards)
        for at in range(keys.shape[0]):
            if amounts[at] > 0 and shard_of(keys[at], shards) == shard:
                self.make_room(1)
                increase(self, keys[at], min(amounts[at], 1LL << 60))

    def get(self, const uint64_t[::1] keys):
        """Return each key's value, 0 if it has none."""
        return np.array([locate(self, key).value for key in keys], np.int64)

    def items(self, int64_t floor=1):
        """Return the keys whose values reach `floor`, and those values, in no order."""
        entries = self.entry_array
        entries = entries[np.flatnonzero(entries[:, 1] >= max(floor, 1))]
        return entries[:, 0].astype(np.uint64), entries[:, 1].copy()

    def prune(self, int64_t floor):
        """Forget the keys whose values are below `floor`."""
        self.rebuild(64 - self.shift, max(floor, 1))

    cdef int make_room(self, Py_ssize_t extra) except -1:
        while not has_room(self, extra):
            self.rebuild(64 - self.shift + 1, 1)
        return 0

    cdef int rebuild(self, int bits, int64_t floor) except -1:
        # NumPy asks the system for huge pages, which makes a large table much quicker.
        entry_array = np.zeros((<Py_ssize_t>1 << bits, 2), np.int64)
        cdef const Entry* old = self.entries
        cdef uint64_t at, capacity = self.mask + 1 if old != NULL else 0
        self.entries = <Entry*>address(entry_array)
        self.mask = (<uint64_t>1 << bits) - 1
        self.shift = 64 - bits
        self.size = 0
        with nogil:
            for at in range(capacity):
                if old[at].value >= floor:
                    increase(self, old[at].key, old[at].value)
        self.entry_array = entry_array
        return 0


cdef inline bint has_room(PairTable table, Py_ssize_t extra) noexcept nogil:
    return <uint64_t>(table.size + extra) <= table.mask // 8 * 5


cdef inline uint32_t shard_of(uint64_t key, uint32_t shards) noexcept nogil:
    return <uint32_t>(((key * 0xC2B2AE3D27D4EB4FULL) >> 32) * shards >> 32)


@cython.boundscheck(True)
def pair_keys(
    const int32_t[::1] tokens,
    const int64_t[::1] ends,
    const int32_t[::1] ids,
    const uint8_t[::1] is_connector,
    PairTable stems not None,
    bint add_stems,
    int64_t left=-1,
):
    """List the pairs of neighbouring words in a piece, reaching across connectors.

    `ids` and `is_connector` go by token; an id of -1 pairs with nothing. `stems` numbers each
    (word or stem, connector) from 1. Also returns the `left` that the next piece starts with.
    """
    key_array = np.empty(tokens.shape[0], np.uint64)
    cdef uint64_t[::1] keys = key_array
    cdef Py_ssize_t at = 0, found = 0, line
    cdef int64_t stem
    cdef int32_t word
    with nogil:
        for line in range(ends.shape[0] + 1):
            while at < (ends[line] if line < ends.shape[0] else tokens.shape[0]):
                if at + AHEAD < tokens.shape[0]:
                    prefetch(&ids[tokens[at + AHEAD]])
                word = ids[tokens[at]]
                if word < 0:
                    left = -1
                elif not is_connector[tokens[at]]:
                    keys[found] = pair(<uint32_t>left, word)
                    found += left >= 0
                    left = word
                elif left >= 0:
                    stem = locate(stems, pair(<uint32_t>left, word)).value
                    if not stem and add_stems and stems.size < INT32_MAX:
                        if not has_room(stems, 1):
                            with gil:
                                stems.make_room(1)
                        stem = stems.size + 1
                        increase(stems, pair(<uint32_t>left, word), stem)
                    left = STEM + stem - 1 if stem else -1
                at += 1
            if line < ends.shape[0]:
                left = -1
    return key_array[:found], left
