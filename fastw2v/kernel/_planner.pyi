import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel.network import Network

CHUNK_TOKENS: int
RING_WIDTH: int
STRAND_COUNT: int

class Text:
    origin: int
    usual_length: float
    longest_sentence: int
    most_tags: int
    def __len__(self) -> int: ...
    def tag_shares(self, rows: int) -> NDArray[np.float64]: ...
    def __init__(
        self,
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        word_rows: NDArray[np.int32],
        tag_rows: NDArray[np.int32] | None = None,
        tag_offsets: NDArray[np.int64] | None = None,
        origin: int = 0,
    ) -> None: ...

class Planner:
    def __init__(self, text: Text, network: Network) -> None: ...
    def describe(
        self, start: int, end: int, stream: int, strands: int = ...
    ) -> list[tuple[int, int, list[int], list[int], list[int], list[int]]]: ...
