"""Pickles that outlive the package's layout: they hold public names and versioned state alone."""

import pkgutil
from collections.abc import Collection
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, ClassVar

FORMAT = 1
"""The version of every stored state, in a pickle or in a native file."""

_STATE = "fastw2v state"
# Release 0.1 pickled objects as they lay in memory. Each module that its pickles name, and the
# module that holds those names now.
_MOVED = {
    "mwe": "phrases.mwe",
    "patching": "gensim_compat",
    "text": "corpus",
    "text.blocks": "corpus.decoding",
    "text.corpus": "corpus.encoded",
    "text.documents": "corpus.documents",
    "text.pairs": "phrases.pair_counts",
    "text.phrased": "phrases.joining",
    "text.readers": "corpus.readers",
    "text.scoring": "phrases.scoring",
    "training": "model",
    "training.huffman": "kernel.huffman",
    "training.sampling": "kernel.sampling",
    "training.schedule": "model.run",
    "training.trainer": "parallel.trainer",
    "training.weights": "model.weights",
    "vectorizer": "features.vectorizer",
}


class MovedModules:
    """An import hook, asked last, through which `pickle` finds the modules of `_MOVED`."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """Offer a module that has moved."""
        package, _dot, inner = name.partition(".")
        loader: Any = self
        is_ours = package == "fastw2v" and inner in _MOVED
        return ModuleSpec(name, loader, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make an empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Forward the module's names to their new home."""
        home = pkgutil.resolve_name(f"fastw2v.{_MOVED[module.__name__.partition('.')[2]]}")
        vars(module)["__getattr__"] = lambda name: getattr(home, name)


def exported[T](definition: T) -> T:
    """Have pickles name a class or function as `fastw2v.NAME`, and not by its own module."""
    definition.__module__ = "fastw2v"
    return definition


def check_format(version: int) -> None:
    """Refuse a state that a later release stored."""
    if version > FORMAT:
        raise ValueError(
            f"it has format {version}, and this fastw2v reads up to format {FORMAT}; "
            "upgrade fastw2v"
        )


class Versioned:
    """An object that is stored as a state of plain data, beside its public attributes."""

    _managed: ClassVar[Collection[str]] = ()
    """The attributes that `_state` accounts for, besides those that it names."""

    def _state(self) -> dict[str, Any]:
        """Describe the object in numbers, text, arrays, containers and other public objects."""
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        """Fill in an instance on which `__init__` has not run, from a state that may be damaged."""
        raise NotImplementedError

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        """Fill in an instance from the bare attributes that release 0.1 pickled."""
        vars(self).update(attributes)

    def _attributes_beside(self, state: dict[str, Any]) -> dict[str, Any]:
        managed = {*state, *self._managed}
        return {name: value for name, value in vars(self).items() if name not in managed}

    def __getstate__(self) -> dict[str, Any]:
        state = self._state()
        return {**self._attributes_beside(state), _STATE: (FORMAT, state)}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        attributes = dict(pickled)
        if _STATE not in attributes:
            return self._restore_attributes(attributes)
        version, state = attributes.pop(_STATE)
        check_format(version)
        self._restore(dict(state))
        return vars(self).update(attributes)
