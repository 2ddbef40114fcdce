from typing import Any

import numpy as np
from numpy.typing import NDArray

def parse_text(block: bytes, out: NDArray[Any]) -> tuple[bytes, int, int, int]: ...
def parse_binary(block: bytes | memoryview, out: NDArray[np.uint8]) -> tuple[bytes, int, int]: ...
def print_rows(
    keys: bytes, vectors: NDArray[np.float32], binary: bool, c_dialect: bool
) -> NDArray[np.uint8]: ...
