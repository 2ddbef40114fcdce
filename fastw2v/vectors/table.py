"""A matrix whose rows have keys and attributes: lookup, and growth."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self
from weakref import WeakMethod

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastw2v.corpus._lexicon import rows_of
from fastw2v.corpus.keys import composed, plain_keys, python_value
from fastw2v.system.renamed import Removed
from fastw2v.vectors.aliases import Edits, apply_edits, edits_in
from fastw2v.vectors.census import Census
from fastw2v.vectors.search import Array, lengths, unit

type Key = Hashable

MAX_VECTOR_SIZE = 1_000_000
INTEGERS = (int, np.integer)
KEY_TYPES = (str, bytes, *INTEGERS)
NOT_YET_TRAINED = "call the model's train() first"


class VectorTable:
    """Vectors by key. `get_index` says when an integer is a row number instead."""

    vectors: Array
    """The matrix, one row a key. It may be written in place or replaced."""
    vectors_lockf: Array
    """Factors on training updates: one for all rows, or one a row. Zero freezes a row."""
    expandos: dict[str, Array]
    """Attributes of the keys, such as "count": an array for each, indexed by row."""

    _tokenized = False  # Whether the text was split by `tokenize=True`, as new text must be then.
    _untrained = ""  # Why the vectors are only a model's random start, if they are.
    _follower: WeakMethod[Callable[[Array], None]] | None = None  # Told when rows move.

    vocab = Removed("key_to_index, and get_vecattr(key, 'count') for a count")
    index2word = Removed("index_to_key")
    index2entity = Removed("index_to_key")
    syn0 = Removed("vectors")
    vectors_norm = Removed("get_normed_vectors()")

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
        table._adopt(plain_keys(keys if type(keys) is list else list(keys)), vectors)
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
        self._counted = Census()
        vars(self).pop("key_to_index", None)

    @cached_property
    def key_to_index(self) -> dict[Any, int]:
        """The row of each key, worked out when it is first needed."""
        return dict(zip(self._keys, range(self._filled()), strict=False))

    def _edits(self) -> Edits:
        """Return what a user has changed in `key_to_index`."""
        if "key_to_index" not in vars(self):
            return {}
        return edits_in(self.key_to_index, list(self._keys[: self._filled()]))

    def _edit(self, edits: Edits) -> None:
        if edits:
            apply_edits(self.key_to_index, edits, self._filled())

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

    def _census(self) -> Census:
        if self._counted.seen != len(self._keys) and self._counted.seen != (
            filled := self._filled()
        ):
            census = self._counted if self._counted.seen < filled else Census()
            self._counted = census.with_more(self._keys[census.seen : filled])
        return self._counted

    def _is_untrained(self) -> bool:
        """Tell whether the vectors are a model's random start, where its user has put no others."""
        if self._untrained and np.abs(self.vectors).max(initial=0) * self.vector_size > 1.001:
            self._untrained = ""
        return bool(self._untrained)

    def _check_trained(self) -> None:
        if self._untrained and self._is_untrained():
            raise RuntimeError(f"these vectors are untrained: {self._untrained}")

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Array]:
        return iter(self._keyed_vectors())

    def get_index(self, key: Key, default: int | None = None) -> int:
        """Return the row of `key`. For an unknown key return `default`, or raise KeyError.

        Where all keys are strings, an integer is a row number. But if they are ids, such as "17",
        it could as well mean one of those, and so it is unknown unless the two agree.
        """
        row = self.key_to_index.get(key)
        if row is None and type(key) not in (str, int):
            row = self.key_to_index.get(key := python_value(key))
        if row is not None:
            return row
        if isinstance(key, int) and 0 <= key < len(self._keys):
            census = self._census()
            if census.is_text and not (census.is_spelled_ids and self._is_ambiguous(key)):
                return int(key)
        if default is None:
            self._refuse_ambiguous([key])
            raise KeyError(f"Key '{key}' not present")
        return default

    def _is_ambiguous(self, key: Key) -> bool:
        """Tell whether `key` is an integer that names one vector as a row and another as an id."""
        if not (isinstance(key, INTEGERS) and self._census().is_spelled_ids):
            return False
        return self.key_to_index.get(str(key)) != (key if 0 <= key < len(self) else None)

    def _refuse_ambiguous(self, keys: Iterable[Key]) -> None:
        for key in filter(self._is_ambiguous, keys):
            raise KeyError(
                f'{key} is ambiguous, as the keys are strings of digits: write wv["{key}"] for '
                f"the key, wv.vectors[{key}] for the row, or load the vectors with key_type=int"
            )

    def _present(self, keys: Iterable[Key]) -> list[Any]:
        """Leave out the unknown keys. An ambiguous integer is an error, and not merely unknown."""
        listed = list(keys)
        present = [key for key in listed if key in self]
        if len(present) < len(listed):
            self._refuse_ambiguous(map(python_value, listed))
        return present

    def _is_one_key(self, value: Any) -> bool:
        """Tell a key from a collection of keys. A tuple is a key where tuples are keys."""
        if type(value) is list:
            return False
        if isinstance(value, tuple | frozenset):
            return self._census().has_keys_like(value)
        return isinstance(value, KEY_TYPES) or not (
            isinstance(value, Iterable) or hasattr(value, "__getitem__")
        )

    def _as_keys(self, tokens: list[Any]) -> list[Any]:
        """Return the keys that the tokens of a text stand for; most often, the same list.

        A file has only strings, so its "49" is the key 49 where that is what the table has. A
        token is never a row number.
        """
        census = self._census()
        if census.is_spelled_ids and not {str}.issuperset(map(type, tokens)):
            self._refuse_ambiguous(tokens := list(map(python_value, tokens)))
            return [str(token) if type(token) is int else token for token in tokens]
        if census.is_text:
            return composed(tokens, self.key_to_index)
        if str not in map(type, tokens):
            return tokens
        known, spelled = self.key_to_index, census.key_spelled
        return [
            spelled(token, self._keys) if isinstance(token, str) and token not in known else token
            for token in tokens
        ]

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
        if isinstance(key_or_keys, KEY_TYPES) or self._is_one_key(key_or_keys):
            return self.get_vector(key_or_keys)  # type: ignore[arg-type]
        return self._vectors_of(key_or_keys)  # type: ignore[arg-type]

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        """Set the vector of a key, or of several, adding the keys that are new."""
        self.add_vectors(keys, weights, replace=True)

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Set the `vector` of one `key`, adding the key if it is new, and return its row."""
        self.add_vectors([key], vector, replace=True)
        return self.get_index(key)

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
        if isinstance(keys, tuple | frozenset):  # The table may have no such key yet.
            is_one = np.ndim(weights) == 1 and np.size(weights) > 0
        else:
            is_one = self._is_one_key(keys)
        keys = plain_keys([keys] if is_one else list(keys))  # type: ignore[arg-type]
        vectors = self._as_rows(weights, len(keys))
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(column.shape != (len(keys),) for column in columns.values()):
            raise ValueError(f"each of extras must have one value for each of the {len(keys)} keys")
        known = self.key_to_index
        chosen: dict[Hashable, int] = {}
        for position, key in enumerate(keys):
            if replace or not (key in known or key in chosen):
                chosen[key] = position
        old = {known[key]: position for key, position in chosen.items() if key in known}
        new = {key: position for key, position in chosen.items() if key not in known}
        self._untrained = ""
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
        keys = plain_keys(list(keys))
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
        aliases: Edits = {key: row for key, row in self._edits().items() if row is not None}
        self.index_to_key = self._keys
        self._edit(aliases)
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
        """Put the most frequent keys first. A model's output weights move with them."""
        if len(self):
            rows = np.argsort(-self.expandos["count"][: self._filled()], kind="stable")
            if self._follower and (follow := self._follower()):
                follow(rows)
            self._keep_rows(rows)

    def _keep_rows(self, rows: Array) -> None:
        self.vectors = self._keyed_vectors()[rows]
        self.expandos = {name: values[rows] for name, values in self.expandos.items()}
        if len(self.vectors_lockf) > 1:
            self.vectors_lockf = self.vectors_lockf[rows]
        edits = self._edits()
        self.index_to_key = [self._keys[row] for row in rows.tolist()]
        moved: dict[Any, int] = {old: new for new, old in enumerate(rows.tolist())} if edits else {}
        self._edit({key: moved.get(row) for key, row in edits.items()})

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Self:
        """Return a table of those `keys` that are known, with their attributes if `copy_vecattrs`.

        `allow_inference` has no meaning here.
        """
        known = list(dict.fromkeys(plain_keys(self._present(keys))))
        rows = [self.get_index(key) for key in known]
        table = self.from_arrays(known, self[known])
        table._tokenized, table._untrained = self._tokenized, self._untrained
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
