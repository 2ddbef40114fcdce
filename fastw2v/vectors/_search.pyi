import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int64]

def cosines(vectors: _Floats, query: _Floats, out: _Floats) -> None: ...
def keep_best(scores: _Floats, first_row: int, best_scores: _Floats, best_rows: _Ints) -> None: ...
def sort_best(scores: _Floats, rows: _Ints) -> None: ...
def keep_best_answers(
    cosines: _Floats,
    words: _Ints,
    candidates: _Ints,
    questions: _Ints,
    multiply: bool,
    best_scores: _Floats,
    best_words: _Ints,
) -> None: ...
