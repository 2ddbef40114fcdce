"""Finding expressions in text, with a trie in flat arrays and Aho and Corasick's links.

One pass gives the longest expression that ends at each token. Candidates that could overlap wait
in a heap, and are accepted in order of rank. One whose start is taken gives way to the next
shorter expression with the same end, so the shorter ones are never listed unless they are needed.
"""

cimport cython
from cpython.list cimport PyList_GET_ITEM
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.stdlib cimport free, realloc

from fastw2v.system._native cimport address, prefetch, reserve, scramble
from fastw2v.corpus._lexicon cimport Lexicon, token_list
from fastw2v.phrases._pairs cimport PairTable, increase, locate, pair

import numpy as np


cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()

cdef enum:
    NONE = -1
    SPARSE_WORDS = 1 << 16
    AHEAD = 32  # How many tokens before its turn a table's entry is fetched.

cdef struct Candidate:
    int64_t end  # The position of its last token.
    int32_t expression

cdef struct Heap:
    Candidate* items
    int64_t size, capacity
    const Expression* expressions


@cython.final
cdef class Trie:
    """Expressions of two or more tokens, and the key that replaces each. It never changes.

    Of two that overlap, the one with more tokens wins, then the one with more characters, then
    the one on the left. With `leftmost`, the one that ends first wins.
    """

    def __cinit__(self, list expressions not None, list keys not None, bint leftmost):
        cdef list tokens = []
        cdef Py_ssize_t number, used, count = len(expressions)
        cdef int64_t[::1] offsets = np.zeros(count + 1, np.int64)
        self.lexicon = Lexicon()
        self.edges = PairTable()
        self.leftmost = leftmost
        self.keys = tuple(keys)
        self.expression_array = np.zeros((count + 1) * sizeof(Expression), np.uint8)
        self.expressions = <Expression*>address(self.expression_array)
        for number, (expression, key) in enumerate(zip(expressions, keys, strict=True)):
            tokens.extend(expression)
            used = len(tokens)
            if used - offsets[number] < 2 or used > INT32_MAX // 2:
                raise ValueError("expressions need two tokens each, and under a billion in all")
            offsets[number + 1] = used
            self.expressions[number] = Expression(len(key), used - offsets[number], NONE)
        symbols = self.lexicon.ids(tokens, add=True)
        if self.lexicon.size < SPARSE_WORDS:
            # Most look-ups are of absent words, and in a sparse table those end at once.
            self.lexicon.resize(len(self.lexicon.words).bit_length() + 3)
        self.grow(symbols, offsets)
        self.note_neighbours(symbols, offsets)

    cdef int grow(self, const int32_t[::1] symbols, const int64_t[::1] offsets) except -1:
        """Add the nodes a level at a time, so that all which a link can point to are complete."""
        cdef int32_t count = offsets.shape[0] - 1, size = self.lexicon.size, depth = 1
        cdef int32_t at, kept, number, parent, symbol, child, fallback
        cdef int32_t[::1] unfinished = np.arange(count, dtype=np.int32)
        cdef int32_t[::1] reached = np.asarray(symbols)[np.asarray(offsets)[:count]]
        cdef Node* nodes
        self.node_array = np.zeros((size + symbols.shape[0] + 1) * sizeof(Node), np.uint8)
        self.nodes = nodes = <Node*>address(self.node_array)
        for symbol in range(size):  # A first token's node has the number of its symbol.
            nodes[symbol] = Node(NONE, NONE)
        while count:
            self.edges.make_room(count)
            kept = 0
            for at in range(count):
                number = unfinished[at]
                parent, symbol = reached[number], symbols[offsets[number] + depth]
                child = <int32_t>locate(self.edges, pair(parent, symbol)).value
                if not child:
                    child, size = size, size + 1
                    fallback = self.step(nodes[parent].fallback, symbol)
                    nodes[child] = Node(fallback, nodes[fallback].match)
                    increase(self.edges, pair(parent, symbol), child)
                reached[number] = child
                if self.expressions[number].length > depth + 1:
                    unfinished[kept] = number
                    kept += 1
                else:
                    self.expressions[number].shorter = nodes[nodes[child].fallback].match
                    nodes[child].match = number
            count = kept
            depth += 1
        return 0

    cdef int note_neighbours(self, const int32_t[::1] symbols, const int64_t[::1] ends) except -1:
        """Fill the filter that lets most of a text pass without a step through the trie."""
        cdef int bits = min(len(self.edges).bit_length() + 5, 32)
        cdef int64_t number, at
        cdef uint64_t bit
        self.neighbour_array = np.zeros((1LL << bits) // 64 + 1, np.uint64)
        self.neighbours = <uint64_t*>address(self.neighbour_array)
        self.neighbour_shift = 64 - bits
        for number in range(1, ends.shape[0]):
            for at in range(ends[number - 1] + 1, ends[number]):
                bit = scramble(pair(symbols[at - 1], symbols[at])) >> self.neighbour_shift
                self.neighbours[bit // 64] |= 1ULL << bit % 64
        return 0

    cdef inline int32_t step(self, int32_t node, int32_t symbol) noexcept nogil:
        """Return the node of the longest suffix of the text so far, after one more symbol."""
        cdef int32_t child
        while node != NONE:
            child = <int32_t>locate(self.edges, pair(node, symbol)).value
            if child:
                return child
            node = self.nodes[node].fallback
        return symbol

    cdef int mark(self, int32_t* cells, int64_t size) except -1 nogil:
        """Replace a sentence's symbols, NONE for a token in no expression, by its marks."""
        cdef Heap heap = Heap(NULL, 0, 0, self.expressions)
        cdef const uint64_t* neighbours = self.neighbours
        cdef int32_t node = NONE, symbol = NONE
        cdef uint64_t bit
        cdef int64_t at
        for at in range(size):
            bit = scramble(pair(symbol, cells[at])) >> self.neighbour_shift
            symbol, cells[at] = cells[at], FREE
            node = self.step(node, symbol) if neighbours[bit // 64] >> bit % 64 & 1 else symbol
            if node == symbol:  # No expression can reach from an earlier token to this one.
                if heap.size:
                    settle(&heap, cells)
            elif self.nodes[node].match == NONE:
                pass
            elif self.leftmost:
                claim(cells, Candidate(at, self.nodes[node].match), self.expressions)
            else:
                make_room(&heap)
                push(&heap, Candidate(at, self.nodes[node].match))
        settle(&heap, cells)
        free(heap.items)
        return 0

    cdef int32_t* mark_tokens(self, list tokens, bytearray buffer) except NULL:
        """Return the marks of a list of tokens, which lie in `buffer`."""
        cdef int32_t* cells = <int32_t*>reserve(buffer, 4 * len(tokens))
        self.lexicon.identify_all(tokens, cells, False)
        self.mark(cells, len(tokens))
        return cells

    cdef list merge_tokens(self, list tokens, Py_ssize_t* focus, int64_t* places):
        """Merge a sentence. Move `focus`, and note each token's new place, unless they are NULL."""
        cdef bytearray buffer = bytearray()
        cdef list merged = list(tokens)
        cdef const int32_t* marks = self.mark_tokens(merged, buffer)
        cdef Py_ssize_t at, old_focus = focus[0] if focus != NULL else -1
        cdef Py_ssize_t size = len(merged), used = 0
        for at in range(size):
            if marks[at] >= 0:
                merged[used] = self.keys[marks[at]]
            elif marks[at] == FREE and used < at:
                merged[used] = merged[at]
            used += marks[at] != INSIDE
            if at == old_focus:
                focus[0] = used - 1
            if places != NULL:
                places[at] = used - 1
        if used < size:
            del merged[used:]
        return merged

    def merge(self, sentence):
        """Return a sentence with each accepted expression replaced by its key."""
        return self.merge_tokens(token_list(sentence, -1), NULL, NULL)

    def merge_all(self, list sentences not None):
        """Merge many sentences, without the garbage collector walking the lists again and again."""
        cdef bint collecting = PyGC_Disable()
        cdef list merged = []
        try:
            for sentence in sentences:
                if len(merged) + 2 < len(sentences):
                    prefetch_tokens(sentences[len(merged) + 2])
                merged.append(self.merge_tokens(token_list(sentence, -1), NULL, NULL))
            return merged
        finally:
            if collecting:
                PyGC_Enable()

    def spans(self, sentence):
        """Return the start, stop and number of each accepted expression, from left to right."""
        cdef list tokens = token_list(sentence, -1)
        cdef bytearray buffer = bytearray()
        cdef const int32_t* marks = self.mark_tokens(tokens, buffer)
        cdef Py_ssize_t at
        return [
            (at, at + self.expressions[marks[at]].length, marks[at])
            for at in range(len(tokens))
            if marks[at] >= 0
        ]

    def symbols(self, list words not None):
        """Return the symbol of each word, -1 if it is in no expression."""
        return self.lexicon.ids(words)

    @cython.boundscheck(True)
    def merge_piece(
        self, const int32_t[::1] tokens, const int64_t[::1] ends, const int32_t[::1] symbols
    ):
        """Merge encoded text, given the symbol of each id. Expression n gets id len(symbols) + n.

        Also returns, for each old position and one beyond, the position of the token that holds it.
        """
        cdef Py_ssize_t size = tokens.shape[0], start = 0, stop, line, at, used = 0
        merged_array, place_array = np.empty(size + 1, np.int32), np.empty(size + 1, np.int64)
        cdef int32_t[::1] cells = merged_array
        cdef int64_t[::1] places = place_array
        cdef int32_t mark, token, first_key = symbols.shape[0]
        if symbols.shape[0] + len(self.keys) > INT32_MAX:
            raise ValueError("there are too many distinct tokens and expressions")
        with nogil:
            for at in range(size):
                if at + AHEAD < size:
                    prefetch(&symbols[tokens[at + AHEAD]])
                cells[at] = symbols[tokens[at]]
                if not NONE <= cells[at] < self.lexicon.size:
                    raise ValueError("the symbols are not this trie's")
            for line in range(ends.shape[0] + 1):
                stop = min(max(ends[line], start), size) if line < ends.shape[0] else size
                self.mark(&cells[start], stop - start)
                start = stop
            for at in range(size):
                mark, token = cells[at], tokens[at]
                cells[used] = token if mark < 0 else first_key + mark
                used += mark != INSIDE
                places[at] = used - 1
            places[size] = used
        return merged_array[:used], place_array


@cython.boundscheck(True)
def renumber(int32_t[::1] tokens, list words not None, int32_t[::1] ids, Lexicon lexicon not None):
    """Rewrite indices into `words` as ids of a growing lexicon, and count them there.

    `ids` remembers each word's id between calls, and starts as all -1.
    """
    cdef Py_ssize_t at, found = 0, size = tokens.shape[0]
    if not size:
        return
    cdef int32_t[::1] unseen = np.empty(size, np.int32)
    with nogil:
        for at in range(size):
            if at + AHEAD < size:
                prefetch(&ids[tokens[at + AHEAD]])
            if not 0 <= ids[tokens[at]] < lexicon.size:
                unseen[found] = tokens[at]
                found += 1
    cdef int32_t[::1] given = lexicon.ids([words[unseen[at]] for at in range(found)], add=True)
    with nogil:
        for at in range(found):
            ids[unseen[at]] = given[at]
        for at in range(size):
            tokens[at] = ids[tokens[at]]
        lexicon.tally(&tokens[0], size)


cdef inline void prefetch_tokens(object sentence) noexcept:
    """Start to fetch a sentence's first tokens, each of which is an object of its own."""
    cdef Py_ssize_t at
    if type(sentence) is list:
        for at in range(min(len(<list>sentence), AHEAD)):
            prefetch(PyList_GET_ITEM(sentence, at))


cdef inline bint claim(
    int32_t* marks, Candidate candidate, const Expression* expressions
) noexcept nogil:
    """Accept a candidate whose last token is free, if its first is too.

    No accepted span can lie strictly within it, given the order in which candidates come.
    """
    cdef int64_t at, start = candidate.end + 1 - expressions[candidate.expression].length
    if marks[start] != FREE:
        return False
    marks[start] = candidate.expression
    for at in range(start + 1, candidate.end + 1):
        marks[at] = INSIDE
    return True


cdef void settle(Heap* heap, int32_t* marks) noexcept nogil:
    """Decide all waiting candidates, best first."""
    cdef Candidate best
    while heap.size:
        best = pop(heap)
        if marks[best.end] == FREE and not claim(marks, best, heap.expressions):
            best.expression = heap.expressions[best.expression].shorter
            if best.expression != NONE:
                push(heap, best)


cdef inline bint outranks(const Heap* heap, Candidate one, Candidate other) noexcept nogil:
    cdef const Expression* first = &heap.expressions[one.expression]
    cdef const Expression* second = &heap.expressions[other.expression]
    if first.length != second.length:
        return first.length > second.length
    if first.characters != second.characters:
        return first.characters > second.characters
    return one.end < other.end


cdef inline int make_room(Heap* heap) except -1 nogil:
    cdef Candidate* items
    if heap.size == heap.capacity:
        heap.capacity = 2 * heap.capacity + 16
        items = <Candidate*>realloc(heap.items, heap.capacity * sizeof(Candidate))
        if items == NULL:
            free(heap.items)
            with gil:
                raise MemoryError
        heap.items = items
    return 0


cdef inline void push(Heap* heap, Candidate candidate) noexcept nogil:
    cdef int64_t at = heap.size
    heap.size += 1
    while at and outranks(heap, candidate, heap.items[(at - 1) // 2]):
        heap.items[at] = heap.items[(at - 1) // 2]
        at = (at - 1) // 2
    heap.items[at] = candidate


cdef inline Candidate pop(Heap* heap) noexcept nogil:
    heap.size -= 1
    cdef Candidate best = heap.items[0], last = heap.items[heap.size]
    cdef int64_t at = 0, child = 1
    while child < heap.size:
        child += child + 1 < heap.size and outranks(heap, heap.items[child + 1], heap.items[child])
        if not outranks(heap, heap.items[child], last):
            break
        heap.items[at] = heap.items[child]
        at, child = child, 2 * child + 1
    heap.items[at] = last
    return best
