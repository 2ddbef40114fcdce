"""Cosine similarity against every row of a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def lengths(vectors: Array) -> Array:
    """Return the Euclidean length along the last axis."""
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def unit(vectors: Array, out: Array | None = None) -> Array:
    """Scale to length 1 along the last axis. A zero vector stays zero."""
    length = lengths(vectors)[..., None]
    return np.divide(vectors, np.where(length > 0, length, 1), out=out)
