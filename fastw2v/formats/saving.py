"""`save` and `load` for every model.

A native file holds a model's `_state()`, and those of the user's own attributes that are plain
data. Any error in `_restore` becomes a ValueError that names the file.
"""

import logging
import pkgutil
import warnings
from collections.abc import Collection
from datetime import datetime
from typing import IO, Any, Self

from fastw2v.corpus.unexpected import SHOWN_BYTES, is_native, is_pickle, what_it_holds
from fastw2v.formats import native
from fastw2v.formats.errors import WrongModelError, reading
from fastw2v.system.pickling import Versioned
from fastw2v.system.places import PathOrFile, Place
lazy from fastw2v.gensim_compat.loading import load_gensim

logger = logging.getLogger(__name__)

# The only classes that a file can ask for, and the others whose `load` may return each.
# gensim's users count on KeyedVectors.load giving a whole model.
KINDS = {
    "KeyedVectors": (),
    "Word2Vec": ("KeyedVectors",),
    "Doc2Vec": ("KeyedVectors", "Word2Vec"),
    "Phrases": ("FrozenPhrases",),
    "FrozenPhrases": ("Phrases",),
}


class _OnClassOnly(classmethod):  # type: ignore[type-arg]
    """A class method that refuses an instance, which its caller would expect it to change."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is not None:
            name = type(instance).__name__
            raise AttributeError(f"load does not change a model: write model = {name}.load(path)")
        return super().__get__(instance, owner)


class Saveable(Versioned):
    """A model that can be saved to one file, and loaded without running code."""

    def save(
        self,
        fname_or_handle: PathOrFile,
        separately: object = None,
        sep_limit: object = None,
        ignore: Collection[str] = (),
        pickle_protocol: object = None,
    ) -> None:
        """Save to `fname_or_handle`: one file, which is replaced atomically, or an open one.

        Attributes that you added are saved if they are plain data, unless `ignore` names them; a
        warning names the others. `separately`, `sep_limit` and `pickle_protocol` have no meaning
        here, as there is one file and no pickle.
        """
        left_out: list[str] = []
        model = _flatten(self, ignore, left_out)
        with Place(fname_or_handle).write() as file:
            native.write(file, model)
        if left_out:
            message = f"saved without {', '.join(left_out)}: only plain data and arrays are stored"
            warnings.warn(message, stacklevel=2)

    @classmethod
    def load(cls, fname: PathOrFile, mmap: str | None = None) -> Self:
        """Return what `save` wrote to `fname`, here or in gensim 4. No code from the file is run.

        `mmap="r"` maps the matrices read-only instead of reading them; "c" and "r+" are as in
        `numpy.memmap`. As in gensim, `KeyedVectors.load` of a whole model returns that model.
        """
        place = Place(fname)
        if mmap and not place.is_plain:
            raise OSError(f"cannot map {place}: mmap needs a local file that is not compressed")
        with reading(place) as file:
            model: Self = read_model(file, file.read(9), place, mmap, cls)
        return model

    vars()["load"] = _OnClassOnly(load.__func__)  # type: ignore[attr-defined]

    def add_lifecycle_event(
        self, event_name: str, log_level: int | None = logging.INFO, **event: object
    ) -> None:
        """Log `event_name` and `event` at `log_level`, and add them to `lifecycle_events`."""
        event = {**event, "datetime": datetime.now().isoformat(), "event": event_name}
        if log_level:
            logger.log(log_level, "%s: %s", type(self).__name__, event)
        events = vars(self).setdefault("lifecycle_events", [])
        if events is not None:
            events.append(event)


def read_model(
    file: IO[bytes], start: bytes, place: Place, mmap: str | None, wanted: type | None
) -> Any:
    """Read a native or gensim model from an open file whose first nine bytes were `start`.

    `wanted` is the class whose `load` was called, or None if only word vectors are needed.
    """
    if mmap not in (None, "r", "c", "r+"):
        raise ValueError(f"mmap must be None, 'r', 'c' or 'r+'; got {mmap!r}")
    if is_native(start):
        return _build(native.read(file, start, mmap), wanted or Saveable)
    if is_pickle(start):
        return load_gensim(start + file.read(), place, mmap, wanted)
    found = what_it_holds(start + file.read(SHOWN_BYTES))
    raise ValueError(f"it is not a saved model: {found}; load_word2vec_format reads vectors")


def _class_of(kind: str) -> Any:
    return pkgutil.resolve_name(f"fastw2v:{kind}")


def _kind_of(cls: type) -> str | None:
    """Name the library's class that `cls` is, or derives from."""
    ours = (each for each in cls.__mro__ if each.__module__.partition(".")[0] == "fastw2v")
    return next((each.__name__ for each in ours if each.__name__ in KINDS), None)


def _flatten(model: Saveable, ignore: Collection[str], left_out: list[str]) -> native.Model:
    def plain(value: Any) -> Any:
        return _flatten(value, (), left_out) if isinstance(value, Saveable) else value

    state = {name: plain(value) for name, value in model._state().items()}
    attributes = {}
    for name, value in model._attributes_beside(state).items():
        if name not in ignore and native.can_store(value):
            attributes[name] = value
        elif name not in ignore:
            left_out.append(f"{type(model).__name__}.{name} ({type(value).__name__})")
    return native.Model(str(_kind_of(type(model))), state, attributes)


def blank_model(kind: str, wanted: type = Saveable) -> Any:
    """Make an empty model of a kind, as an instance of the user's subclass if that is one."""
    if kind not in KINDS:
        raise ValueError(f"it holds a {kind}, which fastw2v does not have")
    if _kind_of(wanted) not in (None, kind, *KINDS[kind]):
        raise WrongModelError(f"it holds a {kind}; use {kind}.load")
    return object.__new__(wanted if _kind_of(wanted) == kind else _class_of(kind))


def _build(saved: Any, wanted: type = Saveable) -> Any:
    if not isinstance(saved, native.Model):
        return saved
    model = blank_model(saved.kind, wanted)
    model._restore({name: _build(value) for name, value in saved.state.items()})
    return with_attributes(model, saved.attributes)


def with_attributes(model: Saveable, attributes: dict[str, Any]) -> Saveable:
    """Add the user's attributes. None may replace what `_restore` checked, or hide a method."""
    library_class = _class_of(str(_kind_of(type(model))))
    for name, value in attributes.items():
        if name not in model._managed and not _is_reserved(library_class, name):
            vars(model).setdefault(name, value)
    return model


def _is_reserved(cls: type, name: str) -> bool:
    """Tell a method, a property or a private constant from the mere default of an argument."""
    return hasattr(cls, name) and (name[0] == "_" or hasattr(getattr(cls, name), "__get__"))
