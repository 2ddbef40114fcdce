"""The feature pipeline in plain Python, written from its definitions."""

import math
from collections import Counter

import numpy as np
from hypothesis import settings

from fastw2v import Corpus

quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def zipf_text(sentences=1500, seed=0):
    random = np.random.default_rng(seed)
    words = ["of", "the", *(f"w{n}" for n in range(300))]
    return [[words[n % 302] for n in random.zipf(1.3, 30) - 1] for _ in range(sentences)]


def assert_encodes(corpus, sentences):
    """Check every array of a corpus against the sentences that it should hold."""
    counts = Counter(token for sentence in sentences for token in sentence)
    ids = {word: number for number, word in enumerate(counts)}
    assert isinstance(corpus, Corpus)
    assert corpus.words == list(counts)
    assert corpus.counts.tolist() == list(counts.values())
    assert corpus.tokens.tolist() == [ids[token] for sentence in sentences for token in sentence]
    assert corpus.offsets.tolist() == np.cumsum([0, *map(len, sentences)]).tolist()


def mwe_spans(expressions, tokens):
    occurrences = [
        (-len(parts), -len("_".join(parts)), start)
        for parts in set(expressions)
        for start in range(len(tokens))
        if tuple(tokens[start : start + len(parts)]) == parts
    ]
    taken, spans = set(), []
    for minus_length, _, start in sorted(occurrences):
        covered = range(start, start - minus_length)
        if taken.isdisjoint(covered):
            taken.update(covered)
            spans.append((covered.start, covered.stop))
    return sorted(spans)


def merged(tokens, spans):
    tokens = list(tokens)
    for start, stop in reversed(spans):
        tokens[start:stop] = ["_".join(tokens[start:stop])]
    return tokens


def context_sum(wv, tokens, focus, weight, expressions=(), mean=False):
    spans = mwe_spans(expressions, tokens)
    focus -= sum(min(stop - 1, focus) - start for start, stop in spans if start < focus)
    total, weights = np.zeros(wv.vector_size), 0.0
    for position, token in enumerate(merged(tokens, spans)):
        if token in wv.key_to_index:
            total += weight(abs(position - focus)) * wv[token].astype(float)
            weights += abs(weight(abs(position - focus)))
    return total / weights if mean and weights else total


def neighbours(tokens, connectors):
    """Give the start and stop of each word, connectors, word."""
    words = [at for at, token in enumerate(tokens) if token not in connectors]
    return [(first, last + 1) for first, last in zip(words, words[1:], strict=False)]  # noqa: RUF007


def phrase_scores(sentences, scoring, min_count, connectors):
    words = Counter(t for tokens in sentences for t in tokens if t not in connectors)
    pairs = Counter(tuple(s[i:j]) for s in sentences for i, j in neighbours(s, connectors))
    total = sum(map(len, sentences))

    def score(a, b, ab):
        if scoring != "npmi":
            scale = total if scoring == "word2phrase" else len(words) + len(pairs)
            return (ab - min_count) / (a * b) * scale
        if ab < min_count:
            return -math.inf
        return math.log(ab * total / (a * b)) / -math.log(ab / total)

    return {pair: score(words[pair[0]], words[pair[-1]], ab) for pair, ab in pairs.items()}


def phrased(tokens, phrases, connectors):
    spans = []
    for start, stop in neighbours(tokens, connectors):
        if tuple(tokens[start:stop]) in phrases and (not spans or spans[-1][1] <= start):
            spans.append((start, stop))
    return merged(tokens, spans)
