"""A matrix whose rows have keys and attributes: lookup, and growth."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastw2v.corpus._lexicon import rows_of
from fastw2v.vectors.search import Array, lengths, unit

type Key = Hashable

MAX_VECTOR_SIZE = 1_000_000
INTEGERS = (int, np.integer)
KEY_TYPES = (str, *INTEGERS)


class VectorTable:
    """Vectors by key. An integer is a row number only in a table that has no integer keys."""

    vectors: Array
    """The matrix, one row a key. It may be written in place or replaced."""
    vectors_lockf: Array
    """Factors on training updates: one for all rows, or one a row. Zero freezes a row."""
    expandos: dict[str, Array]
    """Attributes of the keys, such as "count": an array for each, indexed by row."""

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: object = None,
    ) -> None:
        self._adopt([None] * count, np.zeros((count, vector_size), dtype))

    @classmethod
    def from_arrays(cls, keys: list[Any], vectors: Array, counts: Array | None = None) -> Self:
        """Return a table that adopts distinct `keys`, their `vectors` and `counts`, uncopied."""
        table = cls(np.shape(vectors)[-1])
        table._adopt(keys, vectors)
        if counts is not None:
            if np.shape(counts) != (len(keys),):
                raise ValueError(f"{len(keys)} keys cannot have counts of shape {np.shape(counts)}")
            table.expandos["count"] = np.asarray(counts, np.int64)
        return table

    def _adopt(self, keys: list[Any], vectors: Array) -> None:
        self.vector_size = int(np.shape(vectors)[-1])
        self.index_to_key = keys
        self.vectors = vectors
        self.vectors_lockf = np.ones(1, np.float32)
        self.expandos = {}
        self._spare: dict[str, Array] = {}
        self._keyed_vectors()

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    @property
    def index_to_key(self) -> list[Any]:
        """The key of each row."""
        return self._keys

    @index_to_key.setter
    def index_to_key(self, keys: list[Any]) -> None:
        self._keys = keys
        self._integer_keys = (0, False)  # How many keys were looked at, and what was found.
        vars(self).pop("key_to_index", None)

    @cached_property
    def key_to_index(self) -> dict[Any, int]:
        """The row of each key, worked out when it is first needed."""
        return dict(zip(self._keys, range(self._filled()), strict=False))

    def _filled(self) -> int:
        """Count the rows that have a key; the constructor's `count` leaves None in the rest."""
        if len(self._keys) and self._keys[-1] is None:
            return bisect_left(self._keys, True, key=lambda key: key is None)
        return len(self._keys)

    def _keyed_vectors(self) -> Array:
        """Return the rows that have keys, having checked what a user may have assigned."""
        if np.ndim(self.vectors) != 2 or len(self.vectors) != len(self._keys):
            raise ValueError(
                f"vectors must have one row for each of the {len(self._keys)} keys, "
                f"but its shape is {np.shape(self.vectors)}"
            )
        return np.asarray(self.vectors)[: self._filled()]

    def _has_integer_keys(self) -> bool:
        seen, found = self._integer_keys
        filled = self._filled()
        if not found and seen != filled:
            found = any(issubclass(t, INTEGERS) for t in set(map(type, self._keys[seen:filled])))
            self._integer_keys = (filled, found)
        return found

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Array]:
        return iter(self._keyed_vectors())

    def get_index(self, key: Key, default: int | None = None) -> int:
        """Return the row of `key`. For an unknown key return `default`, or raise KeyError."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if isinstance(key, INTEGERS) and 0 <= key < len(self) and not self._has_integer_keys():
            return int(key)
        if default is None:
            raise KeyError(f"Key '{key}' not present")
        return default

    def _locate(self, keys: list[Any]) -> tuple[Array, NDArray[np.int32]]:
        """Return a matrix, and the row in it of each key's vector; -1 for a key that has none.

        Every query and context sum gets its vectors here, so a subclass may make up new ones.
        """
        return self.vectors, rows_of(keys, self.key_to_index)

    def _vectors_of(self, keys: Iterable[Key]) -> Array:
        """Return a vector for each key or row number, or raise KeyError."""
        keys = list(keys)
        vectors, rows = self._locate(keys)
        found = np.asarray(vectors).take(rows, axis=0) if len(vectors) else vectors
        for at in (rows < 0).nonzero()[0].tolist():
            found[at] = self.vectors[self.get_index(keys[at])]
        return found

    def has_index_for(self, key: Key) -> bool:
        """Return whether `key` names a row."""
        return self.get_index(key, -1) >= 0

    def __contains__(self, key: Key) -> bool:
        return key in self.key_to_index or self.has_index_for(key)

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """Return the vector of `key`, read-only; scaled to length 1 if `norm`."""
        row = self.get_index(key, -1)
        vector: Array = self.vectors[row] if row >= 0 else self._vectors_of([key])[0]
        if norm:
            vector = unit(vector)
        vector.setflags(write=False)
        return vector

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> Array:
        """Return the vector of a key, or a matrix for several keys."""
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return self._vectors_of(key_or_keys)  # type: ignore[arg-type]

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        """Set the vector of a key, or of several, adding the keys that are new."""
        self.add_vectors(keys, weights, replace=True)

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Set the `vector` of one `key`, adding the key if it is new, and return its row."""
        self.add_vectors([key], vector, replace=True)
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Key | Iterable[Key],
        weights: ArrayLike,
        extras: Mapping[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Add `keys` with the vectors in `weights` and the attributes in `extras`, one a key.

        A key that is present, or repeated, keeps its first vector unless `replace` is true.
        """
        keys = [keys] if isinstance(keys, KEY_TYPES) else list(keys)  # type: ignore[arg-type]
        vectors = self._as_rows(weights, len(keys))
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(column.shape != (len(keys),) for column in columns.values()):
            raise ValueError(f"each of extras must have one value for each of the {len(keys)} keys")
        known = self.key_to_index
        chosen: dict[Hashable, int] = {}
        for position, key in enumerate(keys):
            if replace or not (key in known or key in chosen):
                chosen[key.item() if isinstance(key, np.generic) else key] = position
        old = {known[key]: position for key, position in chosen.items() if key in known}
        new = {key: position for key, position in chosen.items() if key not in known}
        if old:
            self.vectors[list(old)] = vectors[list(old.values())]
        if new:
            self.append_rows(new, vectors if len(new) == len(keys) else vectors[list(new.values())])
        for name, column in columns.items():
            self._set_attribute(
                name, [self.key_to_index[k] for k in chosen], column[list(chosen.values())]
            )

    def append_rows(self, keys: Iterable[Key], vectors: ArrayLike) -> None:
        """Add distinct new `keys` and their `vectors`. Their attributes are 0, and they train."""
        keys = list(keys)
        rows = self._as_rows(vectors, len(keys))
        start = len(self._keyed_vectors())
        end = start + len(keys)
        if end > len(self):
            if len(self.vectors_lockf) > 1:
                self.vectors_lockf = self._grown("vectors_lockf", self.vectors_lockf, end, 1)
            for name, values in self.expandos.items():
                self.expandos[name] = self._grown(f"expandos.{name}", values, end, 0)
            self.vectors = self._grown("vectors", self.vectors, end, 0)
        self.vectors[start:end] = rows
        self._keys[start:end] = keys
        if "key_to_index" in vars(self):
            self.key_to_index.update(zip(keys, range(start, end), strict=True))

    def _as_rows(self, vectors: ArrayLike, count: int) -> Array:
        rows = np.asarray(vectors, self.vectors.dtype)
        shape = (count, self.vectors.shape[-1])
        if rows.shape != shape and not (count <= 1 and rows.shape == (count * shape[1],)):
            raise ValueError(f"expected vectors of shape {shape}, got {rows.shape}")
        return rows.reshape(shape)

    def _grown(self, name: str, array: Array, length: int, fill: int) -> Array:
        """Lengthen an array into spare room, so that adding keys one by one takes linear time."""
        room: Any = array.base if self._spare.get(name) is array else None
        if room is None or len(room) < length:
            room = np.empty((max(length, len(array) * 9 // 8 + 8), *array.shape[1:]), array.dtype)
            room[: len(array)] = array
        room[len(array) : length] = fill
        self._spare[name] = room[:length]
        return self._spare[name]

    def resize_vectors(self, seed: int = 0) -> None:
        """Draw small vectors from `seed` for keys that were appended to `index_to_key` directly."""
        kept = self.vectors[: len(self)]
        shape = (len(self) - len(kept), self.vector_size)
        fresh = np.random.default_rng(seed).uniform(-1, 1, shape) / self.vector_size
        self.vectors = np.concatenate([kept, fresh], dtype=kept.dtype)
        if len(self.vectors_lockf) > 1:
            self.vectors_lockf = self._grown("vectors_lockf", self.vectors_lockf, len(self), 1)
        self.index_to_key = self._keys
        self.allocate_vecattrs()

    def allocate_vecattrs(
        self, attrs: Iterable[str] | None = None, types: Iterable[DTypeLike] | None = None
    ) -> None:
        """Make the attributes `attrs` (by default, all) exist for every row, with these `types`."""
        names = list(self.expandos if attrs is None else attrs)
        dtypes = [self.expandos[name].dtype for name in names] if types is None else types
        for name, dtype in zip(names, dtypes, strict=True):
            values = np.zeros(len(self), object if np.dtype(dtype).kind in "SU" else dtype)
            old = self.expandos.get(name, values)[: len(self)]
            values[: len(old)] = old
            self.expandos[name] = values

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """Return the attribute `attr` of `key`, such as its "count"."""
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """Set the attribute `attr` of `key` to `val`. Keys for which it was never set have 0."""
        value = np.array([val]) if np.isscalar(val) else np.fromiter([val], object)
        self._set_attribute(attr, [self.get_index(key)], value)

    def _set_attribute(self, name: str, rows: list[int], values: Array) -> None:
        column = self.expandos.get(name)
        dtype = values.dtype if values.dtype.kind in "biuf" else np.dtype(object)
        if column is not None:  # Widen, so that 0.5 is not cut to fit among integers.
            dtype = np.promote_types(column.dtype, dtype)
        if column is None or column.dtype != dtype or len(column) != len(self):
            self.allocate_vecattrs([name], [dtype])
        self.expandos[name][rows] = values

    def sort_by_descending_frequency(self) -> None:
        """Put the most frequent keys first. Do not reorder the vectors of a model in training."""
        if len(self):
            self._keep_rows(np.argsort(-self.expandos["count"][: self._filled()], kind="stable"))

    def _keep_rows(self, rows: Array) -> None:
        self.vectors = self._keyed_vectors()[rows]
        self.expandos = {name: values[rows] for name, values in self.expandos.items()}
        if len(self.vectors_lockf) > 1:
            self.vectors_lockf = self.vectors_lockf[rows]
        self.index_to_key = [self._keys[row] for row in rows.tolist()]

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Self:
        """Return a table of those `keys` that are known, with their attributes if `copy_vecattrs`.

        `allow_inference` has no meaning here.
        """
        known = [key for key in dict.fromkeys(keys) if key in self]
        rows = [self.get_index(key) for key in known]
        table = self.from_arrays(known, self[known])
        for name, values in self.expandos.items():
            table.expandos[name] = values[rows] if copy_vecattrs else np.zeros_like(values[rows])
        return table

    @property
    def norms(self) -> Array:
        """The length of each vector. It is never cached, so assigning to it has no meaning."""
        return lengths(self.vectors)

    @norms.setter
    def norms(self, _: object) -> None:
        pass

    def fill_norms(self, force: bool = False) -> None:
        """Do nothing, even with `force`: queries measure the vectors as they are."""

    def get_normed_vectors(self) -> Array:
        """Return a copy of the matrix with each row scaled to length 1; zero rows stay zero."""
        return unit(self.vectors)

    def unit_normalize_all(self) -> None:
        """Scale each vector to length 1, in place."""
        unit(self.vectors, out=self.vectors)
