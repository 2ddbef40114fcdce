"""Encoding blocks of text on several threads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastw2v.text._lexicon import Lexicon
from fastw2v.text._scanner import Block

# Some ids, and how many of them precede each sentence end. A sentence may span pieces.
Piece: TypeAlias = tuple[NDArray[np.int32], NDArray[np.int64]]

_MAX_SCANNERS = 6  # One thread reads and counts for them all, and cannot feed more.


def scan(texts: Iterable[str], lexicon: Lexicon, workers: int) -> Iterator[Piece]:
    """Encode blocks of text, in order, into a growing lexicon."""
    blocks = (Block(text.encode("utf-8", "surrogatepass"), lexicon) for text in texts)
    # Threads would gain nothing on a small file, or while nearly every word is new.
    for block in blocks if workers == 1 else islice(blocks, 2):
        block.scan()
        yield block.finish()
    if (following := next(blocks, None)) is not None:
        yield from _scan_in_rounds(chain([following], blocks), min(workers, _MAX_SCANNERS))


def _scan_in_rounds(blocks: Iterator[Block], workers: int) -> Iterator[Piece]:
    """While a round is scanned, hand on the last and read the next. Add words between rounds."""
    from concurrent.futures import ThreadPoolExecutor

    size = max(workers, 4)
    scanned: list[Block] = []
    waiting = list(islice(blocks, size))
    with ThreadPoolExecutor(workers) as pool:
        while waiting or scanned:
            scans = pool.map(Block.scan, waiting)
            yield from map(Block.finish, scanned)
            scanned, waiting = waiting, list(islice(blocks, size))
            list(scans)
            for block in scanned:
                block.resolve()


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
