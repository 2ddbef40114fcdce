"""Word classes by spherical k-means."""

import numpy as np
from numpy.typing import NDArray

from fastw2v.vectors.search import unit

_PASSES = 10
_SCORES_AT_A_TIME = 1 << 23


def classes_of(vectors: NDArray[np.float32], classes: int) -> NDArray[np.intp]:
    """Give each row a class, as `word2vec -classes` does.

    Rows are dealt to the classes in turn, and then moved ten times to the nearest centre by cosine.
    """
    classes = min(classes, len(vectors))
    labels = np.arange(len(vectors)) % classes
    step = max(_SCORES_AT_A_TIME // classes, 1)
    for _ in range(_PASSES):
        sums = np.stack([np.bincount(labels, column, classes) for column in vectors.T], axis=1)
        centres = unit(sums).astype(np.float32)
        for start in range(0, len(vectors), step):
            labels[start : start + step] = (vectors[start : start + step] @ centres.T).argmax(
                axis=1
            )
    return labels
