"""Reading tables of word pairs with human ratings, which may have titles and other columns."""

import math
import re
from collections import Counter
from typing import NamedTuple

from fastw2v.corpus.cells import cells_of, numbered_lines
from fastw2v.system.places import Place, StrPath

_DELIMITERS = ("\t", ";", ",", None)
_RATING_NAME = re.compile(r"sim|score|rating|mean|average|gold|human|related", re.IGNORECASE)
_OTHER_NAME = re.compile(r"(?<![a-z])(sd|std|var)(?![a-z])|dev|assoc", re.IGNORECASE)
# What stands where a rating was lost or mistyped, and so cannot be the name of its column.
_NO_NAME = re.compile(r"\W*|#.*|\W*\d.*|n[./]?a\.?|nan|null|none|missing|-?inf", re.IGNORECASE)


class _Row(NamedTuple):
    number: int
    line: str
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_pairs(
    path: StrPath, delimiter: str | None, encoding: str, rating_column: str | int | None
) -> tuple[list[tuple[str, str]], list[float]]:
    """Return the pairs and their ratings. `rating_column` is a name, or a number from 1."""
    lines = [each for each in numbered_lines(path, encoding) if each[1].lstrip(' "')[0] != "#"]
    try:
        return _Table(lines, delimiter).pairs(rating_column)
    except ValueError as error:
        raise ValueError(f"{Place(path)}: {error}") from None


class _Table:
    """The rows of a file, and what most of them say of its columns."""

    def __init__(self, lines: list[tuple[int, str]], delimiter: str | None) -> None:
        choices = _DELIMITERS if delimiter in ("\t", " ", None) else (delimiter,)
        splits = {d: [_Row(*each, cells_of(each[1], d)) for each in lines] for d in choices}
        rated = {d: list(filter(_is_rated, rows)) for d, rows in splits.items()}
        if not (most := max(map(len, rated.values()))):
            found = f"; it starts with {lines[0][1][:60]!r}" if lines else ""
            raise ValueError(
                "no line has two words and a rating, separated by "
                f"{'tabs, commas, semicolons or spaces' if len(choices) > 1 else repr(delimiter)} "
                f"(delimiter=, or --delimiter on the command line){found}"
            )
        self._delimiter = next(d for d in choices if 2 * len(rated[d]) > most)
        self._rows, usual = splits[self._delimiter], rated[self._delimiter]
        self._width = Counter(len(row.cells) for row in usual).most_common(1)[0][0]
        self._columns = list(
            zip(*(r.cells for r in usual if len(r.cells) == self._width), strict=True)
        )
        numeric = [at for at, column in enumerate(self._columns) if _is_numeric(column)]
        self._words = self._word_columns(numeric)
        self._numeric = [at for at in numeric if at not in self._words]

    def pairs(self, rating_column: str | int | None) -> tuple[list[tuple[str, str]], list[float]]:
        first, second = self._words
        after = [at for at in self._numeric if at > second]
        # A column before the words may only number the rows, so it must be named as the rating.
        after = after or [at for at in self._numeric if _RATING_NAME.search(self._name(at))]
        if not after:
            raise ValueError(f"no column holds ratings: {self._listing(None)}")
        start = next(
            at
            for at, row in enumerate(self._rows)
            if _number(row.cell(after[0])) is not None and row.cell(second)
        )
        rows = self._rows[start:]
        header = self._header(self._rows[:start], after[0])
        column = self._rating_column(header, after, rating_column)
        has_points = any("." in row.cell(column) for row in rows)
        ratings = []
        for row in rows:
            rating = None if has_points and "," in row.cell(column) else _number(row.cell(column))
            # A cell too many means that a word or a number was split, unless others follow anyway.
            is_split = len(row.cells) > self._width == column + 1 and not header[self._width :]
            if rating is None or is_split or not (row.cell(first) and row.cell(second)):
                raise _malformed(row)
            ratings.append(rating)
        return [(row.cells[first], row.cells[second]) for row in rows], ratings

    def _word_columns(self, numeric: list[int]) -> tuple[int, int]:
        texts = [at for at in range(self._width) if at not in numeric]
        if len(texts) < 2:  # Some keys are ids. They may follow a column that numbers the rows.
            numbers = self._columns[0]
            counts_up = [*map(str, range(len(numbers) + 1))]
            has_index = self._width > 3 and list(numbers) in (counts_up[:-1], counts_up[1:])
            return (1, 2) if has_index else (0, 1)
        named = [at for at in texts if re.match(r"word|w\d", self._name(at), re.IGNORECASE)]
        if len(named) == 2:
            return named[0], named[1]
        first, second, *others = texts
        # A part of speech has few values. If the first column has fewer still, it is no word.
        if second + 1 in others and len({*self._columns[first]}) < len(
            {*self._columns[second + 1]}
        ):
            raise ValueError(
                f"cannot tell which columns hold the words: {self._listing(None)}; "
                "name them word1 and word2 in a first line"
            )
        return first, second

    def _name(self, column: int) -> str:
        full = (row for row in self._rows if len(row.cells) >= self._width and all(row.cells[1:]))
        return next((row.cells[column] for row in full), "")

    def _header(self, above: list[_Row], rating: int) -> list[str]:
        """Find the columns' names among the rows above the data. None of those may be a pair."""
        words = {word for at in self._words for word in self._columns[at]}
        header: list[str] = []
        for row in above:
            pair, is_full = [row.cell(at) for at in self._words], len(row.cells) >= self._width
            has_no_name = is_full and any(pair) and _NO_NAME.fullmatch(row.cell(rating))
            recurs = (
                all(pair) and words.issuperset(pair) and not _RATING_NAME.match(row.cell(rating))
            )
            is_late = (
                self._delimiter and all(pair) and (header or (not is_full and row is above[-1]))
            )
            if has_no_name or recurs or is_late or row.line.count('"') % 2:
                raise _malformed(row)
            header = row.cells if is_full and all(pair) else header
        return header

    def _rating_column(self, header: list[str], after: list[int], asked: str | int | None) -> int:
        if asked is not None:
            if isinstance(asked, str) and asked in header:
                return header.index(asked)
            if str(asked).isdecimal() and 1 <= int(asked) <= self._width:
                return int(asked) - 1
            raise ValueError(f"it has no column {asked!r}: {self._listing(header)}")
        named = [
            at
            for at in self._numeric
            if header and _RATING_NAME.search(header[at]) and not _OTHER_NAME.search(header[at])
        ]
        fractional = [
            at for at in after if not all(map(str.isdecimal, filter(None, self._columns[at])))
        ]
        if len(named) == 1:
            return named[0]
        # Or it is the only choice; or a mean, followed by the whole numbers that each rater gave.
        if len(after) == 1 or (len(after) > 2 and fractional == after[:1]):
            return after[0]
        raise ValueError(
            "choose the column of ratings with rating_column= (--rating-column on the command "
            f"line): {self._listing(header)}"
        )

    def _listing(self, header: list[str] | None) -> str:
        names = header or [column[0] for column in self._columns]
        listed = ", ".join(f"{at} {name[:30]!r}" for at, name in enumerate(names[:40], 1))
        return f"the columns {'are' if header else 'start with'} {listed}"


def _number(cell: str) -> float | None:
    """Read a finite number, with a decimal point or a decimal comma."""
    try:
        number = float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in cell else None


def _is_rated(row: _Row) -> bool:
    return len(row.cells) > 2 and any(_number(cell) is not None for cell in row.cells)


def _is_numeric(column: tuple[str, ...]) -> bool:
    return 2 * sum(_number(cell) is not None for cell in column) > len(column)


def _malformed(row: _Row) -> ValueError:
    return ValueError(f"line {row.number}: expected two words and a rating, got {row.line[:60]!r}")
