"""Reading instances, each a sentence and the position of its focus, from a TSV file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fastw2v.corpus._prose import separate_words
from fastw2v.corpus.decoding import Reading, read_lines
from fastw2v.system.places import Place, StrPath

# A field as a spreadsheet quotes it. A quotation mark that is a token has a space after it.
_QUOTED = re.compile(r'"(?! )(?:[^"]|"")*"')
_TEXT_NAMES = {"text", "tokens", "sentence"}
_FOCUS_NAMES = {"focus", "position"}


class Instance(NamedTuple):
    """One line of the file: all its fields, and what two of them mean."""

    tokens: list[str]
    focus: int | None
    fields: list[str]

    def tokenized(self) -> Instance:
        """Split raw prose into words. The focus moves to the first word that is not before it."""
        at = self.focus or 0
        before, rest = (
            separate_words(" ".join(part)).split() for part in (self.tokens[:at], self.tokens[at:])
        )
        focus = self.focus and (len(before) if rest else max(len(before) - 1, 0))
        return Instance(before + rest, focus, self.fields)


def read_instances(
    path: StrPath,
    *,
    text_column: int = -1,
    focus_column: int | None = -2,
    header: bool = False,
    encoding: str = "utf-8",
) -> Iterator[Instance]:
    """Yield an instance for each line that is not blank. Columns are indices into its fields."""
    width = used = 0
    for number, line in enumerate(read_lines(path, Reading(encoding).checked()), 1):
        if not line.strip():
            continue
        fields = [_unquote(field) for field in line.split("\t")]
        if not width:
            width, used = len(fields), _used_columns(fields)
            if header:
                if text_column == -1 and focus_column in (-2, None):  # The caller chose none.
                    text_column = _named(fields, _TEXT_NAMES, -1)
                    focus_column = focus_column and _named(fields, _FOCUS_NAMES, -2)
                continue
        try:
            if len(fields) != width:
                raise ValueError(f"it has {len(fields)} columns, but the first line has {width}")
            if any(fields[used:]):
                raise ValueError(f"it has a value beyond column {used}, where the first line ends")
            yield _instance(fields[:used], text_column, focus_column)
        except ValueError as error:
            raise ValueError(f"{Place(path)}, line {number}: {error}") from None


def _named(header: list[str], names: set[str], default: int) -> int:
    """Find the column that has one of some names, if just one has."""
    found = [at for at, name in enumerate(header) if name.strip().lower() in names]
    return found[0] if len(found) == 1 else default


def _used_columns(fields: list[str]) -> int:
    """Count a line's columns, less tabs at its end. After a focus, one is an empty sentence."""
    used = len(fields)
    while used > 1 and not fields[used - 1] and _position(fields[used - 2]) is None:
        used -= 1
    return used


def _position(field: str) -> int | None:
    try:
        number = float(field)
    except ValueError:
        return None
    return int(number) if number.is_integer() else None


def _unquote(field: str) -> str:
    return field[1:-1].replace('""', '"') if _QUOTED.fullmatch(field) else field


def _instance(fields: list[str], text_column: int, focus_column: int | None) -> Instance:
    try:
        tokens = fields[text_column].split()
        position = None if focus_column is None else fields[focus_column].strip()
    except IndexError:
        raise ValueError(
            f"too few columns ({len(fields)}): the focus and the text must be separated by a tab"
        ) from None
    if position is None:
        return Instance(tokens, None, fields)
    if (focus := _position(position)) is None:
        raise ValueError(
            f"the focus {position[:40]!r} is not a token's position; "
            "is this a header (--header), or the wrong column (--focus-column)?"
        )
    if not 0 <= focus < max(len(tokens), 1):
        raise ValueError(f"focus {focus} is outside its {len(tokens)} tokens, counted from 0")
    return Instance(tokens, focus, fields)
