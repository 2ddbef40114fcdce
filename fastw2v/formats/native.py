"""The native model file: a safetensors container with a tree of plain data in it.

The arrays of the tree are tensors. The rest is JSON in the tensor `state`, where an object with
the key "$" stands for a value that JSON lacks. docs/formats.md gives the layout.

The container is framed here because the safetensors package can neither write to a stream nor
hand NumPy a memory map.
"""

import base64
import json
import math
from collections import Counter, OrderedDict
from dataclasses import dataclass
from typing import IO, Any
lazy from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from fastw2v.formats.arrays import read_array, write_array
from fastw2v.system.pickling import FORMAT, check_format

_MAX_HEADER_BYTES = 100_000_000  # The limit of the safetensors specification.
_ALIGNMENT = 64
_DTYPES = {"BOOL": np.dtype(bool)} | {
    f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}")
    for kind, sizes in {"f": (2, 4, 8), "i": (1, 2, 4, 8), "u": (1, 2, 4, 8)}.items()
    for size in sizes
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_JSON_SCALARS = {type(None), bool, int, float, str}
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (dict, Counter, OrderedDict)}


@dataclass
class Model:
    """A model as plain data: the name of its class, its state, and the user's own attributes."""

    kind: str
    state: dict[str, Any]
    attributes: dict[str, Any]


def can_store(value: object) -> bool:
    """Tell whether `value` is plain data, which `write` can store."""
    try:
        _Encoder().encode(value, "")
    except TypeError, RecursionError:
        return False
    return True


def write(file: IO[bytes], model: Model) -> None:
    """Write a model, without copying its arrays."""
    encoder = _Encoder()
    text = json.dumps(encoder.encode(model, ""), ensure_ascii=False, separators=(",", ":"))
    state = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
    # The format allows no gaps, so wide items go first to keep every tensor aligned.
    tensors = sorted({"state": state, **encoder.tensors}.items(), key=lambda t: -t[1].itemsize)
    header: dict[str, Any] = {"__metadata__": {"format": "fastw2v", "version": str(FORMAT)}}
    offset = 0
    for name, array in tensors:
        header[name] = {
            "dtype": _DTYPE_NAMES[array.dtype],
            "shape": array.shape,
            "data_offsets": (offset, offset + array.nbytes),
        }
        offset += array.nbytes
    encoded = json.dumps(header, separators=(",", ":")).encode()
    encoded += b" " * (-(8 + len(encoded)) % _ALIGNMENT)
    file.write(len(encoded).to_bytes(8, "little") + encoded)
    for _, array in tensors:
        write_array(file, array)


def read(file: IO[bytes], start: bytes, mmap: str | None = None) -> Model:
    """Read a model whose first nine bytes, `start`, have been read. `mmap` maps its matrices."""
    length = int.from_bytes(start[:8], "little")
    if not 2 <= length <= _MAX_HEADER_BYTES:
        raise ValueError(f"its header claims {length} bytes")
    header = json.loads(start[8:] + read_array(file, np.dtype(np.uint8), (length - 1,)).tobytes())
    metadata = header.pop("__metadata__", {})
    if metadata.get("format") != "fastw2v":
        raise ValueError("it is a safetensors file, but fastw2v did not write it")
    check_format(int(metadata["version"]))
    tensors = {}
    offset = 0
    for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        dtype, shape = _DTYPES[entry["dtype"]], tuple(entry["shape"])
        end = offset + math.prod(map(int, shape)) * dtype.itemsize
        if entry["data_offsets"] != [offset, end]:
            raise ValueError(f"the shape and the offsets of {name!r} disagree")
        tensors[name] = read_array(file, dtype, shape, mmap)
        offset = end
    if file.read(1):
        raise ValueError("it goes on after its last array")
    model = json.loads(tensors["state"].tobytes(), object_hook=lambda node: _decode(node, tensors))
    if not isinstance(model, Model) or type(model.attributes) is not dict:
        raise ValueError("it holds no model")
    return model


class _Encoder:
    """Turns a tree into what `json` can write, and collects its arrays."""

    def __init__(self) -> None:
        self.tensors: dict[str, NDArray[Any]] = {}

    def encode(self, value: Any, path: str) -> Any:
        kind = type(value)
        if kind in _JSON_SCALARS:
            return value
        if kind is list:
            if _JSON_SCALARS.issuperset(map(type, value)):  # Millions of keys take this way.
                return value
            return [self.encode(item, f"{path}.{i}") for i, item in enumerate(value)]
        if kind is dict and "$" not in value and {str}.issuperset(map(type, value)):
            return {key: self.encode(item, f"{path}.{key}") for key, item in value.items()}
        if kind in _MAPPINGS.values():
            columns = [list(value), list(value.values())]
            return {"$": kind.__name__, "value": self.encode(columns, path)}
        if kind in _COLLECTIONS.values():
            return {"$": kind.__name__, "value": self.encode(list(value), path)}
        if kind is bytes:
            return {"$": "bytes", "value": base64.b64encode(value).decode()}
        if kind is Model:
            parts = [value.kind, value.state, value.attributes]
            return {"$": "model", "value": [self.encode(part, path) for part in parts]}
        if kind in (np.ndarray, np.memmap):
            return self._encode_array(value, path)
        if (
            isinstance(value, np.number | np.bool_ | np.str_)
            and type(value.item()) in _JSON_SCALARS
        ):
            return value.item()
        if kind is UUID:
            return {"$": "UUID", "value": str(value)}
        raise TypeError(f"cannot store {path[1:]}, a {kind.__name__}")

    def _encode_array(self, array: NDArray[Any], path: str) -> Any:
        if array.dtype.kind in "OT" and array.ndim == 1:
            return {"$": "objects", "value": self.encode(array.tolist(), path)}
        if array.dtype.kind == "U" and array.ndim == 1:
            width = max(array.itemsize // 4, 1)
            points = np.ascontiguousarray(array, f"<U{width}").view("<u4").reshape(-1, width)
            return {"$": "strings", "value": self._encode_array(points, path)}
        dtype = array.dtype.newbyteorder("<")
        if dtype not in _DTYPE_NAMES:
            raise TypeError(f"cannot store {path[1:]}, an array of {array.dtype}")
        name = path[1:].encode("utf-8", "replace").decode()
        while name in self.tensors or name in ("state", "__metadata__"):
            name += "_"
        self.tensors[name] = array.astype(dtype, copy=False)
        return {"$": "array", "value": name}


def _decode(node: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> Any:
    if "$" not in node:
        return node
    tag, value = node["$"], node["value"]
    if tag == "array":
        return tensors[value]
    if tag == "model":
        return Model(*value)
    if tag == "bytes":
        return base64.b64decode(value)
    if tag == "UUID":
        return UUID(value)
    if tag == "objects":
        return np.fromiter(value, object, len(value))
    if tag == "strings":
        return value.view(f"<U{value.shape[1]}")[:, 0]
    if tag in _MAPPINGS:
        return _MAPPINGS[tag](dict(zip(*value, strict=True)))
    return _COLLECTIONS[tag](value)
