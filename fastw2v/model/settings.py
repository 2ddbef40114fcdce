"""Declaring a model's settings, and checking them before any work.

A setting is a class attribute that is annotated with its rule: `epochs: Annotated[int, Whole(1)]`.
That one line makes it checked, saved and pickled and, in a dataclass, an argument.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from numbers import Integral, Real
from typing import Any


def whole(value: Any) -> Any:
    """Make an int of any whole number, such as the 100.0 of a hyperparameter search."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else value


@dataclass
class Rule:
    """What a setting may be. This one allows anything."""

    def check(self, name: str, value: Any) -> None:
        """Refuse a value that breaks the rule."""


class Switch(Rule):
    """0 or 1."""

    def check(self, name: str, value: Any) -> None:  # noqa: D102
        if value not in (0, 1):
            raise ValueError(f"{name} must be 0 or 1; got {value!r}")


@dataclass
class Number(Rule):
    """A finite number in a range or, if `optional`, None."""

    lowest: float
    highest: float = math.inf
    optional: bool = False
    _kind = Real, "a number"

    def check(self, name: str, value: Any) -> None:  # noqa: D102
        if value is None and self.optional:
            return
        if not isinstance(value, self._kind[0]):
            raise TypeError(f"{name} must be {self._kind[1]}; got {value!r}")
        low, high = self.lowest, self.highest
        if not (value <= high and low <= value < math.inf):  # type: ignore[operator]
            limits = f"at least {low}" if high == math.inf else f"{low} to {high:,}"
            raise ValueError(f"{name} must be {limits}; got {value}")


class Whole(Number):
    """An integer in a range."""

    _kind = Integral, "an integer"

    def of(self, name: str, value: Any) -> int:
        """Return a value as an int, having checked it."""
        self.check(name, whole(value))
        return int(value)


class Resolved[T, Request]:
    """A setting that keeps what was asked for, such as "auto", and reads as what is in effect."""

    def __init__(self, default: Request, resolve: Callable[[Any, Request], T]) -> None:
        self._default, self._resolve = default, resolve

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, model: object, owner: type | None = None) -> T:
        if model is None:  # This is how a dataclass asks for the default.
            return self._default  # type: ignore[return-value]
        return self._resolve(model, vars(model)[self._name])

    def __set__(self, model: object, request: Request) -> None:
        vars(model)[self._name] = whole(request)


def rules_of(model: object) -> dict[str, Rule]:
    """Return the rule of each setting that a model's classes in this library declare."""
    kind: type = type(model)
    return _rules(kind)


@cache
def _rules(kind: type) -> dict[str, Rule]:
    ours = (each for each in reversed(kind.__mro__) if each.__module__.startswith("fastw2v."))
    return {
        name: annotation.__metadata__[0]
        for each in ours
        for name, annotation in inspect.get_annotations(each).items()
        if hasattr(annotation, "__metadata__")
    }


def check_settings(model: Any, **changes: Any) -> None:
    """Check a model's settings, which its user may have assigned since the last call."""
    kind: type = type(model)
    values = list(map((vars(model) | changes).get, _rules(kind)))
    try:
        _check_once(kind, *values)
    except TypeError:  # Perhaps a value cannot be hashed. The checks will name it.
        _check_once.__wrapped__(kind, *values)


@lru_cache(maxsize=16, typed=True)  # Checking takes as long as inferring a short document.
def _check_once(kind: type, *values: Any) -> None:
    for (name, rule), value in zip(_rules(kind).items(), values, strict=True):
        rule.check(name, value)
