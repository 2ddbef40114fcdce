"""Encoding blocks of text on several threads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from fastw2v.text._lexicon import Lexicon
from fastw2v.text._scanner import Block
from fastw2v.text.pieces import Piece

_MAX_SCANNERS = 6  # One thread reads and counts for them all, and cannot feed more.
_ROUND = 6  # Blocks. Three rounds are in memory at a time.


def scan(texts: Iterable[str], lexicon: Lexicon, workers: int) -> Iterator[Piece]:
    """Encode blocks of text, in order, into a growing lexicon."""
    blocks = (Block(text, lexicon) for text in texts)
    # Threads would gain nothing on a small file, or while nearly every word is new.
    for block in blocks if workers == 1 else islice(blocks, 2):
        block.scan()
        yield block.finish()
    if (following := next(blocks, None)) is not None:
        yield from _scan_in_rounds(chain([following], blocks), min(workers, _MAX_SCANNERS))


def _scan_in_rounds(blocks: Iterator[Block], workers: int) -> Iterator[Piece]:
    """While a round is scanned, hand on the last and read the next. Add words between rounds."""
    from concurrent.futures import ThreadPoolExecutor

    scanned: list[Block] = []
    waiting = list(islice(blocks, 2))
    with ThreadPoolExecutor(workers - 1) as pool:
        while waiting or scanned:
            scans = [pool.submit(block.scan) for block in waiting]
            yield from map(Block.finish, scanned)
            scanned, waiting = waiting, list(islice(blocks, _ROUND))
            for block, future in zip(reversed(scanned), reversed(scans), strict=True):
                if future.cancel():  # No other thread has got to it.
                    block.scan()
                else:
                    future.result()
            for block in scanned:
                block.resolve()
