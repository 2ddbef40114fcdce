"""Data that is not prose, in which every key has a planted class, and a score for finding them.

Keys are the numbers below `keys` as text, most frequent first. A key's class is its remainder.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np

PADDING = "pad"
HEAD = 32
NEIGHBOURS = 10


def _chances(keys, classes, lean, skew):
    """For each class, the chance of each key: the share `lean` of them goes to its own keys."""
    popularity = np.arange(1, keys + 1) ** -float(skew)
    own = np.equal.outer(np.arange(classes), np.arange(keys) % classes) * popularity
    return lean * own / own.sum(axis=1)[:, None] + (1 - lean) * popularity / popularity.sum()


def _draw(chances, classes, uniform):
    """Turn uniform numbers into keys, each by the chances of its class."""
    ends = chances.cumsum(axis=1) + np.arange(len(chances))[:, None]
    return np.searchsorted(ends.ravel(), classes + uniform * (1 - 1e-9)) % chances.shape[1]


def sessions(random, chances, count, length):
    """Each sentence leans to the class that is the remainder of its number."""
    return _draw(chances, np.arange(count)[:, None] % len(chances), random.random((count, length)))


def baskets(random, chances, count, length):
    """The same, with no key twice in a sentence."""
    each = (chances[at % len(chances)] for at in range(count))
    drawn = [random.choice(len(row), length, replace=False, p=row) for row in each]
    return random.permuted(drawn, axis=1)


def walks(random, chances, count, length):
    """Each key leans to the class of the one before it, as in a sequence or a walk on a graph."""
    rows = random.integers(chances.shape[1], size=(count, length))
    for at in range(1, length):
        rows[:, at] = _draw(chances, rows[:, at - 1] % len(chances), random.random(count))
    return rows


class Case(NamedTuple):
    """How to make some data, and the settings to train it with."""

    shape: Callable
    keys: int
    classes: int
    count: int  # of sentences
    length: int
    lean: float
    settings: dict
    skew: float = 1
    padding: int = 0

    def sentences(self):
        chances = _chances(self.keys, self.classes, self.lean, self.skew)
        rows = self.shape(np.random.default_rng(7), chances, self.count, self.length)
        return [row + [PADDING] * self.padding for row in rows.astype(str).tolist()]

    def trainer(self, models):
        """Return what trains on the data with the classes in `models`, given more settings."""
        if "dm" not in self.settings:
            return partial(models.Word2Vec, self.sentences(), **self.settings)
        tagged = import_module(f"{models.__name__}.doc2vec").TaggedDocument
        documents = [tagged(words, [tag]) for tag, words in enumerate(self.sentences())]
        return partial(models.Doc2Vec, documents, **self.settings)

    def scores(self, model):
        """Give the share of near neighbours that are of a key's class, for all and for the head.

        For a `Doc2Vec`, the keys are its documents.
        """
        if "dm" in self.settings:
            found = _purity(model.dv.vectors, np.arange(self.count) % self.classes)
            return {"all": found.mean()}
        keys = [key for key in model.wv.index_to_key if key != PADDING]
        found = _purity(model.wv[keys], np.array(keys, int) % self.classes)
        has_tail = len(keys) > 10 * HEAD
        return {"all": found.mean()} | ({"head": found[:HEAD].mean()} if has_tail else {})


def _purity(vectors, labels):
    units = vectors / np.linalg.norm(vectors, axis=1)[:, None]
    count = min(NEIGHBOURS, np.bincount(labels).min() - 1)
    nearest = np.argsort(3 * np.eye(len(units)) - units @ units.T, axis=1)[:, :count]
    return (labels[nearest] == labels[:, None]).mean(axis=1)


_SMALL = {"vector_size": 32}
_TREE = {"hs": 1, "negative": 0, **_SMALL}
_ALL_WORDS = {"sg": 1, "sample": 0, **_SMALL}

CASES = {
    "catalogue": Case(sessions, 2000, 16, 28_000, 50, 0.14, _SMALL, skew=0.7),
    "few items, tree": Case(sessions, 240, 8, 14_000, 100, 0.09, _TREE),
    "alphabet": Case(walks, 24, 4, 700, 300, 0.12, _ALL_WORDS | {"window": 25}, skew=0.5),
    "padded": Case(
        sessions, 160, 8, 600, 20, 0.5, _ALL_WORDS | {"negative": 25, "epochs": 2}, padding=150
    ),
    "whole baskets": Case(
        baskets, 900, 12, 240, 150, 0.24, {"sg": 1, "window": 999, **_SMALL}, 0.8
    ),
    "long documents": Case(sessions, 1500, 6, 96, 9000, 0.03, {"dm": 0, **_SMALL}),
    "many epochs": Case(sessions, 240, 8, 800, 20, 0.38, {"epochs": 200}),
}
