from typing import Any

import numpy as np
from numpy.typing import NDArray

def token_lists(
    words: list[Any], tokens: NDArray[np.int32], offsets: NDArray[np.int64]
) -> list[list[Any]]: ...

class Speller:
    def __init__(self, words: list[bytes]) -> None: ...
    def text(self, tokens: NDArray[np.int32], ends: NDArray[np.int64]) -> bytearray: ...
