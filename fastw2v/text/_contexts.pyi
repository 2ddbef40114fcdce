from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.text._trie import Trie

def checked_focus(focus: object, size: int, number: int) -> int: ...
def context(
    sentence: object, focus: object, trie: Trie | None, reach: int, number: int
) -> list[Any]: ...
def around_foci(
    sentences: list[Any],
    foci: list[Any] | None,
    index: Mapping[Any, int],
    trie: Trie | None,
    reach: int,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def around_tokens(
    sentences: list[Any], index: Mapping[Any, int], trie: Trie | None
) -> tuple[NDArray[np.int32], NDArray[np.int64], list[int]]: ...
