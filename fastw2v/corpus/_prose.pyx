"""Splitting raw prose into words, in any script."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint8_t

import unicodedata

cdef enum Role:
    UNSEEN, SEPARATOR, LETTER, MARK, IDEOGRAPH, APOSTROPHE, JOINER, UNDERSCORE, INVISIBLE

cdef uint8_t ROLES[0x110000]  # Filled in as characters are met.


cdef Role classify(str character) except UNSEEN:
    category = unicodedata.category(character)
    if character in "'\u2019":
        return APOSTROPHE
    if character == "_":  # It joins the words of a phrase.
        return UNDERSCORE
    if character in "\u200c\u200d":  # Part of the spelling in Persian and Indic scripts.
        return JOINER
    if category == "Cf" and character != "\u200b":  # The zero-width space does part words.
        return INVISIBLE
    if category[0] == "M":
        return MARK
    if category[0] not in "LN":
        return SEPARATOR
    name = unicodedata.name(character, "")
    return IDEOGRAPH if name.startswith(("CJK UNIFIED", "CJK COMPATIBILITY")) else LETTER


cdef inline Role role_of(Py_UCS4 character) except UNSEEN:
    if ROLES[<unsigned int>character] == UNSEEN:
        ROLES[<unsigned int>character] = classify(character)
    return <Role>ROLES[<unsigned int>character]


def last_word_start(str text not None):
    """Find the last place where `text` can be cut without cutting a word; 0 if there is none."""
    cdef Py_ssize_t at
    cdef Role role
    for at in range(len(text) - 1, -1, -1):
        role = role_of(text[at])
        if role == SEPARATOR:
            return at + 1
        if role == IDEOGRAPH and not (at and text[at - 1] == "_"):
            return at
    return 0


def separate_words(str text not None):
    """Lower-case `text` and leave only its words, parted by spaces, and its LFs."""
    # Python lower-cases the Turkish dotted I to an i with a second dot.
    text = unicodedata.normalize("NFC", text.lower().replace("i\u0307", "i"))
    cdef Py_UCS4* out = <Py_UCS4*>PyMem_Malloc((2 * len(text) + 1) * sizeof(Py_UCS4))
    cdef Py_ssize_t used = 0
    cdef Py_UCS4 character, link = 0  # A link stays only if the word goes on after it.
    cdef Role role, word = SEPARATOR
    if out == NULL:
        raise MemoryError
    try:
        for character in text:
            role = role_of(character)
            if role == INVISIBLE or (role == MARK and word == SEPARATOR):
                continue
            if (role == APOSTROPHE or role == JOINER) and word == LETTER and not link:
                link = "'" if role == APOSTROPHE else character
                continue
            if role == UNDERSCORE and word != SEPARATOR and not link:
                link = character
                continue
            if role == LETTER or role == MARK or role == IDEOGRAPH:
                if link != "_" and (role == IDEOGRAPH or (role == LETTER and word == IDEOGRAPH)):
                    link = " "
                if link:
                    out[used] = link
                    used += 1
                out[used] = character
                if role != MARK:
                    word = role
            else:
                out[used] = "\n" if character == "\n" else " "
                word = SEPARATOR
            used += 1
            link = 0
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, used)
    finally:
        PyMem_Free(out)
