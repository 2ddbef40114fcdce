"""Score vectors on files of analogies, and of word pairs with human ratings."""

import logging
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from scipy import stats

from fastw2v.system.places import Place, StrPath
from fastw2v.vectors.questions import read_analogies
from fastw2v.vectors.ratings import read_pairs
from fastw2v.vectors.search import Array, answer_analogies, unit

logger = logging.getLogger(__name__)


class Lookup:
    """Finds the words of a test among some keys, in any Unicode form and perhaps in any case.

    Of keys that differ only in that, the first counts.
    """

    def __init__(self, keys: Sequence[object], case_insensitive: bool) -> None:
        self._case_insensitive = case_insensitive
        self.words = list(map(self.fold, map(str, keys)))
        self.rows = dict(zip(reversed(self.words), reversed(range(len(keys))), strict=True))

    def fold(self, word: str) -> str:
        """Return the form in which words are compared."""
        return unicodedata.normalize("NFC", word.upper() if self._case_insensitive else word)


class Section(dict[str, Any]):
    """gensim's dict for a section. `skipped` counts the questions that had an unknown word."""

    skipped = 0


def score_analogies(
    lookup: Lookup,
    vectors: Array,
    path: StrPath,
    encoding: str,
    count_unknown: bool,
    multiply: bool,
) -> tuple[float, list[Section]]:
    """Return the accuracy, and each section's questions by outcome, with the total last."""
    sections = [
        (name, [tuple(map(lookup.fold, question)) for question in questions])
        for name, questions in read_analogies(path, encoding)
    ]
    known = [q for _, section in sections for q in section if all(map(lookup.rows.__contains__, q))]
    if not (known or count_unknown):
        raise ValueError(f"no question of {Place(path)} has vectors for all four words")
    rows = np.array([lookup.rows[word] for q in known for word in q], np.int64).reshape(-1, 4)
    words = np.fromiter(map(lookup.rows.__getitem__, lookup.words), np.int64, len(vectors))
    answers = answer_analogies(vectors, words, rows[:, :3], multiply)
    is_right = dict(zip(known, (answers == rows[:, 3]).tolist(), strict=True))
    unknown = False if count_unknown else None
    sections.append(("Total accuracy", [q for _, section in sections for q in section]))
    results = []
    for name, questions in sections:
        right = [q for q in questions if is_right.get(q)]
        wrong = [q for q in questions if is_right.get(q, unknown) is False]
        results.append(result := Section(section=name, correct=right, incorrect=wrong))
        result.skipped = len(questions) - len(right) - len(wrong)
        logger.info(
            "%s: %d right, %d wrong, %d skipped", name, len(right), len(wrong), result.skipped
        )
    return len(right) / max(1, len(right) + len(wrong)), results


def score_pairs(
    lookup: Lookup,
    vectors: Array,
    path: StrPath,
    delimiter: str | None,
    encoding: str,
    count_unknown: bool,
    rating_column: str | int | None,
) -> tuple[Any, Any, float]:
    """Return Pearson's and Spearman's results, and the percentage of pairs with an unknown word."""
    pairs, ratings = read_pairs(path, delimiter, encoding, rating_column)
    rows = np.array([[lookup.rows.get(lookup.fold(word), -1) for word in pair] for pair in pairs])
    known = (rows >= 0).all(axis=1)
    scores = np.zeros(len(pairs))
    scores[known] = (unit(vectors[rows[known, 0]]) * unit(vectors[rows[known, 1]])).sum(axis=1)
    used = known | count_unknown
    if used.sum() < 2:
        raise ValueError(f"fewer than two pairs of {Place(path)} have vectors for both words")
    columns = np.array(ratings)[used], scores[used]
    return stats.pearsonr(*columns), stats.spearmanr(*columns), float(100 * (~known).mean())
