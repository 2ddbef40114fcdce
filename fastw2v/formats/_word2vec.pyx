"""Parse and print the rows of word2vec's text and binary files, a block at a time.

Keys travel as one string of bytes, with a line feed after each key.
"""

from cpython.conversion cimport PyOS_string_to_double
from libc.math cimport fabs, floor, ldexp, llrint, log10, pow
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

import numpy as np


ctypedef const unsigned char *Text
ctypedef fused Real:
    float
    double

cdef enum:
    TAB = 9
    LF = 10
    CR = 13
    SPACE = 32
    EXACT_POWER = 22  # The largest power of ten that a double holds exactly.
    MAX_POWER = 60
    MAX_DIGITS = 19  # As many as always fit in 64 bits.
    NUMBER_BYTES = 24  # Room for one printed number, and for the fixed-size copies that print it.

cdef double POWERS[MAX_POWER + 1]
POWERS[:] = [float(10 ** int(n)) for n in range(MAX_POWER + 1)]


# Reading. A bytes object ends with a NUL, at which every scan below stops.

cdef inline bint is_blank(unsigned char c) noexcept nogil:
    return c == SPACE or c == TAB


cdef inline bint ends_field(Text p, Text end) noexcept nogil:
    return p[0] == SPACE or p[0] == LF or p[0] == CR or p[0] == TAB or p == end


cdef inline Text skip_blanks(Text p) noexcept nogil:
    while is_blank(p[0]):
        p += 1
    return p


cdef inline Text skip_field(Text p, Text end) noexcept nogil:
    while not ends_field(p, end):
        p += 1
    return p


cdef inline Text read_digits(Text p, uint64_t *value) noexcept nogil:
    cdef uint64_t total = value[0]
    while <unsigned char>(p[0] - c"0") < 10:
        total = 10 * total + (p[0] - c"0")
        p += 1
    value[0] = total
    return p


cdef Text read_any_number(Text p, Text end, double *value) noexcept with gil:
    """Read what `read_number` cannot be sure of: many digits, extreme exponents, nan and inf."""
    cdef char *stop
    try:
        value[0] = PyOS_string_to_double(<const char *>p, &stop, NULL)
    except ValueError:
        return NULL
    return <Text>stop if ends_field(<Text>stop, end) else NULL


cdef inline bint near_float_midpoint(double value) noexcept nogil:
    """Tell whether an error in the last bits of `value` could change the float nearest to it."""
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return ((bits + 8) & 0x1FFFFFF0) == 0x10000000 or value < 2e-38


cdef inline Text read_number(Text start, Text end, Real *out) noexcept nogil:
    """Read a field as Python's `float` would; return its end, or NULL if it is no number."""
    cdef bint negative = start[0] == c"-"
    cdef Text first = start + negative
    cdef uint64_t digits = 0, written = 0, bits
    cdef Text mark, p = read_digits(first, &digits)
    cdef int64_t count = p - first, power = 0
    cdef double value = 0
    if p[0] == c".":
        mark = p + 1
        p = read_digits(mark, &digits)
        power = mark - p
        count -= power
    cdef bint sure = 0 < count <= MAX_DIGITS + (first[0] == c"0")
    if p[0] == c"e" or p[0] == c"E":
        mark = p + 1 + (p[1] == c"-" or p[1] == c"+")
        p = read_digits(mark, &written)
        sure = sure and 0 < p - mark <= 3
        if sure:
            power += -<int64_t>written if (mark - 1)[0] == c"-" else <int64_t>written
    sure = sure and -MAX_POWER <= power <= MAX_POWER and ends_field(p, end)
    if sure:
        value = digits / POWERS[-power] if power < 0 else digits * POWERS[power]
        if digits >> 53 or not -EXACT_POWER <= power <= EXACT_POWER:
            sure = Real is float and not near_float_midpoint(value)
        memcpy(&bits, &value, 8)  # The sign is a coin toss, too costly to branch on.
        bits |= <uint64_t>negative << 63
        memcpy(&value, &bits, 8)
    if not sure:
        p = read_any_number(start, end, &value)
    out[0] = <Real>value
    return p


cdef inline Text read_vector(Text p, Text end, Real *row, Py_ssize_t size) noexcept nogil:
    """Read exactly `size` numbers up to the end of a line; return that end, or NULL."""
    cdef Py_ssize_t i
    for i in range(size):
        p = read_number(skip_blanks(p), end, row + i)
        if p == NULL:
            return NULL
    p = skip_blanks(p)
    return p if ends_field(p, end) else NULL


cdef Text end_of_odd_key(Text line, Text end, Py_ssize_t size) noexcept nogil:
    """Find the end of a key that is blank or has several fields; NULL if the line has no such."""
    cdef Py_ssize_t fields = 0
    cdef Text key = skip_blanks(line)
    cdef Text field = key, p = skip_field(key, end)
    cdef bint has_word = False
    cdef double number
    while not ends_field(field, end):
        field = skip_blanks(skip_field(field, end))
        fields += 1
    if fields <= size + 1:
        return key - 1 if fields == size and key > line else NULL
    for _ in range(fields - size - 1):
        field = skip_blanks(p)
        has_word = has_word or read_number(field, end, &number) == NULL
        p = skip_field(field, end)
    if memchr(p, TAB, skip_blanks(p) - p) != NULL:  # A tab ends the key, so it can hold no other.
        return p if memchr(key, TAB, p - key) == NULL else NULL
    return p if has_word else NULL


def parse_text(bytes block not None, Real[:, ::1] out):
    """Parse whole lines into `out`, stopping before a malformed row or when `out` is full.

    Return the keys, and the numbers of rows, lines and bytes that were read.
    """
    cdef Text start = block
    cdef Text key, key_end, line_end, p = start, end = start + len(block)
    cdef unsigned char[::1] keys = np.empty(len(block) + 1, np.uint8)
    cdef Py_ssize_t rows = 0, lines = 0, used = 0, size = out.shape[1]
    if size == 0:
        raise ValueError("vectors cannot be empty")
    with nogil:
        while p < end:
            key = line_end = skip_blanks(p)
            if not ends_field(key, end):
                if rows == out.shape[0]:
                    break
                key_end = skip_field(key, end)
                line_end = read_vector(key_end, end, &out[rows, 0], size)
                if line_end == NULL:
                    key_end = end_of_odd_key(p, end, size)
                    if key_end != NULL:
                        key = p if key_end < key else key
                        line_end = read_vector(key_end, end, &out[rows, 0], size)
                if line_end == NULL:
                    break
                used += put_key(&keys[used], key, key_end)
                rows += 1
            p = line_end + (line_end < end)
            p += line_end[0] == CR and p[0] == LF
            lines += 1
    return (<char *>&keys[0])[:used], rows, lines, p - start


cdef inline Py_ssize_t put_key(unsigned char *out, Text key, Text key_end) noexcept nogil:
    memcpy(out, key, key_end - key)
    out[key_end - key] = LF
    return key_end - key + 1


def parse_binary(const unsigned char[::1] block, unsigned char[:, ::1] out):
    """Copy whole records into `out`, stopping before a malformed key or when `out` is full.

    Return the keys, and the numbers of rows and bytes that were read.
    """
    if block.shape[0] == 0 or out.shape[1] == 0:
        return b"", 0, 0
    cdef Text start = &block[0]
    cdef Text key, space, p = start, end = start + block.shape[0]
    cdef unsigned char[::1] keys = np.empty(block.shape[0], np.uint8)
    cdef Py_ssize_t rows = 0, used = 0, row_bytes = out.shape[1]
    with nogil:
        while rows < out.shape[0]:
            key = p
            while key < end and key[0] == LF:  # The C tool ends each record with one.
                key += 1
            space = <Text>memchr(key, SPACE, end - key)
            if space == NULL or end - space <= row_bytes:
                break
            if memchr(key, LF, space - key) != NULL:
                break
            used += put_key(&keys[used], key, space)
            memcpy(&out[rows, 0], space + 1, row_bytes)
            p = space + 1 + row_bytes
            rows += 1
    return (<char *>&keys[0])[:used], rows, p - start


# Printing.

cdef struct Scale:
    int places  # Decimal places at which the reals that round to a float span 1 to 10 units.
    double factor  # Ten to that power.
    double below, above  # How far those reals reach, less a margin for our own rounding.

# By a float's exponent bits, and by whether it is a power of two, which has less room below.
cdef Scale SCALES[255][2]
cdef char FOUR_DIGITS[40000]


cdef void fill_tables():
    cdef int exponent, is_power
    cdef double above, below
    cdef Scale *scale
    for exponent in range(255):
        for is_power in range(2):
            above = ldexp(0.5, max(exponent, 1) - 150)
            below = above / 2 if is_power and exponent > 1 else above
            scale = &SCALES[exponent][is_power]
            scale.places = -<int>floor(log10(below + above))
            scale.factor = pow(10, scale.places)
            scale.below, scale.above = below * scale.factor - 1e-6, above * scale.factor - 1e-6
    cdef bytes digits = b"".join([b"%04d" % n for n in range(10000)])
    memcpy(FOUR_DIGITS, <char *>digits, 40000)


fill_tables()


cdef inline int spell(uint32_t number, char *digits) noexcept nogil:
    """Write twelve digits, zeros first, and count those that are significant (at least one)."""
    memcpy(digits, FOUR_DIGITS + 4 * (number // 100000000), 4)
    memcpy(digits + 4, FOUR_DIGITS + 4 * (number // 10000 % 10000), 4)
    memcpy(digits + 8, FOUR_DIGITS + 4 * (number % 10000), 4)
    return (1 + (number >= 10) + (number >= 100) + (number >= 1000) + (number >= 10000)
            + (number >= 100000) + (number >= 1000000) + (number >= 10000000)
            + (number >= 100000000) + (number >= 1000000000))


cdef inline char *print_shortest(char *p, uint32_t bits, double magnitude) noexcept nogil:
    """Print a finite float's magnitude with the fewest digits that read back as that float."""
    if magnitude == 0:
        memcpy(p, b"0.0", 3)
        return p + 3
    cdef Scale *scale = &SCALES[bits >> 23 & 0xFF][(bits & 0x7FFFFF) == 0]
    cdef double scaled = magnitude * scale.factor
    cdef uint32_t lowest = <uint32_t>(scaled - scale.below) + 1
    cdef uint32_t tens = <uint32_t>(scaled + scale.above) // 10
    cdef uint32_t closest = max(<uint32_t>llrint(scaled), lowest)
    # The span holds at most one multiple of ten, and nothing else in it is as short.
    cdef bint shorter = 10 * tens >= lowest
    cdef uint32_t number = closest + shorter * (tens - closest)
    cdef int places = scale.places - shorter
    while number % 10 == 0:
        number //= 10
        places -= 1
    cdef char[24] buffer = b"000000000000000000000000"
    cdef int count = spell(number, buffer)
    cdef char *digits = buffer + 12 - count
    cdef int whole = count - places
    if -4 < whole <= 0:
        memcpy(p, b"0.000", 5)
        memcpy(p + 2 - whole, digits, 12)
        return p + 2 + places
    cdef bint scientific = not 0 < whole <= 6
    cdef int point = 1 if scientific else whole
    memcpy(p, digits, 8)
    p[point] = c"."
    if count > point:
        memcpy(p + point + 1, digits + point, 8)
        p += count + 1
    elif scientific:
        p += 1
    else:
        p[point + 1] = c"0"
        p += point + 2
    if scientific:
        memcpy(p, FOUR_DIGITS + 4 * (whole - 1 if whole > 0 else 1 - whole), 4)
        p[0], p[1] = c"e", c"+" if whole > 0 else c"-"
        p += 4
    return p


cdef inline char *print_six_places(char *p, double magnitude) noexcept nogil:
    """Print as C's "%f" does. The product is exact, so it rounds as the C library rounds."""
    cdef uint64_t millionths = llrint(magnitude * 1e6)
    cdef char[24] buffer = b"000000000000000000000000"
    cdef int count = spell(millionths // 1000000, buffer)
    memcpy(p, buffer + 12 - count, 12)
    p[count] = c"."
    spell(millionths % 1000000, buffer)
    memcpy(p + count + 1, buffer + 6, 6)
    return p + count + 7


cdef inline char *print_number(char *p, float value, bint six_places) noexcept nogil:
    cdef uint32_t bits
    cdef double magnitude = fabs(value)
    memcpy(&bits, &value, 4)
    if value != value:
        memcpy(p, b"nan", 3)
        return p + 3
    p[0] = c"-"
    p += bits >> 31
    if bits >> 23 & 0xFF == 0xFF:
        memcpy(p, b"inf", 3)
        return p + 3
    if six_places and magnitude < 1e9:
        return print_six_places(p, magnitude)
    return print_shortest(p, bits, magnitude)


def print_rows(bytes keys not None, const float[:, ::1] vectors, bint binary, bint c_dialect):
    """Return the rows of a file, as an array of bytes. Binary rows copy the floats' bytes."""
    cdef Py_ssize_t row, i, size = vectors.shape[1]
    cdef Text key = keys
    cdef Text key_end, end = key + len(keys)
    if keys.count(b"\n") != vectors.shape[0] or size == 0:
        raise ValueError("each key needs one vector, which cannot be empty")
    row_bytes = size * (4 if binary else NUMBER_BYTES) + NUMBER_BYTES
    array = np.empty(len(keys) + vectors.shape[0] * row_bytes + 1, np.uint8)
    cdef unsigned char[::1] out = array
    cdef char *p = <char *>&out[0]
    with nogil:
        for row in range(vectors.shape[0]):
            key_end = <Text>memchr(key, LF, end - key)
            p += put_key(<unsigned char *>p, key, key_end)
            (p - 1)[0] = SPACE
            key = key_end + 1
            if binary:
                memcpy(p, &vectors[row, 0], 4 * size)
                p += 4 * size
            else:
                for i in range(size):
                    p = print_number(p, vectors[row, i], c_dialect)
                    p[0] = SPACE
                    p += 1
                p -= not c_dialect
            p[0] = LF
            p += c_dialect or not binary
    return array[:p - <char *>&out[0]]
