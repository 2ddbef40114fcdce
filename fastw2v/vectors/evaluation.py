"""Score vectors on files of analogies, and of word pairs with human ratings."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
lazy from scipy import stats

from fastw2v.corpus.decoding import Reading, read_lines
from fastw2v.system.places import StrPath
from fastw2v.vectors.search import Array, answer_analogies, unit

logger = logging.getLogger(__name__)

type Question = tuple[str, ...]


class Lookup:
    """Finds the words of a test among some keys. Of keys that differ in case, the first counts."""

    def __init__(self, keys: Sequence[object], case_insensitive: bool) -> None:
        self.fold: Callable[[str], str] = str.upper if case_insensitive else str
        self.words = list(map(self.fold, map(str, keys)))
        self.rows = dict(zip(reversed(self.words), reversed(range(len(keys))), strict=True))


def score_analogies(
    lookup: Lookup,
    vectors: Array,
    path: StrPath,
    encoding: str,
    count_unknown: bool,
    multiply: bool,
) -> tuple[float, list[dict[str, Any]]]:
    """Return the accuracy, and each section's questions by outcome, with the total last."""
    sections = _read_analogies(path, encoding, lookup.fold)
    known = [q for _, section in sections for q in section if all(map(lookup.rows.__contains__, q))]
    rows = np.array([lookup.rows[word] for q in known for word in q], np.int64).reshape(-1, 4)
    words = np.fromiter(map(lookup.rows.__getitem__, lookup.words), np.int64, len(vectors))
    answers = answer_analogies(vectors, words, rows[:, :3], multiply)
    is_right = dict(zip(known, (answers == rows[:, 3]).tolist(), strict=True))
    unknown = False if count_unknown else None
    sections.append(("Total accuracy", [q for _, section in sections for q in section]))
    results: list[dict[str, Any]] = []
    for name, questions in sections:
        right = [q for q in questions if is_right.get(q)]
        wrong = [q for q in questions if is_right.get(q, unknown) is False]
        results.append({"section": name, "correct": right, "incorrect": wrong})
        logger.info("%s: %d of %d right", name, len(right), len(right) + len(wrong))
    return len(right) / max(1, len(right) + len(wrong)), results


def score_pairs(
    lookup: Lookup,
    vectors: Array,
    path: StrPath,
    delimiter: str | None,
    encoding: str,
    count_unknown: bool,
) -> tuple[Any, Any, float]:
    """Return Pearson's and Spearman's results, and the percentage of pairs with an unknown word."""
    pairs, ratings = _read_pairs(path, delimiter, encoding)
    rows = np.array([[lookup.rows.get(lookup.fold(word), -1) for word in pair] for pair in pairs])
    known = (rows >= 0).all(axis=1)
    scores = np.zeros(len(pairs))
    scores[known] = (unit(vectors[rows[known, 0]]) * unit(vectors[rows[known, 1]])).sum(axis=1)
    used = known | count_unknown
    if used.sum() < 2:
        raise ValueError(f"fewer than two pairs of {path} have vectors for both words")
    columns = np.array(ratings)[used], scores[used]
    return stats.pearsonr(*columns), stats.spearmanr(*columns), float(100 * (~known).mean())


def _lines(path: StrPath, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    lines = read_lines(path, Reading(encoding).checked())
    return ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())


def _read_analogies(
    path: StrPath, encoding: str, fold: Callable[[str], str]
) -> list[tuple[str, list[Question]]]:
    sections: list[tuple[str, list[Question]]] = []
    for number, line in _lines(path, encoding):
        words = tuple(fold(line).split())
        if words[0] == ":":
            sections.append((line[1:].strip(), []))
        elif len(words) == 4 and sections:
            sections[-1][1].append(words)
        elif not line.startswith("#"):
            expected = "four words" if sections else "a heading such as ': capitals'"
            raise ValueError(f"{path}, line {number}: expected {expected}, got {line[:60]!r}")
    if not sections:
        raise ValueError(f"{path} has no analogies")
    return sections


def _unquoted(field: str) -> str:
    """Drop the quotation marks that a spreadsheet may put around every field."""
    return field[1:-1] if len(field) > 2 and field[0] == field[-1] == '"' else field


def _read_pairs(
    path: StrPath, delimiter: str | None, encoding: str
) -> tuple[list[list[str]], list[float]]:
    pairs, ratings = [], []
    expected = (
        f"two words and a rating, separated by {repr(delimiter) if delimiter else 'whitespace'} "
        "(delimiter=, or --delimiter on the command line)"
    )
    for number, line in _lines(path, encoding):
        if line.startswith("#"):
            continue
        *words, last = (_unquoted(field.strip()) for field in line.split(delimiter))
        try:
            rating = float(last)
        except ValueError:
            rating = math.nan
        if len(words) == 2 and math.isfinite(rating):
            pairs.append(words)
            ratings.append(rating)
        elif pairs or (len(words) == 2 and last[:1].isdigit()):  # Titles may precede the data.
            raise ValueError(f"{path}, line {number}: expected {expected}, got {line[:60]!r}")
    if not pairs:
        raise ValueError(f"{path} has no line of {expected}")
    return pairs, ratings
