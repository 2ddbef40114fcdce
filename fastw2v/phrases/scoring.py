"""Scores for how strongly two words belong together."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.phrases.pair_counts import Pairs
from fastw2v.system.pickling import exported

type Scorer = Callable[..., Any]
type Counts = float | NDArray[Any]


@exported
def original_scorer(
    worda_count: Counts,
    wordb_count: Counts,
    bigram_count: Counts,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> Counts:
    """Return (`bigram_count` - `min_count`) / (`worda_count` x `wordb_count`) x `len_vocab`.

    `len_vocab` is the number of distinct words and pairs, and `corpus_word_count` that of tokens.
    The first three arguments may be arrays. Every scorer takes the same six.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        product = np.multiply(worda_count, wordb_count, dtype=np.float64)
        score = (bigram_count - min_count) / product * len_vocab
    return np.where(product > 0, score, -np.inf)[()]


@exported
def word2phrase_scorer(
    worda_count: Counts,
    wordb_count: Counts,
    bigram_count: Counts,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> Counts:
    """Return word2phrase's score. See `original_scorer`, with tokens for `len_vocab`."""
    return original_scorer(worda_count, wordb_count, bigram_count, corpus_word_count, min_count, 0)


@exported
def npmi_scorer(
    worda_count: Counts,
    wordb_count: Counts,
    bigram_count: Counts,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> Counts:
    """Return normalised pointwise mutual information, from -1 to 1. See `original_scorer`.

    A pair that occurs fewer than `min_count` times scores minus infinity.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        first, last, both = (
            np.divide(count, corpus_word_count)
            for count in (worda_count, wordb_count, bigram_count)
        )
        # Rounding can carry words that only ever occur together just past 1.
        score = np.minimum(np.log(both / (first * last)) / -np.log(both), 1.0)
    return np.where(np.less(bigram_count, min_count), -np.inf, score)[()]


SCORERS: dict[str, Scorer] = {
    "default": original_scorer,
    "npmi": npmi_scorer,
    "word2phrase": word2phrase_scorer,
}
_ARGUMENTS = tuple(inspect.signature(original_scorer).parameters)


def resolve_scorer(scoring: str | Scorer) -> Scorer:
    """Turn a `scoring=` argument into a function that takes a scorer's arguments by name."""
    if not callable(scoring):
        if scoring not in SCORERS:
            raise ValueError(f"scoring must be a function or one of {list(SCORERS)}: {scoring!r}")
        return SCORERS[scoring]

    try:
        inspect.signature(scoring).bind(**dict.fromkeys(_ARGUMENTS))
    except TypeError as error:
        raise ValueError(f"a scoring function takes {', '.join(_ARGUMENTS)}: {error}") from None
    return scoring


def scorer_name(scorer: Scorer | None) -> str | None:
    """Return the name of a built-in scorer, and None for any other."""
    return next((name for name, known in SCORERS.items() if known is scorer), None)


def least_count(scorer: Scorer, min_count: float, threshold: float) -> int:
    """Return a count below which no pair can score above the threshold."""
    bounded = scorer is npmi_scorer or (scorer_name(scorer) is not None and threshold >= 0)
    return math.ceil(min(min_count, 1 << 62)) if bounded else 1


def score_pairs(
    scorer: Scorer, pairs: Pairs, types: int, min_count: float, tokens: int
) -> NDArray[np.float64]:
    """Score pairs: all at once with a built-in scorer, else one by one."""
    if scorer_name(scorer):
        return np.asarray(scorer(pairs.first, pairs.last, pairs.both, types, min_count, tokens))
    counts = zip(*(column.data for column in pairs[1:]), strict=True)
    rest = {"len_vocab": types, "min_count": min_count, "corpus_word_count": tokens}
    scores = (scorer(worda_count=a, wordb_count=b, bigram_count=ab, **rest) for a, b, ab in counts)
    return np.fromiter(scores, np.float64, len(pairs.keys))
