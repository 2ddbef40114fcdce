import numpy as np
from numpy.typing import NDArray

FIRST_STEM: int

class PairTable:
    def __len__(self) -> int: ...
    def count(self, keys: NDArray[np.uint64], shard: int = 0, shards: int = 1) -> None: ...
    def add(
        self, keys: NDArray[np.uint64], amounts: NDArray[np.int64], shard: int = 0, shards: int = 1
    ) -> None: ...
    def get(self, keys: NDArray[np.uint64]) -> NDArray[np.int64]: ...
    def items(self, floor: int = 1) -> tuple[NDArray[np.uint64], NDArray[np.int64]]: ...
    def prune(self, floor: int) -> None: ...

def pair_keys(
    tokens: NDArray[np.int32],
    ends: NDArray[np.int64],
    ids: NDArray[np.int32],
    is_connector: NDArray[np.bool_],
    stems: PairTable,
    add_stems: bool,
    left: int = -1,
) -> tuple[NDArray[np.uint64], int]: ...
