"""Encoding blocks of text on several threads."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus._scanner import TextScan
from fastw2v.corpus.pieces import Piece
from fastw2v.system.threads import Crew

_MAX_SCANNERS = 6  # One thread reads and counts for them all, and cannot feed more.
_ROUND = 6  # Blocks that are scanned between additions to the lexicon.

type _Scanned = tuple[NDArray[np.int32], NDArray[np.int32]]


def scan(texts: Iterable[str], lexicon: Lexicon, workers: int) -> Iterator[Piece]:
    """Encode blocks of text, in order, into a growing lexicon."""
    for ids, ends in _scan(iter(texts), lexicon, min(workers, _MAX_SCANNERS)):
        lexicon.count(ids)
        yield ids, ends.astype(np.int64)


def _scan(texts: Iterator[str], lexicon: Lexicon, workers: int) -> Iterator[_Scanned]:
    # Threads would gain nothing on a small file, or while nearly every word is new.
    for text in texts if workers == 1 else islice(texts, 2):
        block = TextScan(text, lexicon)
        block.scan()
        yield block.resolve()
    waiting = list(islice(texts, 2))
    # While a round is scanned, this thread hands on the last, reads the next, and then helps.
    finished: list[_Scanned] = []
    with Crew(workers - 1) as crew:
        while waiting:
            blocks = [TextScan(text, lexicon) for text in waiting]
            with crew.sharing(TextScan.scan, blocks):
                while finished:
                    yield finished.pop(0)
                waiting = list(islice(texts, _ROUND))
            finished = [block.resolve() for block in blocks]
            del blocks
    yield from finished
