"""How the tokens around a focus are weighted, and what the summing kernel may be given."""

import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.vectors.search import suits_kernels

type Scheme = str | Sequence[float] | NDArray[Any]

SCHEMES = ("window", "fullsent", "pyramid")
UNBOUNDED = 1 << 40


class Weighting(NamedTuple):
    """Up to `reach`, a token at distance d weighs `weights[d]`, or else 1 - slope d."""

    reach: int
    slope: float = 0.0
    weights: NDArray[np.float64] | None = None


def weighting(scheme: Scheme, radius: int, slope: float) -> Weighting:
    """Describe a scheme, given by its name or as weights by distance."""
    if isinstance(scheme, str):
        return _named(scheme, radius, slope)
    weights = np.array(scheme, np.float64)
    if weights.ndim != 1 or not weights.size or not np.isfinite(weights).all():
        raise ValueError("weights must be finite numbers, for distances 0, 1, 2 and so on")
    return Weighting(len(weights) - 1, 0.0, weights)


@lru_cache(maxsize=16, typed=True)  # A call on one short sentence would notice this work.
def _named(scheme: str, radius: int, slope: float) -> Weighting:
    if scheme == "pyramid":
        if not 0 < slope < math.inf:
            raise ValueError(f"slope must be positive; got {slope}")
        return Weighting(int(min(1 / slope, UNBOUNDED)), slope)
    if scheme == "window":
        if operator.index(radius) < 0:
            raise ValueError(f"radius must not be negative; got {radius}")
        return Weighting(min(radius, UNBOUNDED))
    if scheme == "fullsent":
        return Weighting(UNBOUNDED)
    raise ValueError(f"scheme must be one of {SCHEMES} or a list of weights; got {scheme!r}")


def readable(
    vectors: NDArray[Any], rows: NDArray[np.int32]
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Return vectors that the kernel can read, copying at most the rows in use, and those rows."""
    if suits_kernels(vectors):
        return vectors, rows
    known = rows >= 0
    used, renumbered = np.unique(rows[known], return_inverse=True)
    rows = rows.copy()
    rows[known] = renumbered
    return np.ascontiguousarray(vectors[used], np.float32), rows
