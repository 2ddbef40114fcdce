"""Looking up the tokens around each focus, straight from lists of tokens."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t

from fastw2v.text._buffer cimport reserve, trim
from fastw2v.text._sentences cimport token_list
from fastw2v.text._trie cimport Trie

import operator

import numpy as np


cpdef Py_ssize_t checked_focus(object focus, Py_ssize_t size, Py_ssize_t number) except -1:
    """Return the focus of instance `number` if it is a position among `size` tokens."""
    try:
        position = operator.index(focus)
    except TypeError:
        raise TypeError(
            f"instance {number}: the focus is a token's position, counted from 0, not {focus!r}"
        ) from None
    if size and not 0 <= position < size:
        raise IndexError(f"instance {number}: focus {position} is outside its {size} tokens")
    return position if size else 0


cdef list instance_tokens(object sentence, Py_ssize_t number):
    """Return the tokens of instance `number` as a list."""
    try:
        return token_list(sentence, -1)
    except TypeError as error:
        raise TypeError(f"instance {number}: {error}") from None


cpdef list context(
    object sentence, object focus, Trie trie, Py_ssize_t reach, Py_ssize_t number
):
    """Return the merged tokens within `reach` of the focus; all of them if it is None."""
    cdef list tokens = instance_tokens(sentence, number)
    cdef Py_ssize_t centre = 0 if focus is None else checked_focus(focus, len(tokens), number)
    if trie is not None:
        tokens = trie.merge_tokens(tokens, &centre, NULL)
    return tokens if focus is None else tokens[max(centre - reach, 0) : centre + reach + 1]


def around_foci(list sentences not None, list foci, index, Trie trie, Py_ssize_t reach):
    """Return rows (-1 if unknown), and the start, focus and stop among them of each instance."""
    cdef bytearray rows = bytearray(), bounds = bytearray(24 * len(sentences))
    cdef int64_t* bound = <int64_t*>reserve(bounds, 0)
    cdef Py_ssize_t number, centre = 0, start, stop, used = 0
    cdef list tokens
    for number, sentence in zip(range(len(sentences)), sentences):
        tokens = instance_tokens(sentence, number)
        centre = 0 if foci is None else checked_focus(item(foci, number), len(tokens), number)
        if trie is not None:
            tokens = trie.merge_tokens(tokens, &centre, NULL)
        start, stop = max(centre - reach, 0), min(centre + reach + 1, len(tokens))
        look_up(tokens, start, stop, index, <int32_t*>reserve(rows, 4 * (used + stop)) + used)
        bound[0], bound[1], bound[2] = used, used + centre - start, used + stop - start
        bound += 3
        used += stop - start
        PyErr_CheckSignals()
    return np.frombuffer(trim(rows, 4 * used), np.int32), np.frombuffer(bounds, np.int64)


def around_tokens(list sentences not None, index, Trie trie):
    """Do as `around_foci` with every token as a focus. Also return each sentence's length."""
    cdef bytearray rows = bytearray(), bounds = bytearray(), place_buffer = bytearray()
    cdef Py_ssize_t at, size, used = 0, done = 0
    cdef int64_t* bound
    cdef int64_t* places
    cdef list tokens, lengths = []
    for sentence in sentences:
        tokens = instance_tokens(sentence, len(lengths))
        size = len(tokens)
        places = <int64_t*>reserve(place_buffer, 8 * size)
        if trie is not None:
            tokens = trie.merge_tokens(tokens, NULL, places)
        bound = <int64_t*>reserve(bounds, 24 * (done + size)) + 3 * done
        for at in range(size):
            bound[0], bound[2] = used, used + len(tokens)
            bound[1] = used + (at if trie is None else places[at])
            bound += 3
        lengths.append(size)
        done += size
        size = len(tokens)
        look_up(tokens, 0, size, index, <int32_t*>reserve(rows, 4 * (used + size)) + used)
        used += size
        PyErr_CheckSignals()
    return (
        np.frombuffer(trim(rows, 4 * used), np.int32),
        np.frombuffer(trim(bounds, 24 * done), np.int64),
        lengths,
    )


@cython.boundscheck(True)
cdef inline object item(list items, Py_ssize_t at):
    """Index a list that the user's own code may have shortened meanwhile."""
    return items[at]


cdef int look_up(list tokens, Py_ssize_t start, Py_ssize_t stop, index, int32_t* rows) except -1:
    cdef Py_ssize_t at
    cdef bint plain = type(index) is dict
    for at in range(start, stop):
        token = item(tokens, at)
        rows[at - start] = (<dict>index).get(token, -1) if plain else index.get(token, -1)
    return 0
