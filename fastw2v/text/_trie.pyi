from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.text._lexicon import Lexicon

class Trie:
    def __init__(
        self, expressions: list[tuple[Any, ...]], keys: list[str], leftmost: bool
    ) -> None: ...
    @property
    def keys(self) -> tuple[str, ...]: ...
    def merge(self, sentence: Iterable[Any]) -> list[Any]: ...
    def spans(self, sentence: Iterable[Any]) -> list[tuple[int, int, int]]: ...
    def symbols(self, words: list[Any]) -> NDArray[np.int32]: ...
    def merge_piece(
        self, tokens: NDArray[np.int32], ends: NDArray[np.int64], symbols: NDArray[np.int32]
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...

def renumber(
    tokens: NDArray[np.int32], words: list[Any], ids: NDArray[np.int32], lexicon: Lexicon
) -> None: ...
