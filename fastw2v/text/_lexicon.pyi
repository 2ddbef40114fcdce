from typing import Any

import numpy as np
from numpy.typing import NDArray

class Lexicon:
    @property
    def words(self) -> list[Any]: ...
    @property
    def counts(self) -> NDArray[np.int64]: ...
