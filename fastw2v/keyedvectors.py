"""Vectors by key, with similarity queries, evaluation, and other tools' files."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike

from fastw2v.corpus.unexpected import is_model_file
from fastw2v.formats.counts import read_counts
from fastw2v.formats.errors import reading
from fastw2v.formats.layout import check_first_keys
from fastw2v.formats.saving import Saveable, read_model
from fastw2v.formats.spelling import KeyType, spell_keys, typed_keys, visible
from fastw2v.formats.word2vec_reader import VectorReader
from fastw2v.formats.word2vec_writer import DIALECTS, format_rows, format_tsv
from fastw2v.system.places import PathOrFile, Place, StrPath, check_distinct
from fastw2v.vectors.census import Census
from fastw2v.vectors.evaluation import Lookup, Section, score_analogies, score_pairs
from fastw2v.vectors.queries import SearchableTable
from fastw2v.vectors.search import Array

logger = logging.getLogger(__name__)


class KeyedVectors(SearchableTable, Saveable):
    """A vector of `vector_size` numbers of `dtype` for each key, with gensim's methods.

    It starts with room for `count` keys. `mapfile_path` has no meaning here.

    >>> wv = KeyedVectors(2)
    >>> wv.add_vectors(["a", "b"], [[1, 0], [0, 2]])
    >>> wv["b"].tolist()
    [0.0, 2.0]
    """

    _managed = (
        *("_keys", "_counted", "_spare", "key_to_index", "vector_size"),
        *("_tokenized", "_untrained", "_follower"),
    )

    def _state(self) -> dict[str, Any]:
        self._keyed_vectors()
        return {
            "index_to_key": list(self.index_to_key),
            "vectors": np.asarray(self.vectors),
            "vectors_lockf": np.asarray(self.vectors_lockf),
            "expandos": self.expandos,
            "key_edits": self._edits(),
            "tokenized": self._tokenized,
            "untrained": self._untrained,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        keys, vectors, lockf = state["index_to_key"], state["vectors"], state["vectors_lockf"]
        hash(tuple(keys))  # A key that cannot be hashed would otherwise fail at the first lookup.
        if vectors.dtype.kind not in "biuf" or lockf.dtype.kind not in "biuf":
            raise ValueError("its vectors are not numbers")
        self._adopt(list(keys), vectors)
        self.vectors_lockf = lockf
        self.expandos = dict(state["expandos"])
        if any(values.ndim != 1 for values in self.expandos.values()):
            raise ValueError("its attributes are not one to a key")
        short = [name for name, values in self.expandos.items() if len(values) != len(keys)]
        self.allocate_vecattrs(short)
        self._edit(state.get("key_edits", {}))
        self._tokenized = bool(state.get("tokenized"))
        self._untrained = str(state.get("untrained", ""))

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        attributes.pop("_integer_keys", None)
        super()._restore_attributes({**attributes, "_counted": Census()})

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathOrFile,
        fvocab: StrPath | None = None,
        binary: bool | None = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
        *,
        key_type: KeyType | None = None,
    ) -> Self:
        """Return the vectors in `fname`: word2vec text or binary, GloVe, or fastText's .vec.

        `binary=None` goes by the contents. Keys are decoded by `encoding` and `unicode_errors`, and
        numbers become `datatype`. `limit` reads only the first vectors. Counts come from the
        vocabulary file `fvocab`; without one they fall with the row, down to 1. `no_header` is
        needed only if the first row could be taken for a header. A file holds keys as text, and
        `key_type`, such as `int`, makes each what it was.
        """
        with reading(Place(fname)) as file:
            reader = VectorReader(
                file, binary, encoding, unicode_errors, no_header, has_keys=key_type is not None
            )
            names, vectors = reader.read(limit or None, datatype)
            table = cls._ranked_by_row(names, vectors)
            table._convert_keys(key_type)
        if fvocab is not None:
            counts = read_counts(fvocab, encoding, unicode_errors)
            table.expandos["count"][:] = [counts.get(name, 0) for name in names]
        return table

    @classmethod
    def _ranked_by_row(cls, keys: list[str], vectors: Array) -> Self:
        table = cls(vectors.shape[1])
        table._adopt(keys, vectors)
        table.expandos["count"] = np.arange(len(keys), 0, -1, dtype=np.int64)
        return table

    def _convert_keys(self, key_type: KeyType | None) -> None:
        if key_type is not None:
            filled, edits = self._filled(), self._edits()
            self.index_to_key = typed_keys(self._keys[:filled], key_type) + self._keys[filled:]
            self._edit(dict(zip(typed_keys(list(edits), key_type), edits.values(), strict=True)))

    def intersect_word2vec_format(
        self,
        fname: PathOrFile,
        lockf: float = 0.0,
        binary: bool | None = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take the vectors of the keys that the file `fname` also has. No key is added.

        Those rows stay fixed in training with `lockf=0.0`, and train on with `lockf=1.0`.
        See `load_word2vec_format` for the other arguments.
        """
        wanted = {str(key): row for key, row in self.key_to_index.items()}
        found = []
        with reading(place := Place(fname)) as file:
            has_keys = float in self._census().types
            reader = VectorReader(file, binary, encoding, unicode_errors, has_keys=has_keys)
            if reader.size != self.vector_size:
                raise ValueError(f"its vectors have size {reader.size}, not {self.vector_size}")
            for keys, vectors in reader.blocks():
                rows = np.array([wanted.pop(key, -1) for key in keys], np.intp)
                found.append((rows[rows >= 0], vectors[rows >= 0]))
        if not any(len(rows) for rows, _ in found):
            logger.warning("%s has none of the %d keys, so no vector was taken", place, len(self))
            return
        locks = np.broadcast_to(self.vectors_lockf, len(self)).astype(np.float32)
        for rows, vectors in found:  # Only now, so that a faulty file changes nothing.
            self.vectors[rows], locks[rows] = vectors, lockf
        self.vectors_lockf, self._untrained = locks, ""

    def save_word2vec_format(
        self,
        fname: PathOrFile,
        fvocab: StrPath | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
        *,
        dialect: str = "gensim",
    ) -> None:
        """Write word2vec text or `binary` to `fname`, atomically, highest `sort_attr` first.

        `dialect="gensim"` prints numbers that read back exactly; "c" writes as Google's tool does,
        with six decimals. `fvocab` also gets each key with its `sort_attr`. `prefix` goes before
        each key. `total_vec` is the count for the header, if more rows will follow by `append`.
        Without `write_header` the format is GloVe's. A key that would not read back is refused,
        such as one with a line end or, in binary, a space.
        """
        if dialect not in DIALECTS:
            raise ValueError(f"dialect must be one of {DIALECTS}; got {dialect!r}")
        if fvocab is not None and sort_attr not in self.expandos:
            raise ValueError(f"cannot write a vocabulary file: the keys have no {sort_attr!r}")
        vectors, (keys, order) = self._keyed_vectors(), self._file_rows(sort_attr)
        names = spell_keys(keys, prefix, binary)
        if not (write_header or append):
            check_first_keys(names)
        if fvocab is not None:
            check_distinct(Place(fname), Place(fvocab))
        with ExitStack() as outputs:
            file = outputs.enter_context(Place(fname).write(append))
            if fvocab is not None:
                pairs = zip(names, self.expandos[sort_attr][order].tolist(), strict=True)
                counts = outputs.enter_context(Place(fvocab).write(append))
                _write_lines(counts, (f"{key} {count}" for key, count in pairs))
            if write_header:
                count = len(names) if total_vec is None else total_vec
                file.write(b"%d %d\n" % (count, vectors.shape[1]))
            file.writelines(format_rows(names, vectors, order, binary, dialect))

    def _file_rows(self, sort_attr: str) -> tuple[list[Any], Array]:
        """List the keys to write, and the row of each. An alias gets a copy of its row."""
        order, edits = self._file_order(sort_attr), self._edits()
        keys = [self._keys[row] for row in order.tolist()]
        if not edits:
            return keys, order
        rows = dict(zip(keys, order.tolist(), strict=True))
        rows |= {key: row for key, row in edits.items() if row is not None}
        return list(rows), np.array(list(rows.values()))

    def _file_order(self, sort_attr: str) -> Array:
        """Order the rows by an attribute, falling. Keys that are their own row number stay put."""
        order = np.arange(self._filled())
        if sort_attr in self.expandos:
            fixed = next((row for row, key in enumerate(self._keys) if key != row), len(order))
            backwards = order[fixed:][::-1]
            rising = np.argsort(self.expandos[sort_attr][backwards], kind="stable")
            order[fixed:] = backwards[rising][::-1]
        return order

    def save_projector_format(self, vectors_path: StrPath, metadata_path: StrPath) -> None:
        """Write `vectors_path` and `metadata_path`, the TSV files of the Embedding Projector."""
        vectors = self._keyed_vectors()
        names = map(visible, self.index_to_key[: len(vectors)])
        check_distinct(Place(vectors_path), Place(metadata_path))
        with Place(vectors_path).write() as numbers, Place(metadata_path).write() as labels:
            numbers.writelines(format_tsv(vectors))
            _write_lines(labels, names)

    def evaluate_word_analogies(
        self,
        analogies: StrPath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        *,
        encoding: str = "utf8",
    ) -> tuple[float, list[Section]]:
        """Score the file `analogies`: ": section" headings, and lines of words a : b = c : d.

        Return the accuracy, and for each section a dict of "section", "correct" and "incorrect";
        the last is the total. Only the first `restrict_vocab` keys count as known. A question with
        an unknown word is skipped, or is wrong if `dummy4unknown`. `similarity_function` is
        "most_similar" or "most_similar_cosmul". Words match in any case if `case_insensitive`, and
        `encoding` is the file's.
        """
        if similarity_function not in ("most_similar", "most_similar_cosmul"):
            raise ValueError("similarity_function must be 'most_similar' or 'most_similar_cosmul'")
        multiply = similarity_function == "most_similar_cosmul"
        known = self._first_rows(restrict_vocab, case_insensitive)
        return score_analogies(*known, analogies, encoding, dummy4unknown, multiply)

    def evaluate_word_pairs(
        self,
        pairs: StrPath,
        delimiter: str | None = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        *,
        rating_column: str | int | None = None,
    ) -> tuple[Any, Any, float]:
        """Correlate similarities with the file `pairs`: two words and a rating, by `delimiter`.

        Return SciPy's Pearson and Spearman results, and the percentage of pairs with an unknown
        word. A file with no tabs may have commas, semicolons or spaces. Where it is not plain which
        column holds the ratings, `rating_column` gives its name, or its number from 1.
        See `evaluate_word_analogies` for the other arguments.
        """
        known = self._first_rows(restrict_vocab, case_insensitive)
        return score_pairs(*known, pairs, delimiter, encoding, bool(dummy4unknown), rating_column)

    def _first_rows(self, count: int | None, case_insensitive: bool) -> tuple[Lookup, Array]:
        self._check_trained()
        vectors = self._keyed_vectors()[: count or None]
        return Lookup(self.index_to_key[: len(vectors)], case_insensitive), vectors


def load_vectors(
    path: PathOrFile,
    *,
    documents: bool = False,
    limit: int | None = None,
    mmap: str | None = None,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
    key_type: KeyType | None = None,
) -> KeyedVectors:
    """Return the vectors in `path`, any file that fastw2v reads, going by its contents.

    A model, native or gensim's, gives its word vectors, or with `documents` a Doc2Vec's document
    vectors. `limit` keeps the first rows. `mmap` applies to models, and `encoding` and
    `unicode_errors` to the others. `key_type`, such as `int`, makes a key of each key's text.
    """
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be at least 1; got {limit}")
    with reading(place := Place(path)) as file:
        start = file.read(9)
        mmap = mmap if place.is_plain and place.is_file else None
        if is_model_file(start):
            source = read_model(file, start, place, mmap, Saveable if documents else None)
        else:
            reader = VectorReader(
                file, None, encoding, unicode_errors, start=start, has_keys=key_type is not None
            )
            source = KeyedVectors._ranked_by_row(*reader.read(limit))
        table = getattr(source, "dv", None) if documents else getattr(source, "wv", source)
        if not isinstance(table, KeyedVectors):
            raise ValueError(f"it holds no {'document' if documents else 'word'} vectors")
        if limit is not None and limit < table._filled():
            table._keep_rows(np.arange(limit))
        table._convert_keys(key_type)
    return table


def _write_lines(file: IO[bytes], lines: Iterable[str]) -> None:
    file.write("\n".join([*lines, ""]).encode())
