"""Convert the blocks of a file on several threads, in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from fastw2v.cores import usable_cores

_MAX_THREADS = 8  # One thread reads or writes for them all, and cannot keep up with more.

A = TypeVar("A")
B = TypeVar("B")


def map_ahead(convert: Callable[[A], B], blocks: Iterable[A]) -> Iterator[B]:
    """Yield `convert(block)` for each block. Unlike `Executor.map`, hold only a few at a time."""
    blocks = iter(blocks)
    first = list(islice(blocks, 3))
    threads = min(usable_cores(), _MAX_THREADS)
    if len(first) < 3 or threads == 1:
        yield from map(convert, chain(first, blocks))
        return

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        pending = deque(pool.submit(convert, block) for block in first)
        for block in blocks:
            pending.append(pool.submit(convert, block))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
