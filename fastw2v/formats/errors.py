"""Errors about the contents of files. Each is a ValueError, and also what gensim would raise."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from fastw2v.system.places import Place


class TruncatedFileError(ValueError, EOFError):
    """A file ends before the data that it promises."""


class WrongModelError(ValueError, AttributeError):
    """A file holds a kind of model that cannot stand in for the one asked for."""


@contextmanager
def reading(place: Place) -> Iterator[IO[bytes]]:
    """Open a place's bytes, and blame it for the errors that its contents provoke."""
    with place.open() as file:
        if isinstance(file, io.TextIOBase):
            raise TypeError(f"{place} is open for text: open it with 'rb', or pass its name")
        with _blaming(place):
            yield file


@contextmanager
def _blaming(path: Place) -> Iterator[None]:
    """Turn whatever the contents of a file provoke into one error that names the file."""
    try:
        yield
    except UnicodeDecodeError as error:
        error.reason += f" (reading {path})"
        raise
    except MemoryError, Warning:
        raise
    except WrongModelError as error:
        raise WrongModelError(f"cannot load {path}: {error}") from None
    except EOFError as error:
        raise TruncatedFileError(f"cannot load {path}: {error}") from None
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        plain = isinstance(error, ValueError | OSError)
        reason = error if plain else f"it is damaged ({type(error).__name__}: {error})"
        raise ValueError(f"cannot load {path}: {reason}") from error
