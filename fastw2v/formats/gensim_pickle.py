"""Read what gensim 4 saved, as plain data.

Nothing that the file names is imported or called. The few calls that make arrays and containers
are carried out by the functions here, and every other object becomes an inert `Record`.
"""

from __future__ import annotations

import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.files import StrPath, open_binary
from fastw2v.formats._unpickle import Unpickler
from fastw2v.formats.arrays import read_array

_GENSIM_FIELDS = frozenset(
    """
    __ignoreds __numpys __recursive_saveloads __scipys alpha batch_words callbacks cbow_mean comment
    compute_loss connector_words corpus_count corpus_total_words corpus_word_count cum_table
    dbow_words delimiter dm_concat dm_tag_count dv effective_min_count epochs expandos hashfxn hs
    index_to_key key_to_index layer1_size load mapfile_path max_final_vocab max_vocab_size min_alpha
    min_alpha_yet_reached min_count min_reduce negative next_index norms ns_exponent null_word
    phrasegrams progress_per random raw_vocab running_training_loss sample scoring seed sg
    shrink_windows sorted_vocab syn1 syn1neg threshold total_train_time train_count vector_size
    vectors vectors_lockf vocab window workers wv
    """.split()  # noqa: SIM905
)
# A user's subclass has a name of its own, so a model is known by its attributes.
_TELLTALES = {
    "KeyedVectors": {"index_to_key"},
    "Doc2Vec": {"dv", "dm_concat"},
    "Word2Vec": {"wv", "sg"},
    "FrozenPhrases": {"phrasegrams", "connector_words"},
    "Phrases": {"vocab", "connector_words"},
}


@dataclass(eq=False)
class Record:
    """An object, class or function in a gensim file: its name, and its attributes."""

    kind: str
    fields: dict[str, Any] = field(default_factory=dict, repr=False)
    module: str = ""

    def user_fields(self) -> dict[str, Any]:
        """Return the attributes that gensim did not set."""
        return {name: value for name, value in self.fields.items() if name not in _GENSIM_FIELDS}


def is_pickle(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes is a pickle of protocol 2 to 5."""
    return re.match(rb"\x80[\x02-\x05]", start) is not None


def read(data: bytes, path: StrPath, mmap: str | None = None) -> Record:
    """Return the model in a pickle, with the arrays that gensim stored beside `path`.

    The `kind` of the model, and of its `wv` and `dv`, is the name of gensim's class.
    """
    name = os.fspath(path)
    model: Record = _Reader(data).load()
    _complete(model, name, name.endswith((".gz", ".bz2")), mmap)
    return model


def _complete(model: Any, prefix: str, compressed: bool, mmap: str | None) -> None:
    if not isinstance(model, Record):
        raise ValueError(f"it is a pickle of a {type(model).__name__}, not of a gensim model")
    fields = model.fields
    if "bucket" in fields:
        raise ValueError("it holds a FastText model; export it with wv.save_word2vec_format")
    if {"index2word", "vocabulary", "docvecs", "common_terms"} & fields.keys() and not (
        {"index_to_key", "lifecycle_events"} & fields.keys()
    ):
        raise ValueError("it is from gensim 3 or older; load and save it with gensim 4 first")
    kind = next((kind for kind, names in _TELLTALES.items() if names <= fields.keys()), None)
    if kind is None:
        raise ValueError(f"it holds a {model.kind}, which is no model of gensim 4 that fastw2v has")
    model.kind = kind
    for name in dict.fromkeys(fields.get("__numpys", ())):
        if not name.isidentifier():
            raise ValueError(f"it names a side file {name!r}")
        fields[name] = _read_side_file(f"{prefix}.{name}", compressed, mmap)
    if kind != "KeyedVectors":
        for name in fields.keys() & {"wv", "dv"}:
            _complete(fields[name], f"{prefix}.{name}", compressed, mmap)


def _read_side_file(stem: str, compressed: bool, mmap: str | None) -> NDArray[Any]:
    with open_binary(stem + (".npz" if compressed else ".npy")) as file:
        if not compressed:
            return _read_npy(file, mmap)
        with zipfile.ZipFile(file) as archive, archive.open("val.npy") as member:
            return _read_npy(member, mmap)


def _read_npy(file: IO[bytes], mmap: str | None) -> NDArray[Any]:
    """Read as `numpy.load` does, but without allocating whatever the header claims."""
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("a side file is not in version 1.0 of the .npy format")
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biuf":
        raise ValueError(f"a side file holds {dtype} instead of numbers")
    array = read_array(file, dtype, shape[::-1] if fortran else shape, mmap)
    return array.T if fortran else array


@dataclass(eq=False)
class _Dtype:
    """Keeps the file's description of a type away from NumPy, which would trust its flags."""

    code: str

    def resolve(self) -> np.dtype[Any] | None:
        plain = re.fullmatch(r"[<>|=]?(b1|[iu][1248]|f[248]|O[48]|U[1-9]\d{0,6})", self.code)
        return np.dtype(re.sub(r"O\d", "O", self.code)) if plain else None


class _PendingArray:
    """An array whose state is still to come."""


def _array(data: Any, description: _Dtype, shape: tuple[int, ...], order: Any) -> Any:
    dtype = description.resolve()
    if dtype is None:
        return Record("ndarray")
    if dtype.kind == "O":
        return np.fromiter(data, object, len(data)).reshape(shape)
    return np.frombuffer(data, dtype).reshape(shape, order=order).copy()


def _scalar(description: _Dtype, data: bytes) -> Any:
    array = _array(data, description, (), "C")
    return array if isinstance(array, Record) else array.item()


_CALLS: dict[tuple[str, str], Callable[..., Any]] = {
    ("numpy", "dtype"): lambda code, *_: _Dtype(str.__str__(code)),
    ("numpy", "_reconstruct"): lambda *_: _PendingArray(),
    ("numpy", "_frombuffer"): _array,
    ("numpy", "scalar"): _scalar,
    ("builtins", "set"): lambda items=(): set(items),
    ("builtins", "frozenset"): lambda items=(): frozenset(items),
    ("builtins", "bytes"): lambda: b"",
    ("_codecs", "encode"): lambda text, _: str.encode(text, "latin-1"),
    ("collections", "defaultdict"): lambda *_: {},
    ("collections", "OrderedDict"): lambda: {},
    ("collections", "Counter"): lambda counts: dict.copy(counts),
}


class _Reader(Unpickler):
    def name(self, module: Any, name: Any) -> Record:
        if type(module) is not str or type(name) is not str or len(module) + len(name) > 1000:
            raise ValueError("it has a malformed name")
        return Record(name, module=module.replace("__builtin__", "builtins"))

    def call(self, function: Any, arguments: Any) -> Any:
        if type(function) is not Record or type(arguments) is not tuple:
            raise ValueError("it has a malformed call")
        allowed = _CALLS.get((function.module.partition(".")[0], function.kind))
        if allowed is None:
            return Record(function.kind, module=function.module)
        self._charge_for(arguments)
        return allowed(*arguments)

    def build(self, target: Any, state: Any) -> Any:
        if type(target) is _PendingArray:
            self._charge_for(state)
            _, shape, description, fortran, data = state
            return _array(data, description, shape, "F" if fortran is True else "C")
        if type(target) is _Dtype:
            return _Dtype(state[1][:1] + target.code[:10])  # The byte order.
        if type(target) is Record and type(state) is dict:
            target.fields = state
        return target

    def _charge_for(self, arguments: Any) -> None:
        """Charge for copying the arguments, which the file may use again and again."""
        for argument in arguments:
            self.charge(1)
            if type(argument) is np.ndarray:
                raise ValueError("it has an array where none belongs")
            if type(argument) in (bytes, str, list, tuple, set, frozenset, dict):
                self.charge(len(argument))
