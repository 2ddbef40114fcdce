"""Telling a user's callbacks what training has come to."""

from collections.abc import Iterable
from typing import Any

from fastw2v.parallel.trainer import Processes

_EVENTS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")


def listed_callbacks(callbacks: Iterable[Any] | None) -> list[Any]:
    """List callbacks, having refused any that would never be called."""
    listed = [] if callbacks is None else list(callbacks)
    for callback in listed:
        if not any(hasattr(callback, event) for event in _EVENTS):
            raise TypeError(f"{callback!r} is no callback: it has none of {', '.join(_EVENTS)}")
    return listed


def announce(
    event: str, model: object, callbacks: list[Any], processes: Processes, stop: type[Exception]
) -> None:
    """Tell every callback, even after one raises `stop`. All MPI ranks then raise it together."""
    stops = False
    for callback in callbacks:
        try:
            if hasattr(callback, event):
                getattr(callback, event)(model)
        except stop:
            stops = True
    if any(processes.gathered(stops)):
        raise stop
