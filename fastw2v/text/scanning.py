"""Encoding blocks of text on several threads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fastw2v.text._lexicon import Lexicon
from fastw2v.text._scanner import Block
from fastw2v.text.pieces import Piece

_MAX_SCANNERS = 6  # One thread reads and counts for them all, and cannot feed more.
_ROUND = 6  # Blocks that are scanned between additions to the lexicon.

_Scanned = tuple[NDArray[np.int32], NDArray[np.int32]]


def scan(texts: Iterable[str], lexicon: Lexicon, workers: int) -> Iterator[Piece]:
    """Encode blocks of text, in order, into a growing lexicon."""
    for ids, ends in _scan(iter(texts), lexicon, min(workers, _MAX_SCANNERS)):
        lexicon.count(ids)
        yield ids, ends.astype(np.int64)


def _scan(texts: Iterator[str], lexicon: Lexicon, workers: int) -> Iterator[_Scanned]:
    # Threads would gain nothing on a small file, or while nearly every word is new.
    for text in texts if workers == 1 else islice(texts, 2):
        block = Block(text, lexicon)
        block.scan()
        yield block.resolve()
    waiting = list(islice(texts, 2))
    if not waiting:
        return

    from concurrent.futures import ThreadPoolExecutor

    # While a round is scanned, this thread hands on the last, reads the next, and then helps.
    finished: list[_Scanned] = []
    with ThreadPoolExecutor(workers - 1) as pool:
        while waiting:
            blocks = [Block(text, lexicon) for text in waiting]
            scans = [pool.submit(block.scan) for block in blocks]
            while finished:
                yield finished.pop(0)
            waiting = list(islice(texts, _ROUND))
            for block, future in zip(reversed(blocks), reversed(scans), strict=True):
                if future.cancel():  # No other thread has got to it.
                    block.scan()
                else:
                    future.result()
            finished = [block.resolve() for block in blocks]
            del blocks, scans
    yield from finished
