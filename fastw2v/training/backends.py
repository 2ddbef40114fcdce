"""Choosing the code that does a tile's arithmetic."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from fastw2v.training import _simd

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
    from fastw2v.training import _blas  # Importing SciPy takes longer than many jobs.

    return Backend("blas", _blas.TABLE)


@contextmanager
def one_thread_a_worker(backend: Backend) -> Iterator[None]:
    """Stop BLAS from starting threads of its own under each worker."""
    if backend.name != "blas":
        yield
        return
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, user_api="blas"):
        yield
