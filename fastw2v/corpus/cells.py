"""Small tables of text, as people and spreadsheets save them."""

import csv
from contextlib import suppress

from fastw2v.corpus.decoding import Reading, read_lines
from fastw2v.system.places import StrPath


def numbered_lines(path: StrPath, encoding: str) -> list[tuple[int, str]]:
    """List a file's lines with their numbers, but not blank ones or a spreadsheet's empty rows."""
    lines = enumerate(read_lines(path, Reading(encoding).checked()), 1)
    return [(number, line) for number, line in lines if line.strip().strip('\t,;" ')]


def cells_of(line: str, delimiter: str | None) -> list[str]:
    """Split a line at `delimiter`, or at whitespace. Quotes and empty last cells are dropped."""
    cells = line.split(delimiter)
    if '"' in line and len(delimiter or " ") == 1:
        text = line if delimiter else " ".join(cells)
        with suppress(csv.Error):  # Then the quotation marks are part of the words.
            [cells] = csv.reader(
                [text], delimiter=delimiter or " ", skipinitialspace=True, strict=True
            )
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
