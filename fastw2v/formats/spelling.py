"""How keys become text in a file of vectors, and how that text becomes keys again."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from fastw2v.corpus.keys import MARKERS, plain_keys

MAX_KEY_BYTES = 4_000_000  # The longest token of a corpus, in the widest characters.

type KeyType = Callable[[str], Any]

_BLANKS = " \t"


def is_number(field: bytes) -> bool:
    """Tell whether the reader would take a field for a number."""
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field


def ends_in_number(name: str) -> bool:
    """Tell whether a key has several fields, of which the last could be taken for data."""
    _, space, last = name.replace("\t", " ").rpartition(" ")
    return bool(space) and is_number(last.encode())


def spell_keys(keys: Sequence[object], prefix: str = "", binary: bool = False) -> list[str]:
    """Return the keys as text, having refused any that would not read back as itself."""
    all_text = not prefix and {str}.issuperset(map(type, keys))
    names: list[Any] = list(keys) if all_text else [f"{prefix}{key}" for key in keys]
    joined = "".join(names)
    if any(character in joined for character in " \t\r\n\0\ufeff") or not _is_unicode(joined):
        for name in names:
            if fault := _fault(name, binary):
                raise ValueError(
                    f"this format cannot hold the key {name[:60]!r}, which {fault}; "
                    "rename the key, or use the native format (`save`)"
                )
    if len(joined) > MAX_KEY_BYTES // 4 and max(map(len, names)) > MAX_KEY_BYTES // 4:
        raise ValueError(f"a key is longer than {MAX_KEY_BYTES // 4:,} characters")
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise ValueError(f"two keys would both be written as {name!r}; use the native format")
    return names


def _fault(name: str, binary: bool) -> str | None:
    if not _is_unicode(name):
        return "has a lone surrogate"
    if "\n" in name or "\r" in name:
        return "has a line end"
    if binary:
        return "has a space (only the text format allows that)" if " " in name else None
    if name.strip(_BLANKS) not in ("", name):
        return "starts or ends with whitespace"
    return "has a tab and ends in a number" if "\t" in name and ends_in_number(name) else None


def _is_unicode(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def visible(key: object) -> str:
    """Spell a key as a label on a line of its own. A blank one is quoted, or it would be lost."""
    name = str(key)
    is_plain = name.replace("\ufeff", "").strip() and _is_unicode(name)
    return name if is_plain and not any(mark in name for mark in "\t\r\n") else repr(name)


def typed_keys(names: list[Any], key_type: KeyType) -> list[Any]:
    """Turn each key's text into a key. A tool's own `</s>` or `<unk>` stays as it is."""
    keys: dict[Any, str] = {}
    for name in map(str, names):
        try:
            [key] = plain_keys([name if name in MARKERS else key_type(name)])
        except (ValueError, TypeError, SyntaxError) as error:
            raise ValueError(f"key_type refuses the key {name[:60]!r}: {error}") from None
        if key in keys:
            raise ValueError(f"key_type makes one key of {keys[key]!r} and {name!r}")
        keys[key] = name
    return list(keys)
