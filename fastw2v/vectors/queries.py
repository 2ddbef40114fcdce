"""Similarity and analogy queries on a table of vectors."""

import logging
import operator
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastw2v.vectors.search import best, cosine, cosines, nearest, unit
from fastw2v.vectors.table import KEY_TYPES, Array, Key, VectorTable

logger = logging.getLogger(__name__)

Neighbours = list[tuple[Key, float]]


class SearchableTable(VectorTable):
    """A table that answers queries by cosine similarity, always from its current vectors."""

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """Return the cosine similarity of two keys; 0 if either vector is zero."""
        return cosine(self[w1], self[w2])

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """Return one minus the cosine similarity of two keys."""
        return np.float32(1) - self.similarity(w1, w2)

    def n_similarity(self, ws1: Collection[Key], ws2: Collection[Key]) -> np.float32:
        """Return the cosine similarity of the mean vectors of two lists of keys."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """Return the cosine similarity of one vector with each row of a matrix."""
        return cosines(np.asarray(vectors_all), np.asarray(vector_1))

    def distances(self, word_or_vector: Key | Array, other_words: Iterable[Key] = ()) -> Array:
        """Return the cosine distances from a key or vector to `other_words`, or to every key."""
        is_key = isinstance(word_or_vector, KEY_TYPES)
        vector = self.get_vector(word_or_vector) if is_key else np.asarray(word_or_vector)
        others = _listed(other_words, "other_words")
        return 1 - cosines(self[others] if others else self._keyed_vectors(), vector)

    def get_mean_vector(
        self,
        keys: Iterable[Key | Array],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """Return the weighted mean of keys' vectors, and of any vectors among `keys`.

        `pre_normalize` scales the keys' vectors to length 1 first, and `post_normalize` the mean.
        Unknown keys are left out, or raise KeyError if not `ignore_missing`.
        """
        terms = _listed(keys, "keys")
        if not terms:
            raise ValueError("cannot take the mean of no keys")
        factors = np.ones(len(terms)) if weights is None else np.array(weights, np.float64)
        if factors.shape != (len(terms),):
            raise ValueError(f"{len(terms)} keys cannot have weights of shape {factors.shape}")
        given = [i for i, term in enumerate(terms) if isinstance(term, np.ndarray)]
        rows = {
            i: row
            for i, term in enumerate(terms)
            if not isinstance(term, np.ndarray)
            and (row := self.get_index(term, -1 if ignore_missing else None)) >= 0
        }
        vectors = np.asarray(self.vectors).take(list(rows.values()), axis=0)
        used = factors[list(rows)]
        mean = used @ (unit(vectors) if pre_normalize else vectors)
        total = np.abs(used).sum()
        for i in given:
            mean += factors[i] * self._checked(terms[i])
            total += abs(factors[i])
        mean = unit(mean) if post_normalize else mean / (total or 1)
        return np.asarray(mean, np.promote_types(vectors.dtype, np.float32))

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """Return the `topn` (key, similarity) pairs nearest to the positive less the negative.

        Each side is a key, a vector, or a list of keys, vectors and (key or vector, weight) pairs.
        The keys given are left out of the result. Only the rows `clip_start:clip_end`, or the first
        `restrict_vocab`, are searched. `topn=None` returns the similarities of all those rows.
        An `indexer` is asked instead, by `indexer.most_similar(vector, topn)`.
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
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """Answer as `most_similar` does, by Levy and Goldberg's multiplicative objective.

        A weight acts as an exponent.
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
        self, keys: Iterable[Key | Array], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """Return `most_similar(key, topn=topn)` for each key or vector, from one matrix product."""
        terms = _listed(keys, "keys")
        topn = operator.index(topn)
        own = [-1 if isinstance(term, np.ndarray) else self.get_index(term) for term in terms]
        if not terms or topn < 1:
            return [[] for _ in terms]
        vectors = self._keyed_vectors()
        queries = [
            self._checked(term) if row < 0 else vectors[row]
            for term, row in zip(terms, own, strict=True)
        ]
        rows, scores = nearest(vectors[: restrict_vocab or None], np.array(queries), topn + 1)
        return [
            self._named(found, values, topn, {row})
            for row, found, values in zip(own, rows.tolist(), scores.tolist(), strict=True)
        ]

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Return the neighbours of one key, as `most_similar` does."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The same as `similar_by_key`."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Return the neighbours of a vector, as `most_similar` does."""
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        """Return the key of `keys_list` that is most similar to `key1`."""
        keys = _listed(keys_list, "keys_list")
        return keys[np.nanargmax(cosines(self[keys], self.get_vector(key1)))]

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """Return the keys that are closer to `key1` than `key2` is."""
        scores = cosines(self._keyed_vectors(), self.get_vector(key1))
        closer = scores > scores[self.get_index(key2)]
        closer[self.get_index(key1)] = False
        return [self.index_to_key[row] for row in np.flatnonzero(closer).tolist()]

    def rank(self, key1: Key, key2: Key) -> int:
        """Return the place of `key2` among the neighbours of `key1`, counting from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Return the similarity of two keys over the summed similarities of `wa`'s neighbours."""
        neighbours = self.similar_by_key(wa, topn)
        if not neighbours:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        total = sum(score for _, score in neighbours)
        return float(self.similarity(wa, wb) / total) if total else 0.0

    def rank_by_centrality(
        self, words: Iterable[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        """Return (similarity to the mean, key) for the known `words`, most central first."""
        known = self._known(words)
        if not known:
            raise ValueError("none of the words has a vector")
        vectors = unit(self[known]) if use_norm else self[known]
        scores = (vectors @ unit(vectors.mean(axis=0))).tolist()
        return sorted(zip(scores, known, strict=True), key=operator.itemgetter(0), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """Return the word that is farthest from the mean of them all."""
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Return the Word Mover's Distance of two lists of words; inf if one has no known word.

        `norm` scales the vectors to length 1 first. This needs POT: install the `wmd` extra.
        """
        try:
            from ot import emd2
        except ImportError as error:
            raise ImportError("wmdistance needs POT: install the `wmd` extra") from error
        from scipy.spatial.distance import cdist

        points, masses = [], []
        for document in document1, document2:
            rows, counts = np.unique(self._rows(self._known(document)), return_counts=True)
            if not len(rows):
                return float("inf")
            points.append(unit(self.vectors[rows]) if norm else self.vectors[rows])
            masses.append(counts / counts.sum())
        return float(emd2(*masses, cdist(*points), numItermax=10**8))

    def _known(self, words: Iterable[Key]) -> list[Key]:
        words = _listed(words, "the words")
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.info("left out %d words that have no vector", len(words) - len(known))
        return known

    def _checked(self, vector: Array) -> Array:
        if vector.shape != self.vectors.shape[1:]:
            size = self.vectors.shape[-1]
            raise ValueError(f"expected a vector of size {size}, got shape {vector.shape}")
        return vector

    def _terms(self, positive: Any, negative: Any) -> tuple[list[tuple[Array, float]], set[int]]:
        """Return a query's vectors with their weights, and the rows of the keys among them."""
        terms, rows = [], set()
        for side, sign in (positive, 1.0), (negative, -1.0):
            if side is None:
                continue
            for item in [side] if _is_one_term(side) else side:
                term, weight = (item, sign) if _is_one_term(item) else item
                if isinstance(term, np.ndarray):
                    terms.append((self._checked(term), weight))
                else:
                    rows.add(row := self.get_index(term))
                    terms.append((unit(self.vectors[row]), weight))
        if not terms:
            raise ValueError("a query needs at least one key or vector")
        return terms, rows

    def _ranked(self, scores: Array, topn: int | None, given: set[int], start: int = 0) -> Any:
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


def _is_one_term(value: object) -> bool:
    """Tell a key or a vector from a collection of them."""
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.dtype.kind not in "OU"
    return isinstance(value, KEY_TYPES)


def _listed(keys: Iterable[Any], name: str) -> list[Any]:
    if isinstance(keys, str):
        raise TypeError(f"{name} must be a list, not a str: pass [key] or text.split()")
    return list(keys)
