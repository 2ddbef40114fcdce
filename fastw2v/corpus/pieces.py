"""Encoded text in pieces of bounded size."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

# Some ids, and how many of them precede each sentence end. A sentence may span pieces.
type Piece = tuple[NDArray[np.int32], NDArray[np.int64]]

PIECE_SIZE = 1 << 18


def cut_pieces(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    can_start: NDArray[np.bool_] | None = None,
) -> Iterator[Piece]:
    """Cut a corpus into pieces. One starts within a sentence only at an id that `can_start`."""
    ends = offsets[1:]
    start = done = 0
    while done < len(ends):
        stop = min(start + PIECE_SIZE, len(tokens))
        last = int(np.searchsorted(ends, stop))
        while can_start is not None and stop < ends[last]:
            allowed = can_start[tokens[stop : min(stop + 4096, ends[last])]]
            if allowed.any():
                stop += int(allowed.argmax())
                break
            stop += len(allowed)
        reached = int(np.searchsorted(ends, stop, "right"))
        yield tokens[start:stop], ends[done:reached] - start
        start, done = stop, reached


def tidy_sentences(pieces: Iterable[Piece], longest: int | None) -> Iterator[Piece]:
    """Drop empty sentences, and cut those of more than `longest` tokens."""
    start = 0  # Of the open sentence, from the start of the piece.
    for tokens, ends in pieces:
        if longest is None:
            ends = ends[np.diff(ends, prepend=start) > 0]
        else:
            step = min(longest, 1 << 62)
            starts = np.append(start, ends)
            stops = np.append(ends, len(tokens))
            counts = -((starts - stops) // step)
            counts[-1] = (stops[-1] - starts[-1]) // step  # The open one ends only if it is full.
            line = np.repeat(np.arange(len(counts)), counts)
            rank = np.arange(1, len(line) + 1) - (np.cumsum(counts) - counts)[line]
            ends = np.minimum(starts[line] + rank * step, stops[line])
        start = (int(ends[-1]) if len(ends) else start) - len(tokens)
        yield tokens, ends
