"""`save` and `load` for every model.

A class that derives from `Saveable` supplies three methods and a set of names:

- `_state()` returns a dict of plain data: None, bool, int, float, str, bytes, numeric arrays, and
  lists, tuples, sets and dicts of these. Long lists of keys are cheap. A value of the dict itself
  may also be another `Saveable`.
- `_restore(state)` fills in a blank instance, on which `__init__` has not run. The state comes from
  a file, so the class checks what compiled code will rely on; any error becomes a ValueError that
  names the file. Under `mmap="r"` the matrices are read-only.
- `_restore_gensim(fields)` does the same from the attributes of gensim's object of that name. A
  nested KeyedVectors is already ours. Any other object is a `Record`, and a function or a class is
  a `Record` with no fields.
- `_managed` names the instance's attributes that the class looks after itself, besides the keys
  of its state. Every other attribute is the user's, and is stored if it is plain data.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection
from importlib import import_module
from typing import IO, Any, ClassVar, TypeVar

from fastw2v.files import StrPath, open_binary
from fastw2v.formats import native
from fastw2v.formats.atomic import atomic_write

# The only classes that a file can ask for, and their modules.
_KINDS = {
    "KeyedVectors": "fastw2v.keyedvectors",
    "Word2Vec": "fastw2v.word2vec",
    "Doc2Vec": "fastw2v.doc2vec",
    "Phrases": "fastw2v.phrases",
    "FrozenPhrases": "fastw2v.phrases",
}

S = TypeVar("S", bound="Saveable")


class Saveable:
    """A model that can be saved to one file, and loaded without running code."""

    _managed: ClassVar[Collection[str]] = ()

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def _restore_gensim(self, fields: dict[str, Any]) -> None:
        raise NotImplementedError

    def save(
        self,
        fname_or_handle: StrPath | IO[bytes],
        separately: object = None,
        sep_limit: object = None,
        ignore: Collection[str] = (),
        pickle_protocol: object = None,
    ) -> None:
        """Save to one file, which is replaced atomically, or to an open binary file.

        Attributes that you added are saved if they are plain data, unless `ignore` names them; a
        warning names the others. `separately`, `sep_limit` and `pickle_protocol` have no meaning
        here, as there is one file and no pickle.
        """
        left_out: list[str] = []
        model = _flatten(self, ignore, left_out)
        if isinstance(fname_or_handle, str | os.PathLike):
            with atomic_write(fname_or_handle) as file:
                native.write(file, model)
        else:
            native.write(fname_or_handle, model)
        if left_out:
            message = f"saved without {', '.join(left_out)}: only plain data and arrays are stored"
            warnings.warn(message, stacklevel=2)

    @classmethod
    def load(cls: type[S], fname: StrPath, mmap: str | None = None) -> S:
        """Load what `save` wrote, here or in gensim 4. No code from the file is run.

        `mmap="r"` maps the matrices read-only instead of reading them; "c" and "r+" are as in
        `numpy.memmap`. As in gensim, a file that holds another kind of model gives that model.
        """
        with open_binary(fname) as file:
            model: S = _build(native.read(file, mmap), cls)
        return model


def _kind(cls: type) -> str | None:
    """Name the library's class that `cls` is, or derives from."""
    return next((c.__name__ for c in cls.__mro__ if _KINDS.get(c.__name__) == c.__module__), None)


def _flatten(model: Saveable, ignore: Collection[str], left_out: list[str]) -> native.Model:
    def plain(value: Any) -> Any:
        return _flatten(value, (), left_out) if isinstance(value, Saveable) else value

    state = {name: plain(value) for name, value in model._state().items()}
    attributes = {}
    for name, value in vars(model).items():
        if name not in state and name not in model._managed and name not in ignore:
            if native.can_store(value):
                attributes[name] = value
            else:
                left_out.append(f"{type(model).__name__}.{name} ({type(value).__name__})")
    return native.Model(str(_kind(type(model))), state, attributes)


def _blank(kind: str, wanted: type) -> Any:
    """Make an empty model of a kind, as an instance of the user's subclass if that is one."""
    if kind not in _KINDS:
        raise ValueError(f"it holds a {kind}, which fastw2v does not have")
    cls = wanted if _kind(wanted) == kind else getattr(import_module(_KINDS[kind]), kind)
    return object.__new__(cls)


def _build(saved: Any, wanted: type = Saveable) -> Any:
    if not isinstance(saved, native.Model):
        return saved
    model = _blank(saved.kind, wanted)
    model._restore({name: _build(value) for name, value in saved.state.items()})
    vars(model).update(saved.attributes)
    return model
