"""Phrases, and what one would use in place of the MWE matcher and of context sums."""

import hashlib
from pathlib import Path

import numpy as np
from harness import read_sentences

from workloads.vectors import table


def digest(sentences):
    """Sum up a text, without its empty sentences, which gensim's reader drops."""
    lines = (" ".join(tokens) for tokens in sentences if tokens)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


class Phrasing:
    """Learn phrases from lists, and join them in new lists."""

    def __init__(self, library, path, **settings):
        self.library, self.sentences, self.settings = library, read_sentences(path), settings

    def join(self):
        return list(self.library.Phrases(self.sentences, **self.settings).freeze()[self.sentences])

    def __call__(self):
        return sum(map(len, self.join()))

    def digest(self):
        return digest(self.join())


def finding(ahocorasick_rs, path, expressions):
    """Its quickest use: one call on the whole text. The spaces keep it to whole tokens."""
    text = " " + Path(path).read_text("utf-8").replace("\n", " \n ") + " "
    automaton = ahocorasick_rs.AhoCorasick([f" {key.replace('_', ' ')} " for key in expressions])
    return lambda: len(automaton.find_matches_as_indexes(text, overlapping=True))


def mean_vectors(library, vectors, keys, instances, scheme):
    """A loop over `get_mean_vector`, around the middle word of each instance."""
    wv, pyramid = table(library, vectors, keys), 1 - 0.1 * np.abs(np.arange(-9, 10))

    def one(tokens):
        focus = len(tokens) // 2
        if scheme == "fullsent":
            return wv.get_mean_vector(tokens, pre_normalize=False)
        reach = 3 if scheme == "window" else 9
        start = max(focus - reach, 0)
        near = tokens[start : focus + reach + 1]
        weights = pyramid[9 - focus + start :][: len(near)] if scheme == "pyramid" else None
        return wv.get_mean_vector(near, weights, pre_normalize=False)

    return lambda: np.array(list(map(one, instances)))
