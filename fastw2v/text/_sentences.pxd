# The one rule for what counts as a sentence.

cdef inline list token_list(object sentence, Py_ssize_t number):
    """Return a sentence as a list, itself if it is one. `number` < 0 leaves it unnumbered."""
    if type(sentence) is list:
        return <list>sentence
    if isinstance(sentence, (str, bytes, bytearray)) or not (
        hasattr(sentence, "__iter__") or hasattr(sentence, "__getitem__")
    ):
        name = f"sentence {number}" if number >= 0 else "the sentence"
        raise TypeError(
            f"{name} is {repr(sentence)[:60]} ({type(sentence).__name__}), but must be a list "
            "of tokens: pass text.split() for one text, [text.split() for text in texts] for many"
        )
    # An array's own conversion is quicker, and gives Python's scalars rather than NumPy's.
    return list(sentence.tolist() if hasattr(sentence, "tolist") else sentence)
