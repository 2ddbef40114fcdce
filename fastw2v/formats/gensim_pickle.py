"""Read what gensim 4 saved, as plain data."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Record:
    """An object in a gensim file: the name of its class, and its attributes as plain data."""

    kind: str
    fields: dict[str, Any]
