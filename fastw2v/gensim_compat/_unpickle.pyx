# cython: boundscheck=True, wraparound=True
"""A reader of pickles (protocols 2 to 5) that imports nothing and calls nothing.

`pickle.Unpickler` is not enough even with `find_class` overridden: a few bytes make it allocate
gigabytes for its memo, or overflow the C stack by hashing a deeply nested tuple. Here every length
is checked against the data, and the work that shared objects cause is held to a budget.
"""

import pickle
import struct

from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, uint64_t


cdef enum:
    MAX_NESTING = 50
    WORK_PER_BYTE = 16

# The opcodes that are followed by an unsigned number, and its width in bytes.
cdef unsigned char WIDTHS[256]
for _width, _names in {
    1: "PROTO BININT1 LONG1 SHORT_BINUNICODE SHORT_BINBYTES SHORT_BINSTRING BINGET BINPUT",
    2: "BININT2",
    4: "BININT BINUNICODE BINBYTES BINSTRING LONG_BINGET LONG_BINPUT",
    8: "FRAME BINUNICODE8 BINBYTES8 BYTEARRAY8",
}.items():
    for _name in _names.split():
        WIDTHS[ord(getattr(pickle, _name))] = _width

cdef enum:  # As in the pickle module.
    MARK = 0x28
    EMPTY_TUPLE = 0x29
    STOP = 0x2E
    POP = 0x30
    POP_MARK = 0x31
    BINBYTES = 0x42
    SHORT_BINBYTES = 0x43
    BINFLOAT = 0x47
    INT = 0x49
    BININT = 0x4A
    BININT1 = 0x4B
    BININT2 = 0x4D
    NONE = 0x4E
    REDUCE = 0x52
    BINSTRING = 0x54
    SHORT_BINSTRING = 0x55
    BINUNICODE = 0x58
    EMPTY_LIST = 0x5D
    APPEND = 0x61
    BUILD = 0x62
    GLOBAL = 0x63
    APPENDS = 0x65
    BINGET = 0x68
    LONG_BINGET = 0x6A
    OBJ = 0x6F
    BINPUT = 0x71
    LONG_BINPUT = 0x72
    SETITEM = 0x73
    TUPLE = 0x74
    SETITEMS = 0x75
    EMPTY_DICT = 0x7D
    PROTO = 0x80
    NEWOBJ = 0x81
    TUPLE1 = 0x85
    TUPLE2 = 0x86
    TUPLE3 = 0x87
    NEWTRUE = 0x88
    NEWFALSE = 0x89
    LONG1 = 0x8A
    SHORT_BINUNICODE = 0x8C
    BINUNICODE8 = 0x8D
    BINBYTES8 = 0x8E
    EMPTY_SET = 0x8F
    ADDITEMS = 0x90
    FROZENSET = 0x91
    NEWOBJ_EX = 0x92
    STACK_GLOBAL = 0x93
    MEMOIZE = 0x94
    FRAME = 0x95
    BYTEARRAY8 = 0x96


cdef class Unpickler:
    """Builds plain data itself. A subclass says what names, calls and states stand for."""

    cdef bytes data
    cdef Py_ssize_t at, budget
    cdef list stack, marks, memo
    cdef dict slots  # Where in the memo each object that may await its state is, by id.

    def __cinit__(self, bytes data not None):
        self.data, self.budget = data, WORK_PER_BYTE * len(data) + 1000
        self.stack, self.marks, self.memo, self.slots = [], [], [], {}

    def name(self, module, name):
        """Return what stands for a class or a function."""
        raise NotImplementedError

    def call(self, function, arguments):
        """Return what stands for the result of a call."""
        raise NotImplementedError

    def build(self, target, state):
        """Return what takes the place of `target` once it has its state."""
        raise NotImplementedError

    cpdef charge(self, Py_ssize_t work):
        """Account for work, and refuse a file that asks for far more than its size explains."""
        self.budget -= work
        if self.budget < 0:
            raise ValueError("it expands far beyond its size")

    cdef object weighed(self, value, int depth=0):
        """Charge what hashing `value` would cost."""
        if type(value) is tuple or type(value) is frozenset:
            if depth > MAX_NESTING:
                raise ValueError("its tuples are nested too deeply")
            self.charge(len(value))
            for item in value:
                self.weighed(item, depth + 1)
        return value

    cdef const char *take(self, uint64_t count) except NULL:
        if count > <uint64_t>(len(self.data) - self.at):
            raise ValueError("it is cut short")
        self.at += count
        return <const char *>self.data + self.at - count

    cdef str take_line(self):
        cdef Py_ssize_t length = self.data.index(b"\n", self.at) - self.at
        return self.take(length + 1)[:length].decode("utf-8")

    cdef list pop(self, Py_ssize_t count):
        if not 0 <= count <= len(self.stack):
            raise ValueError("an instruction lacks its operands")
        items = self.stack[len(self.stack) - count:]
        del self.stack[len(self.stack) - count:]
        return items

    cdef list pop_marked(self):
        return self.pop(len(self.stack) - self.marks.pop())

    cdef remember(self, uint64_t slot):
        if slot == 1 and not self.memo:  # Python 2 counted from 1.
            self.memo.append(None)
        if slot != <uint64_t>len(self.memo):
            raise ValueError("its objects are not numbered in order")
        value = self.stack[-1]
        if type(value) is not str:
            self.slots[id(value)] = slot
        self.memo.append(value)

    cdef set_state(self):
        target, state = self.pop(2)
        built = self.build(target, state)
        slot = self.slots.get(id(target))
        if slot is not None and self.memo[slot] is target:
            self.memo[slot] = built
        self.stack.append(built)

    cdef add(self, kind, list items):
        """Put items in the container on the stack. What merely stands for one takes none."""
        cdef Py_ssize_t i
        target = self.stack[-1]
        if type(target) is not kind:
            return
        if kind is dict:
            for i in range(0, len(items), 2):
                target[items[i]] = items[i + 1]
        elif kind is list:
            target.extend(items)
        else:
            target.update(items)

    def load(self):
        """Return the pickled value. A malformed pickle raises an ordinary exception."""
        cdef unsigned char op
        cdef uint64_t number, steps = 0
        cdef const char *operand
        cdef int i
        cdef list stack = self.stack
        while True:
            steps += 1
            if steps % 65536 == 0:
                PyErr_CheckSignals()
            op = self.take(1)[0]
            operand, number = self.take(WIDTHS[op]), 0
            for i in range(WIDTHS[op]):
                number |= <uint64_t><unsigned char>operand[i] << 8 * i

            if op in (SHORT_BINUNICODE, BINUNICODE, BINUNICODE8):
                stack.append(PyUnicode_DecodeUTF8(self.take(number), number, "surrogatepass"))
            elif op in (SHORT_BINBYTES, BINBYTES, BINBYTES8, BYTEARRAY8):
                stack.append(self.take(number)[:number])
            elif op in (SHORT_BINSTRING, BINSTRING):  # Python 2's, for both names and data.
                string = self.take(number)[:number]
                stack.append(string.decode() if string.isascii() else string)
            elif op == INT:
                stack.append(int(self.take_line()))
            elif op in (BININT1, BININT2, BININT):
                stack.append(<int32_t>number)
            elif op == LONG1:
                stack.append(int.from_bytes(self.take(number)[:number], "little", signed=True))
            elif op == BINFLOAT:
                stack.append(struct.unpack(">d", self.take(8)[:8])[0])
            elif op in (NONE, NEWTRUE, NEWFALSE):
                stack.append(None if op == NONE else op == NEWTRUE)
            elif op in (MEMOIZE, BINPUT, LONG_BINPUT):
                self.remember(len(self.memo) if op == MEMOIZE else number)
            elif op in (BINGET, LONG_BINGET):
                stack.append(self.weighed(self.memo[number]))
            elif op == MARK:
                self.marks.append(len(stack))
            elif op in (POP, POP_MARK):
                self.pop(1) if op == POP else self.pop_marked()
            elif op in (EMPTY_LIST, EMPTY_DICT, EMPTY_SET):
                stack.append([] if op == EMPTY_LIST else {} if op == EMPTY_DICT else set())
            elif op in (APPEND, APPENDS):
                self.add(list, self.pop(1) if op == APPEND else self.pop_marked())
            elif op in (SETITEM, SETITEMS):
                self.add(dict, self.pop(2) if op == SETITEM else self.pop_marked())
            elif op == ADDITEMS:
                self.add(set, self.pop_marked())
            elif op == EMPTY_TUPLE:
                stack.append(())
            elif op in (TUPLE, TUPLE1, TUPLE2, TUPLE3):
                items = self.pop_marked() if op == TUPLE else self.pop(op - TUPLE1 + 1)
                stack.append(self.weighed(tuple(items)))
            elif op == FROZENSET:
                stack.append(self.weighed(frozenset(self.pop_marked())))
            elif op == GLOBAL:
                module = self.take_line()
                stack.append(self.name(module, self.take_line()))
            elif op == STACK_GLOBAL:
                stack.append(self.name(*self.pop(2)))
            elif op in (REDUCE, NEWOBJ, NEWOBJ_EX):
                items = self.pop(3 if op == NEWOBJ_EX else 2)
                stack.append(self.weighed(self.call(items[0], items[1])))
            elif op == OBJ:
                items = self.pop_marked()
                stack.append(self.weighed(self.call(items[0], tuple(items[1:]))))
            elif op == BUILD:
                self.set_state()
            elif op == STOP:
                return stack.pop()
            elif op not in (PROTO, FRAME):
                raise ValueError(f"it has the pickle opcode {op:#x}, which gensim does not write")
