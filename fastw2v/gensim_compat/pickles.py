"""Read what gensim saved, as plain data.

Nothing that the file names is imported or called. The few calls that make arrays and containers
are carried out by the functions here, and every other object becomes an inert `Record`.
"""

import math
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from fastw2v.formats.arrays import read_array
from fastw2v.gensim_compat._unpickle import Unpickler
from fastw2v.system.places import Place

_MOST_EMPTY = 100


@dataclass(eq=False)
class Record:
    """An object, class or function in a gensim file: its name, and its attributes."""

    kind: str
    fields: dict[str, Any] = field(default_factory=dict, repr=False)
    module: str = ""


def is_plain(value: Any) -> bool:
    """Tell whether a value was read whole: no record stands in for any part of it."""
    waiting, seen = [value], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Record | _Dtype | _PendingArray):
            return False
        has_parts = isinstance(value, list | tuple | set | frozenset | dict) or (
            isinstance(value, np.ndarray) and value.dtype.kind == "O"
        )
        if has_parts and id(value) not in seen:  # A pickle may share a part, or loop.
            seen.add(id(value))
            parts = list(value.flat if isinstance(value, np.ndarray) else value)
            parts += value.values() if isinstance(value, dict) else ()
            waiting += () if {str, int, float}.issuperset(map(type, parts)) else parts
    return True


def read_side_file(model: Place, name: str, mmap: str | None) -> NDArray[Any]:
    """Read an array that gensim stored beside its pickle. `name` is such as "wv.vectors"."""
    if not all(map(str.isidentifier, name.split("."))):
        raise ValueError(f"it names a side file {name!r}")
    compressed = model.is_compressed
    with model.beside(f".{name}.{'npz' if compressed else 'npy'}").open() as file:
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
        plain = re.fullmatch(r"[<>|=]?(b1|[iu][1248]|f[248]|O[48]|U\d{1,7})", self.code)
        return np.dtype(re.sub(r"O\d", "O", self.code)) if plain else None


class _PendingArray:
    """An array whose state is still to come."""


def _array(
    data: Any, description: _Dtype, shape: tuple[int, ...], order: Any, axes: Any = None
) -> Any:
    dtype = description.resolve()
    if dtype is None:
        return Record("ndarray")
    if dtype.kind == "O":
        return np.fromiter(data, object, len(data)).reshape(shape)
    if not dtype.itemsize:  # Empty strings take no bytes, so the shape alone would size them.
        return np.zeros(shape, "U1") if math.prod(shape) <= _MOST_EMPTY else Record("ndarray")
    flat = np.frombuffer(data.encode() if type(data) is str else data, dtype)  # Python 2's str.
    if axes is not None:
        return flat.reshape(shape).transpose(axes).copy()
    return flat.reshape(shape, order=order).copy()


def _string_dtype(*_: object) -> _Dtype:
    return _Dtype("O8")  # An array of NumPy's StringDType is pickled as a list, like objects.


def _scalar(description: _Dtype, data: bytes) -> Any:
    array = _array(data, description, (), "C")
    return array if isinstance(array, Record) else array.item()


_CALLS: dict[tuple[str, str], Callable[..., Any]] = {
    ("numpy", "dtype"): lambda code, *_: _Dtype(str.__str__(code)),
    ("numpy", "_convert_to_stringdtype_kwargs"): _string_dtype,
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


class InertUnpickler(Unpickler):
    """Reads a pickle as plain data, arrays and records."""

    def name(self, module: Any, name: Any) -> Record:
        """Stand in for a class or a function."""
        if type(module) is not str or type(name) is not str or len(module) + len(name) > 1000:
            raise ValueError("it has a malformed name")
        return Record(name, module=module.replace("__builtin__", "builtins"))

    def call(self, function: Any, arguments: Any) -> Any:
        """Make an array or a container, or else a record of the call."""
        if type(function) is not Record or type(arguments) is not tuple:
            raise ValueError("it has a malformed call")
        allowed = _CALLS.get((function.module.partition(".")[0], function.kind))
        if allowed is None:
            return Record(function.kind, module=function.module)
        self._charge_for(arguments)
        return allowed(*arguments)

    def build(self, target: Any, state: Any) -> Any:
        """Give an array, a type or a record its state."""
        if type(target) is _PendingArray:
            self._charge_for(state)
            _, shape, description, fortran, data = state
            return _array(data, description, shape, "F" if fortran is True else "C")
        if type(target) is _Dtype:
            return _Dtype(state[1][:1] + target.code[:10])  # The byte order.
        if type(target) is Record and type(state) is dict:
            if (target.module, target.kind) == ("uuid", "UUID"):
                return UUID(int=state["int"])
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
