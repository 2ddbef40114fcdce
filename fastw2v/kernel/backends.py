"""Choosing the code that does a tile's arithmetic."""

from functools import cache
from typing import NamedTuple

from fastw2v.kernel import _simd
lazy from fastw2v.kernel import _blas  # It imports SciPy, which takes longer than many jobs.

_BUILDS = _simd.builds()


class Backend(NamedTuple):
    """A name, and the table of functions that csrc/tile.h declares."""

    name: str
    table: object


def backend_names() -> list[str]:
    """List the backends that this CPU can run."""
    return [*(name for name, _, _ in _BUILDS), "blas"]


@cache
def choose_backend(request: str, size: int) -> Backend:
    """Pick by a fixed rule, never by timing, so that a run can be repeated.

    A fused build needs rows at least one vector wide, so narrow rows get a narrower build.
    """
    names = backend_names()
    choices = ["auto", *(["simd"] if _BUILDS else []), *names]
    if request not in choices:
        raise ValueError(f"backend must be one of {choices} on this machine; got {request!r}")
    for name, lanes, table in _BUILDS[names.index(request) if request in names else 0 :]:
        if lanes <= size:
            return Backend(name, table)
    return Backend("blas", _blas.TABLE)
