from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.phrases._trie import Trie

def checked_focus(focus: object, size: int, number: int) -> int: ...
def context(
    sentence: object, focus: object, trie: Trie | None, reach: int, number: int
) -> list[Any]: ...
def around_foci(
    sentences: list[Any], foci: list[Any] | None, trie: Trie | None, reach: int
) -> tuple[list[Any], NDArray[np.int64]]: ...
def around_tokens(
    sentences: list[Any], trie: Trie | None
) -> tuple[list[Any], NDArray[np.int64], list[int]]: ...
