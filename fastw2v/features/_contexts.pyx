"""Listing the tokens around each focus, straight from lists of tokens."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from fastw2v.system._native cimport reserve, trim
from fastw2v.corpus._lexicon cimport token_list
from fastw2v.phrases._trie cimport Trie

import operator

from numpy import dtype, frombuffer

cdef object INT64 = dtype("int64")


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


def around_foci(list sentences not None, list foci, Trie trie, Py_ssize_t reach):
    """Return the tokens in reach, and the start, focus and stop among them of each instance."""
    cdef Py_ssize_t count = len(sentences), number, centre, start, used
    cdef bytearray bounds = bytearray(24 * count)
    cdef int64_t* bound = <int64_t*>reserve(bounds, 0)
    cdef list tokens, near = []
    for number in range(count):
        tokens = instance_tokens(item(sentences, number), number)
        centre = 0 if foci is None else checked_focus(item(foci, number), len(tokens), number)
        if trie is not None:
            tokens = trie.merge_tokens(tokens, &centre, NULL)
        start, used = max(centre - reach, 0), len(near)
        near.extend(tokens[start : centre + reach + 1])
        bound[0], bound[1], bound[2] = used, used + centre - start, len(near)
        bound += 3
        PyErr_CheckSignals()
    return near, frombuffer(bounds, INT64)


def around_tokens(list sentences not None, Trie trie):
    """Do as `around_foci` with every token as a focus. Also return each sentence's length."""
    cdef bytearray bounds = bytearray(), place_buffer = bytearray()
    cdef Py_ssize_t at, size, done = 0
    cdef int64_t* bound
    cdef int64_t* places
    cdef list tokens, near = [], lengths = []
    for sentence in sentences:
        tokens = instance_tokens(sentence, len(lengths))[:]
        size = len(tokens)
        places = <int64_t*>reserve(place_buffer, 8 * size)
        if trie is not None:
            tokens = trie.merge_tokens(tokens, NULL, places)
        bound = <int64_t*>reserve(bounds, 24 * (done + size)) + 3 * done
        for at in range(size):
            bound[0], bound[2] = len(near), len(near) + len(tokens)
            bound[1] = len(near) + (at if trie is None else places[at])
            bound += 3
        near.extend(tokens)
        lengths.append(size)
        done += size
        PyErr_CheckSignals()
    return near, frombuffer(trim(bounds, 24 * done), INT64), lengths


@cython.boundscheck(True)
cdef inline object item(list items, Py_ssize_t at):
    """Index a list that the user's own code may have shortened meanwhile."""
    return items[at]
