"""Similarity and analogy queries on a table of vectors."""

import logging
import operator
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from importlib.util import find_spec
from numbers import Real
from typing import Any, Protocol, SupportsFloat, overload

import numpy as np
from numpy.typing import ArrayLike
lazy from ot import emd2
lazy from scipy.spatial.distance import cdist

from fastw2v.vectors.search import Array, best, cosine, cosines, nearest, unit
from fastw2v.vectors.table import NOT_YET_TRAINED, Key, VectorTable

logger = logging.getLogger(__name__)

type Neighbours = list[tuple[Any, float]]
type Term = Key | Array
type Terms = Term | Iterable[Term | tuple[Term, float]] | None


class Indexer(Protocol):
    """An approximate index, such as gensim's for Annoy."""

    def most_similar(self, vector: Array, topn: int, /) -> Neighbours:
        """Return the `topn` keys that are nearest to a unit `vector`."""


class SearchableTable(VectorTable):
    """A table that answers queries by cosine similarity, always from its current vectors."""

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """Return the cosine similarity of the keys `w1` and `w2`; 0 if either vector is zero."""
        self._check_searchable()
        return cosine(self[w1], self[w2])

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """Return one minus the cosine similarity of the keys `w1` and `w2`."""
        return np.float32(1) - self.similarity(w1, w2)

    def n_similarity(self, ws1: Collection[Key], ws2: Collection[Key]) -> np.float32:
        """Return the cosine similarity of the mean vectors of the keys in `ws1` and in `ws2`."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """Return the cosine similarity of `vector_1` with each row of `vectors_all`."""
        return cosines(np.asarray(vectors_all), np.asarray(vector_1))

    def distances(self, word_or_vector: Term, other_words: Iterable[Key] = ()) -> Array:
        """Return the cosine distances from `word_or_vector` to `other_words`, or to every key."""
        self._check_searchable()
        asked: Any = word_or_vector
        if isinstance(asked, np.ndarray):
            vector = self._checked(asked)
        else:
            vector = self.get_vector(asked) if self._is_one_key(asked) else np.asarray(asked)
        others = _listed(other_words, "other_words")
        return 1 - cosines(self[others] if others else self._keyed_vectors(), vector)

    def get_mean_vector(
        self,
        keys: Iterable[Term],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """Return the mean, by `weights`, of the vectors of `keys`, which may include vectors.

        `pre_normalize` scales the keys' vectors to length 1 first, and `post_normalize` the mean.
        Unknown keys are left out, or raise KeyError if not `ignore_missing`.
        """
        self._check_searchable()
        terms = _listed(keys, "keys")
        if not terms:
            raise ValueError("cannot take the mean of no keys")
        factors = np.ones(len(terms)) if weights is None else np.array(weights, np.float64)
        if factors.shape != (len(terms),):
            raise ValueError(f"{len(terms)} keys cannot have weights of shape {factors.shape}")
        given = [i for i, term in enumerate(terms) if isinstance(term, np.ndarray)]
        named = [i for i, term in enumerate(terms) if not isinstance(term, np.ndarray)]
        known = [i for i in named if not ignore_missing or terms[i] in self]
        if len(known) < len(named):
            self._refuse_ambiguous(terms[i] for i in named)
        vectors, used = self._vectors_of(terms[i] for i in known), factors[known]
        mean = used @ (unit(vectors) if pre_normalize else vectors)
        total = np.abs(used).sum()
        for i in given:
            mean += factors[i] * self._checked(terms[i])
            total += abs(factors[i])
        mean = unit(mean) if post_normalize else mean / (total or 1)
        return np.asarray(mean, np.promote_types(vectors.dtype, np.float32))

    @overload
    def most_similar(
        self, positive: Terms = ..., negative: Terms = ..., *, topn: None, **search: int | None
    ) -> Array: ...
    @overload
    def most_similar(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int = ...,
        *rest: Any,
        **search: Any,
    ) -> Neighbours: ...
    def most_similar(  # type: ignore[misc]
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
    ) -> Neighbours | Array:
        """Return the `topn` (key, similarity) pairs nearest to `positive` less `negative`.

        Each side is a key, a vector, or a list of keys, vectors and (key or vector, weight) pairs.
        An array of integers is a list of keys.
        The keys given are left out of the result. Only the rows from `clip_start` to `clip_end`,
        or the first `restrict_vocab`, are searched. `topn=None` returns the similarities of all
        those rows. An `indexer` is asked instead, if one is given.

        >>> wv = KeyedVectors.from_arrays(["a", "b", "c"], np.float32([[1, 0], [2, 0], [0, 1]]))
        >>> wv.most_similar("a", topn=1)
        [('b', 1.0)]
        """
        terms, given = self._terms(positive, negative)
        query = sum((weight * vector for vector, weight in terms[1:]), terms[0][1] * terms[0][0])
        if indexer is not None and topn is not None:
            return indexer.most_similar(unit(query), topn)
        if restrict_vocab:
            clip_start, clip_end = 0, restrict_vocab
        vectors = self._keyed_vectors()
        start, stop, _ = slice(clip_start, clip_end or None).indices(len(vectors))
        return self._ranked(cosines(vectors[start:stop], query), topn, given, start)

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbours | Array:
        """Return neighbours by Levy and Goldberg's multiplicative objective.

        See `most_similar` for the arguments. A weight acts as an exponent.
        """
        terms, given = self._terms(positive, negative)
        if not any(weight > 0 for _, weight in terms):
            raise ValueError("most_similar_cosmul needs at least one positive key or vector")
        vectors = self._keyed_vectors()[: restrict_vocab or None]
        above, below = np.ones((2, len(vectors)), np.float32)
        for vector, weight in terms:
            side = above if weight > 0 else below
            side *= (np.maximum(1 + cosines(vectors, vector), 0) / 2) ** abs(weight)
        return self._ranked(above / (below + 1e-6), topn, given)

    def most_similar_batch(
        self, keys: Iterable[Term], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """Return neighbours for each of `keys`, or vectors, all at once. See `most_similar`."""
        self._check_searchable()
        terms = _listed(keys, "keys")
        topn = operator.index(topn)
        named = [term for term in terms if not isinstance(term, np.ndarray)]
        found_vectors = iter(self._vectors_of(named))
        if not terms or topn < 1:
            return [[] for _ in terms]
        own = [-1 if isinstance(t, np.ndarray) else self.get_index(t, -1) for t in terms]
        queries = [
            self._checked(t) if isinstance(t, np.ndarray) else next(found_vectors) for t in terms
        ]
        vectors = self._keyed_vectors()[: restrict_vocab or None]
        rows, scores = nearest(vectors, np.array(queries), topn + 1)
        return [
            self._named(found, values, topn, {row})
            for row, found, values in zip(own, rows.tolist(), scores.tolist(), strict=True)
        ]

    def similar_by_key(
        self, key: Term, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbours | Array:
        """Return the neighbours of one `key`. See `most_similar`."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbours | Array:
        """Return the neighbours of one `word`. See `most_similar`."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbours | Array:
        """Return the neighbours of a `vector`. See `most_similar`."""
        floats = np.asarray(vector, np.result_type(np.asarray(vector), np.float32))
        return self.similar_by_key(floats, topn, restrict_vocab)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Any:
        """Return the key of `keys_list` that is most similar to `key1`."""
        self._check_searchable()
        keys = _listed(keys_list, "keys_list")
        return keys[np.nanargmax(cosines(self[keys], self.get_vector(key1)))]

    def closer_than(self, key1: Key, key2: Key) -> list[Any]:
        """Return the keys that are closer to `key1` than `key2` is."""
        self._check_searchable()
        scores = cosines(self._keyed_vectors(), self.get_vector(key1))
        closer = scores > scores[self.get_index(key2)]
        closer[self.get_index(key1)] = False
        return [self.index_to_key[row] for row in np.flatnonzero(closer).tolist()]

    def rank(self, key1: Key, key2: Key) -> int:
        """Return the place of `key2` among the neighbours of `key1`, counting from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Return the similarity of `wa` and `wb` over the sum for `wa`'s `topn` neighbours."""
        neighbours = self.most_similar([wa], topn=topn)
        if not neighbours:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        total = sum(score for _, score in neighbours)
        return float(self.similarity(wa, wb) / total) if total else 0.0

    def rank_by_centrality(
        self, words: Iterable[Key], use_norm: bool = True
    ) -> list[tuple[float, Any]]:
        """Return (similarity to the mean, key) for the known `words`, most central first.

        `use_norm` scales their vectors to length 1 first.
        """
        known = self._known(words)
        if not known:
            raise ValueError("none of the words has a vector")
        vectors = unit(self[known]) if use_norm else self[known]
        scores = (vectors @ unit(vectors.mean(axis=0))).tolist()
        return sorted(zip(scores, known, strict=True), key=operator.itemgetter(0), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Any:
        """Return the one of `words` that is farthest from the mean of them all."""
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Return the Word Mover's Distance of the words in `document1` and in `document2`.

        It is infinite if either has no known word. `norm` scales the vectors to length 1 first.
        This needs POT: install the `wmd` extra.
        """
        if find_spec("ot") is None:
            raise ImportError("wmdistance needs POT: install the `wmd` extra")
        points, masses = [], []
        for document in document1, document2:
            if not (counts := Counter(self._known(document))):
                return float("inf")
            points.append(unit(self[list(counts)]) if norm else self[list(counts)])
            masses.append(np.array(list(counts.values())) / counts.total())
        return float(emd2(*masses, cdist(*points), numItermax=10**8))

    def _check_searchable(self) -> None:
        """Refuse vectors that training leaves random. As in gensim, a look before it is allowed."""
        if self._untrained and self._is_untrained():
            if self._untrained != NOT_YET_TRAINED:
                self._check_trained()
            logger.warning("these vectors are still random: %s", NOT_YET_TRAINED)

    def _known(self, words: Iterable[Key]) -> list[Any]:
        self._check_searchable()
        words = _listed(words, "the words")
        known = self._present(words)
        if len(known) < len(words):
            logger.info("left out %d words that have no vector", len(words) - len(known))
        return known

    def _is_vector(self, array: Array) -> bool:
        """Tell a vector from an array of keys. Integers are keys, unless the table holds such."""
        return array.ndim == 1 and (array.dtype.kind == "f" or array.dtype == self.vectors.dtype)

    def _is_one_term(self, value: Any) -> bool:
        """Tell a key or a vector from a collection of them."""
        if isinstance(value, np.ndarray):
            return self._is_vector(value)
        if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], np.ndarray):
            return False
        return type(value) is str or self._is_one_key(value)

    def _weighted(self, item: Any, sign: float) -> tuple[Any, float]:
        """Tell a key or a vector from a pair of one and its weight. A known key is that key."""
        if type(item) is str or isinstance(item, np.ndarray):
            return item, sign
        if self._is_one_term(item):
            is_pair = isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Real)
            if not is_pair or item in self.key_to_index or not self._is_weighted_key(*item):
                return item, sign
        match list(item):
            case [term, SupportsFloat() as weight]:
                return term, float(weight)
        raise KeyError(f"Key '{item}' not present, and it is no (key, weight) pair")

    def _is_weighted_key(self, key: Key, weight: float) -> bool:
        """Tell ("a", 0.5) from an unknown tuple key. (3, 4) may well be one, so it is no pair."""
        return key in self.key_to_index and (isinstance(key, tuple) or isinstance(weight, float))

    def _checked(self, vector: Array) -> Array:
        if vector.ndim == 1 and not self._is_vector(vector):
            raise TypeError(
                f"an array of {vector.dtype} is keys, where one key or vector belongs: "
                "pass array.astype(float) for a vector, or the array in place of the whole list"
            )
        if vector.shape != self.vectors.shape[1:]:
            size = self.vectors.shape[-1]
            raise ValueError(f"expected a vector of size {size}, got shape {vector.shape}")
        return vector

    def _terms(self, positive: Any, negative: Any) -> tuple[list[tuple[Array, float]], set[int]]:
        """Return a query's vectors with their weights, and the rows of the keys among them."""
        self._check_searchable()
        terms, rows = [], set()
        for side, sign in (positive, 1.0), (negative, -1.0):
            if side is None:
                continue
            for item in [side] if self._is_one_term(side) else side:
                term, weight = self._weighted(item, sign)
                if isinstance(term, np.ndarray):
                    terms.append((self._checked(term), weight))
                else:
                    rows.add(self.get_index(term, -1))
                    terms.append((unit(self.get_vector(term)), weight))
        if not terms:
            raise ValueError("a query needs at least one key or vector")
        return terms, rows

    def _ranked(
        self, scores: Array, topn: int | None, given: set[int], start: int = 0
    ) -> Neighbours | Array:
        if topn is None:
            return scores
        topn = max(0, operator.index(topn))
        return self._named(*best(scores, topn + len(given), start), topn, given)

    def _named(
        self, rows: Sequence[int], scores: Sequence[float], topn: int, given: set[int]
    ) -> Neighbours:
        keys = self._keys
        found = zip(rows, scores, strict=True)
        return [(keys[row], score) for row, score in found if row >= 0 and row not in given][:topn]


def _listed(keys: Iterable[Any], name: str) -> list[Any]:
    if isinstance(keys, str | bytes):
        kind = type(keys).__name__
        raise TypeError(f"{name} must be a list, not a {kind}: pass [key] or text.split()")
    return list(keys)
