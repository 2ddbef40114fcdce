"""Stopping BLAS from starting threads of its own under each of ours.

Some libraries keep one count of threads for the process, and others one for each thread. Whoever
lowers a count restores it, because threadpoolctl may ignore any other thread that tries. A limit
that finds the count at 1 already changes nothing, so limits that overlap cannot leave it there.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

lazy from threadpoolctl import ThreadpoolController

per_thread_limits = ContextVar[tuple[Any, ...]]("per_thread_limits", default=())
"""The libraries that a thread which is started now must limit for itself."""

_lowered: dict[object, list[tuple[Any, int]]] = {}  # The counts that each limit found.


def limit(libraries: Iterable[Any]) -> None:
    """Hold libraries to one thread, as seen from the calling thread."""
    for library in libraries:
        library.set_num_threads(1)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Limit BLAS during a `with` block, in this thread and in those of any `Crew` inside it."""
    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    found = [(each, count) for each in libraries if (count := each.num_threads) not in (1, None)]
    _lowered[owner := object()] = found
    try:
        limit(library for library, _ in found)
        with per_thread_limits.set(tuple(filter(_is_per_thread, libraries))):
            yield
    finally:
        _restore([owner])


def _restore(owners: Iterable[object]) -> None:
    for owner in owners:
        for library, count in _lowered.pop(owner, ()):
            library.set_num_threads(count)


def _is_per_thread(library: Any) -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


if hasattr(os, "register_at_fork"):  # A child lacks the threads that would restore their limits.
    os.register_at_fork(after_in_child=lambda: _restore(list(_lowered)))
