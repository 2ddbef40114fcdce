"""A model's settings, checked before any work."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from fastw2v.training.network import Combine

MAX_WIDTH = 1_000_000
MAX_WINDOW = 1_000_000_000
MAX_NEGATIVE = 1000
MAX_ROWS = 2**30

_SWITCHES = ("sg", "hs", "cbow_mean", "shrink_windows", "sorted_vocab", "dbow_words", "dm_concat")


def whole(value: Any) -> Any:
    """Make an int of any whole number, such as the 100.0 of a hyperparameter search."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else value


def check_integer(name: str, value: Any, lowest: int, highest: float = math.inf) -> None:
    """Refuse anything but a whole number in a range."""
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer; got {value!r}")
    check_number(name, value, lowest, highest)


def check_number(name: str, value: Any, lowest: float, highest: float = math.inf) -> None:
    """Refuse anything but a finite number in a range."""
    is_number = isinstance(value, Real)
    if not is_number:
        raise TypeError(f"{name} must be a number; got {value!r}")
    if not (value <= highest and lowest <= value < math.inf):
        limits = f"at least {lowest}" if highest == math.inf else f"{lowest} to {highest:,}"
        raise ValueError(f"{name} must be {limits}; got {value}")


@dataclass(frozen=True)
class Settings:
    """The attributes of a model that shape training, as they are at one moment."""

    vector_size: int
    window: int
    shrink_windows: bool
    sg: bool  # for documents: PV-DBOW rather than PV-DM
    cbow_mean: bool
    hs: bool
    negative: int
    ns_exponent: float
    sample: float
    alpha: float
    min_alpha: float
    epochs: int
    seed: int
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: bool
    tagged: bool = False
    dbow_words: bool = False
    dm_concat: bool = False
    dm_tag_count: int = 1

    @classmethod
    def of(cls, model: object, tagged: bool) -> Settings:
        """Read a model's attributes, which its user may have changed since the last call."""
        values = {name: getattr(model, name) for name in NAMES if hasattr(model, name)}
        try:
            return _checked_before(**values, tagged=tagged)
        except TypeError:  # Perhaps a value cannot be hashed. The checks will name it.
            return cls(**values, tagged=tagged)

    def __post_init__(self) -> None:
        for name in _SWITCHES:
            if getattr(self, name) not in (0, 1):
                raise ValueError(f"{name} must be 0 or 1; got {getattr(self, name)!r}")
        check_integer("vector_size", self.vector_size, 1, MAX_WIDTH)
        check_integer("window", self.window, 1 if self._needs_window else 0, MAX_WINDOW)
        check_integer("negative", self.negative, 0, MAX_NEGATIVE)
        check_integer("epochs", self.epochs, 1)
        check_integer("seed", self.seed, -(2**63))
        check_integer("dm_tag_count", self.dm_tag_count, 1)
        check_number("ns_exponent", self.ns_exponent, -100, 100)
        for name in ("sample", "alpha", "min_alpha", "min_count"):
            check_number(name, getattr(self, name), 0)
        for name in ("max_vocab_size", "max_final_vocab"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), 1)
        if not (self.hs or self.negative):
            raise ValueError("nothing would be trained: set negative above 0, or hs=1")
        if self.width > MAX_WIDTH:
            raise ValueError(f"dm_concat makes rows of {self.width:,}; the limit is {MAX_WIDTH:,}")

    @property
    def _needs_window(self) -> bool:
        return not self.tagged or bool(self.sg and self.dbow_words)

    @property
    def combine(self) -> Combine:
        """How the inputs of an example meet its outputs."""
        if self.sg:
            return Combine.EACH
        if self.dm_concat:
            return Combine.CONCATENATE
        return Combine.MEAN if self.cbow_mean else Combine.SUM

    @property
    def reads_words(self) -> bool:
        """Whether the window's words are inputs."""
        return self._needs_window or not self.sg

    @property
    def width(self) -> int:
        """The length of an output row."""
        concatenated = self.combine == Combine.CONCATENATE
        return int(self.vector_size) * int(
            self.dm_tag_count + 2 * self.window if concatenated else 1
        )

    @property
    def most_words(self) -> int:
        """The cap on the vocabulary's size."""
        return int(min(self.max_vocab_size or MAX_ROWS, self.max_final_vocab or MAX_ROWS, MAX_ROWS))


NAMES = tuple(field.name for field in fields(Settings) if field.name != "tagged")

# Checking takes as long as inferring a short document.
_checked_before = lru_cache(maxsize=16, typed=True)(Settings)
