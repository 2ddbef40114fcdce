"""Write word2vec's text and binary rows, and the Embedding Projector's TSV files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.formats._word2vec import print_rows
from fastw2v.formats.spelling import ends_in_number
from fastw2v.formats.word2vec_reader import MAX_THREADS
from fastw2v.system.threads import map_in_threads, resolve_workers

DIALECTS = ("gensim", "c")
_BLOCK_NUMBERS = 1 << 17


def format_rows(
    names: list[str], vectors: NDArray[Any], order: NDArray[Any], binary: bool, dialect: str
) -> Iterator[memoryview]:
    """Yield the bytes of the rows `order` of `vectors`, which have the keys `names`."""
    step = _BLOCK_NUMBERS // max(1, vectors.shape[1]) + 1

    def format_block(start: int) -> memoryview:
        keys, rows = names[start : start + step], vectors[order[start : start + step]]
        if not binary and " " in "".join(keys):  # Only a tab can tell where "Apollo 11" ends.
            keys = [key + "\t" if ends_in_number(key) else key for key in keys]
        if rows.dtype == np.float64 and not binary and dialect == "gensim":
            # Doubles need more digits than the kernel prints.
            lines = zip(keys, rows.tolist(), strict=True)
            text = "".join(f"{key} {' '.join(map(repr, row))}\n" for key, row in lines)
            return memoryview(text.encode())
        floats = np.ascontiguousarray(rows, "<f4" if binary else np.float32).view(np.float32)
        return print_rows("\n".join([*keys, ""]).encode(), floats, binary, dialect == "c").data

    threads = 1 if binary else min(resolve_workers(), MAX_THREADS)
    return map_in_threads(format_block, range(0, len(order), step), threads)


def format_tsv(vectors: NDArray[Any]) -> Iterator[bytes]:
    """Yield the bytes of a matrix as lines of tab-separated numbers."""
    order = np.arange(len(vectors))
    for block in format_rows([""] * len(vectors), vectors, order, False, "gensim"):
        yield bytes(block[1:]).replace(b"\n ", b"\n").replace(b" ", b"\t")
