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

import logging
import os
import warnings
from collections.abc import Collection
from datetime import datetime
from importlib import import_module
from typing import IO, Any, ClassVar, TypeVar

from fastw2v.files import StrPath, is_plain, open_binary
from fastw2v.formats import gensim_pickle, native
from fastw2v.formats.atomic import atomic_write
from fastw2v.formats.errors import WrongModelError, blaming
from fastw2v.formats.gensim_pickle import Record

logger = logging.getLogger(__name__)

# The only classes that a file can ask for, and their modules.
_KINDS = {
    "KeyedVectors": "fastw2v.keyedvectors",
    "Word2Vec": "fastw2v.word2vec",
    "Doc2Vec": "fastw2v.doc2vec",
    "Phrases": "fastw2v.phrases",
    "FrozenPhrases": "fastw2v.phrases",
}

# What each class's `load` may return. gensim's users count on KeyedVectors.load giving a model.
_STAND_INS = {
    "KeyedVectors": ("KeyedVectors", "Word2Vec", "Doc2Vec"),
    "Word2Vec": ("Word2Vec", "Doc2Vec"),
    "Doc2Vec": ("Doc2Vec",),
    "Phrases": ("Phrases", "FrozenPhrases"),
    "FrozenPhrases": ("Phrases", "FrozenPhrases"),
}

S = TypeVar("S", bound="Saveable")


class _OnClassOnly(classmethod):  # type: ignore[type-arg]
    """A class method that refuses an instance, which its caller would expect it to change."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is not None:
            name = type(instance).__name__
            raise AttributeError(f"load does not change a model: write model = {name}.load(path)")
        return super().__get__(instance, owner)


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
        `numpy.memmap`. As in gensim, `KeyedVectors.load` of a whole model returns that model.
        """
        if mmap and not is_plain(fname):
            raise OSError(f"cannot map {fname}: mmap needs a local file that is not compressed")
        with open_binary(fname) as file, blaming(fname):
            model: S = read_model(file, file.read(9), fname, mmap, cls)
        return model

    vars()["load"] = _OnClassOnly(load.__func__)  # type: ignore[attr-defined]

    def add_lifecycle_event(
        self, event_name: str, log_level: int | None = logging.INFO, **event: object
    ) -> None:
        """Log an event, and add it to the list `lifecycle_events`, saved with the model."""
        event = {**event, "datetime": datetime.now().isoformat(), "event": event_name}
        if log_level:
            logger.log(log_level, "%s: %s", type(self).__name__, event)
        events = vars(self).setdefault("lifecycle_events", [])
        if events is not None:
            events.append(event)


def is_model_file(start: bytes) -> bool:
    """Tell from a file's first nine bytes whether it is for `read_model`."""
    return native.is_native(start) or gensim_pickle.is_pickle(start)


def read_model(
    file: IO[bytes], start: bytes, path: StrPath, mmap: str | None, wanted: type = Saveable
) -> Any:
    """Read a native or gensim model from an open file whose first nine bytes were `start`."""
    if mmap not in (None, "r", "c", "r+"):
        raise ValueError(f"mmap must be None, 'r', 'c' or 'r+'; got {mmap!r}")
    if native.is_native(start):
        return _build(native.read(file, start, mmap), wanted)
    if gensim_pickle.is_pickle(start):
        return _build_gensim(gensim_pickle.read(start + file.read(), path, mmap), wanted)
    raise ValueError(
        "it is not a saved model; KeyedVectors.load_word2vec_format reads files of vectors"
    )


def _library_class(cls: type) -> type:
    """Return the library's class that `cls` is, or derives from."""
    return next((c for c in cls.__mro__ if _KINDS.get(c.__name__) == c.__module__), Saveable)


def _kind(cls: type) -> str:
    return _library_class(cls).__name__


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
    return native.Model(_kind(type(model)), state, attributes)


def _blank(kind: str, wanted: type) -> Any:
    """Make an empty model of a kind, as an instance of the user's subclass if that is one."""
    if kind not in _KINDS:
        raise ValueError(f"it holds a {kind}, which fastw2v does not have")
    if kind not in _STAND_INS.get(_kind(wanted), _KINDS):
        raise WrongModelError(f"it holds a {kind}; use {kind}.load")
    cls = wanted if _kind(wanted) == kind else getattr(import_module(_KINDS[kind]), kind)
    return object.__new__(cls)


def _build(saved: Any, wanted: type = Saveable) -> Any:
    if not isinstance(saved, native.Model):
        return saved
    model = _blank(saved.kind, wanted)
    model._restore({name: _build(value) for name, value in saved.state.items()})
    return _with_attributes(model, saved.attributes)


def _build_gensim(saved: Record, wanted: type = Saveable) -> Any:
    model = _blank(saved.kind, wanted)
    nested = () if saved.kind == "KeyedVectors" else saved.fields.keys() & {"wv", "dv"}
    attributes = saved.user_fields()
    if objects := [name for name, value in attributes.items() if isinstance(value, Record)]:
        message = f"loaded without {', '.join(objects)}: only plain data and arrays are read"
        warnings.warn(message, stacklevel=4)
    # The class is given only gensim's own fields; the user's are added after its checks.
    fields = {name: value for name, value in saved.fields.items() if name not in attributes}
    model._restore_gensim(fields | {name: _build_gensim(fields[name]) for name in nested})
    return _with_attributes(model, {n: v for n, v in attributes.items() if n not in objects})


def _with_attributes(model: Saveable, attributes: dict[str, Any]) -> Saveable:
    """Add the user's attributes. None may replace what `_restore` checked, or hide a method."""
    for name, value in attributes.items():
        if name not in model._managed and not hasattr(_library_class(type(model)), name):
            vars(model).setdefault(name, value)
    return model
