"""Saying what a file holds, when it is not what was asked for. Nothing is guessed."""

import re

SHOWN_BYTES = 24
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def is_native(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes (nine or more) is a safetensors file."""
    return start[4:9] == b"\0\0\0\0{"


def is_pickle(start: bytes) -> bool:
    """Tell from a file's first bytes whether it is a pickle, as gensim's models are."""
    return start.startswith(_PICKLE_STARTS)


def is_model_file(start: bytes) -> bool:
    """Tell from a file's first nine bytes whether `load` is the call that reads it."""
    return is_native(start) or is_pickle(start)


def what_it_holds(start: bytes) -> str:
    """Show a file's first bytes and, if they are of a format that fastw2v reads, name the call."""
    shown = f"it starts with {start[:SHOWN_BYTES]!r}"
    if is_model_file(start):
        return f"{shown}, as a saved model does, which `load` and `load_vectors` read"
    if re.match(rb"\d+ \d+\r?\n", start):
        return f"{shown}, as word2vec's vectors do, which `load_vectors` reads"
    return shown
