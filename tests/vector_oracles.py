"""Queries and evaluators in plain NumPy, written from their definitions."""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy import optimize, stats


def unit(vector):
    return vector / np.linalg.norm(vector)


def cosine(first, second):
    return unit(first) @ unit(second)


def listed(terms):
    return terms if isinstance(terms, list) else [terms]


def correlation(first, second):
    """Return Pearson's r, and its two-sided p-value by Student's t."""
    r, freedom = np.corrcoef(first, second)[0, 1], len(first) - 2
    return r, 2 * stats.t.sf(abs(r) * np.sqrt(freedom / (1 - r * r)), freedom)


def ranks(values):
    """Number the values in ascending order. Equal ones share the mean of their places."""
    values = np.array(values)
    return [(values < value).sum() + ((values == value).sum() + 1) / 2 for value in values]


class PlainVectors:
    """Answers as `KeyedVectors` should, a key at a time and in double precision."""

    def __init__(self, keys, vectors):
        self.keys = list(keys)
        self.table = dict(zip(keys, np.float64(vectors), strict=True))

    def __getitem__(self, key):
        return self.table[key]

    def get_normed_vectors(self):
        return np.array([unit(vector) for vector in self.table.values()])

    def get_mean_vector(self, keys, weights=None, pre_normalize=True, post_normalize=False):
        total, mass = 0, 0
        for term, weight in zip(keys, weights or [1] * len(keys), strict=True):
            if isinstance(term, str):
                if term not in self.table:
                    continue
                term = unit(self[term]) if pre_normalize else self[term]
            total, mass = total + weight * term, mass + abs(weight)
        return unit(total) if post_normalize else total / mass

    def similarity(self, first, second):
        return cosine(self[first], self[second])

    def distance(self, first, second):
        return 1 - self.similarity(first, second)

    def distances(self, key, others=()):
        return np.array([self.distance(key, other) for other in others or self.keys])

    def cosine_similarities(self, vector, others):
        return np.array([cosine(vector, other) for other in others])

    def n_similarity(self, *sides):
        return cosine(*(sum(self[key] for key in side if key in self.table) for side in sides))

    def most_similar(
        self, positive, negative=None, topn=10, clip_start=0, clip_end=None, restrict_vocab=None
    ):
        weighted = [
            term if isinstance(term, tuple) else (term, sign)
            for side, sign in ((positive, 1), (negative or [], -1))
            for term in listed(side)
        ]
        terms = [self.keys[term] if isinstance(term, int) else term for term, _ in weighted]
        query = self.get_mean_vector(terms, [weight for _, weight in weighted])
        searched = self.keys[clip_start : restrict_vocab or clip_end]
        return self._best({key: cosine(query, self[key]) for key in searched}, terms, topn)

    def most_similar_cosmul(self, positive, negative, topn=10):
        """Equation 4 of Levy and Goldberg (2014), with cosines shifted into [0, 1]."""

        def product(key, side):
            return np.prod([(1 + self.similarity(key, term)) / 2 for term in listed(side)])

        scores = {k: product(k, positive) / (product(k, negative) + 1e-6) for k in self.keys}
        return self._best(scores, listed(positive) + listed(negative), topn)

    similar_by_key = similar_by_word = similar_by_vector = most_similar

    def _best(self, scores, terms, topn):
        given = {term for term in terms if isinstance(term, str)}
        return [item for item in Counter(scores).most_common() if item[0] not in given][:topn]

    def most_similar_to_given(self, key, others):
        return max(others, key=lambda other: self.similarity(key, other))

    def closer_than(self, key, other):
        limit = self.distance(key, other)
        return [each for each in self.keys if each != key and self.distance(key, each) < limit]

    def rank(self, key, other):
        return [each for each, _ in self.most_similar(key, topn=len(self.keys))].index(other) + 1

    def relative_cosine_similarity(self, key, other, topn=10):
        return self.similarity(key, other) / sum(s for _, s in self.most_similar(key, topn=topn))

    def rank_by_centrality(self, keys):
        centre = self.get_mean_vector(keys)
        return sorted(((cosine(centre, self[k]), k) for k in keys if k in self.table), reverse=True)

    def doesnt_match(self, keys):
        return min(self.rank_by_centrality(keys))[1]

    def wmdistance(self, *documents, norm=True):
        """Solve the transport problem of Kusner et al. (2015) as a linear program."""
        sources, targets = ([key for key in each if key in self.table] for each in documents)
        point = (lambda key: unit(self[key])) if norm else self.__getitem__
        costs = [np.linalg.norm(point(a) - point(b)) for a in sources for b in targets]
        m, n = len(sources), len(targets)
        sent, received = np.kron(np.eye(m), np.ones(n)), np.kron(np.ones(m), np.eye(n))
        shares = [1 / m] * m + [1 / n] * n
        return optimize.linprog(costs, A_eq=np.vstack([sent, received]), b_eq=shares).fun

    def evaluate_word_analogies(
        self, path, restrict_vocab=None, case_insensitive=True, dummy4unknown=False
    ):
        known, fold = self._as_tested(restrict_vocab, case_insensitive)
        sections, total = [], {"section": "Total accuracy", "correct": [], "incorrect": []}
        for line in Path(path).read_text().splitlines():
            if line.startswith(": "):
                sections.append({"section": line[2:], "correct": [], "incorrect": []})
                continue
            a, b, c, d = question = tuple(fold(line).split())
            is_known = set(question) <= known.table.keys()
            if is_known or dummy4unknown:
                is_right = is_known and known.most_similar([b, c], [a])[0][0] == d
                for section in sections[-1], total:
                    section["correct" if is_right else "incorrect"].append(question)
        right, wrong = len(total["correct"]), len(total["incorrect"])
        return right / (right + wrong), [*sections, total]

    def evaluate_word_pairs(
        self, path, restrict_vocab=None, case_insensitive=True, dummy4unknown=False
    ):
        known, fold = self._as_tested(restrict_vocab, case_insensitive)
        lines = Path(path).read_text().splitlines()
        rated = [fold(line).split("\t") for line in lines if line[-1].isdigit()]
        points, unknown = [], 0
        for a, b, rating in rated:
            is_known = {a, b} <= known.table.keys()
            unknown += not is_known
            if is_known or dummy4unknown:
                points.append((float(rating), known.similarity(a, b) if is_known else 0))
        columns = np.transpose(points)
        return correlation(*columns), correlation(*map(ranks, columns)), 100 * unknown / len(rated)

    def _as_tested(self, count, case_insensitive):
        """Return the table that an evaluator sees, and how it spells words."""
        fold, keys = str.upper if case_insensitive else str, self.keys[:count]
        return PlainVectors(list(map(fold, keys)), [self[key] for key in keys]), fold
