from typing import Any

import numpy as np
from numpy.typing import NDArray

class Lexicon:
    @property
    def words(self) -> list[Any]: ...
    @property
    def counts(self) -> NDArray[np.int64]: ...
    def ids(self, tokens: list[Any], add: bool = False) -> NDArray[np.int32]: ...
