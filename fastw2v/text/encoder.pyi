from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Encoder:
    @property
    def words(self) -> list[Any]: ...
    @property
    def counts(self) -> NDArray[np.int64]: ...
    def take(
        self, iterator: Iterator[Iterable[Any]], min_tokens: int, max_sentences: int = ...
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
