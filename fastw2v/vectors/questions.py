"""Reading files of analogies: four words a line, under optional ": section" headings."""

from fastw2v.corpus.cells import cells_of, numbered_lines
from fastw2v.system.places import Place, StrPath

type Question = tuple[str, ...]

_UNNAMED = "(no section)"


def read_analogies(path: StrPath, encoding: str) -> list[tuple[str, list[Question]]]:
    """Return each section's name and questions. Titles may stand above the first heading."""
    lines = numbered_lines(path, encoding)
    has_headings = any(_heading(line) is not None for _, line in lines)
    sections: list[tuple[str, list[Question]]] = []
    for number, line in lines:
        if (name := _heading(line)) is not None:
            sections.append((name, []))
        elif question := _question(line):
            if not sections:
                sections.append((_UNNAMED, []))
            sections[-1][1].append(question)
        elif (sections or not has_headings) and not line.lstrip().startswith("#"):
            raise ValueError(
                f"{Place(path)}, line {number}: expected four words, or a heading such as "
                f"': capitals'; got {line[:60]!r}"
            )
    if not any(questions for _, questions in sections):
        raise ValueError(f"{Place(path)} has no analogies")
    return sections


def _heading(line: str) -> str | None:
    if ":" not in line:
        return None
    text = line.strip().strip('",;\t')
    is_heading = text.split()[:1] == [":"] or (text.startswith(":") and not _question(line))
    return text[1:].strip('",; \t') if is_heading else None


def _question(line: str) -> Question | None:
    if (words := line.split())[0] == "#":
        return None
    if "".join(words).isalpha() and "\t" not in line:  # Nearly every line, and kept quick.
        return tuple(words) if len(words) == 4 else None
    for delimiter in "\t", ";", ",", None:
        words = cells_of(line, delimiter)
        # A comma among words that spaces separate, as in "1,000", is part of its word.
        has_spaces = delimiter in (";", ",") and any(" " in word for word in words)
        is_prose = has_spaces and (len(line.split()) == 4 or f"{delimiter} " in line)
        if len(words) == 4 and all(words) and not is_prose:
            return tuple(words)
    return None
