"""What every command does about its files: guarding its inputs, and naming their encodings."""

import glob
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

from fastw2v.corpus.readers import files_in
from fastw2v.corpus.unexpected import is_pickle
from fastw2v.formats.errors import reading
from fastw2v.system.places import Place


def check_outputs(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that would lose data."""
    inputs = list(inputs)
    if inputs.count("-") > 1:
        raise ValueError("standard input can stand for only one file")
    taken: dict[Hashable, str] = {
        place.identity(): "is being read" for name in inputs if name for place in _files_of(name)
    }
    for place in map(Place, filter(None, outputs)):
        place.check_writable()
        identity = place.identity(to_write=True)
        if identity is not None and identity in taken:
            name = "standard output" if place.is_standard else place
            raise ValueError(f"{name} {taken[identity]}: write to another file")
        taken[identity] = "is named for two results"


def same_file(first: str | None, second: str | None) -> bool:
    """Tell whether two names, however they are spelled, are of one file."""
    identity = Place(first).identity() if first else None
    return bool(identity and second and identity == Place(second).identity())


def _files_of(name: str) -> list[Place]:
    """List what reading `name` may read: a folder's files, or a file and gensim's side files."""
    place = Place(name)
    if place.path is None:
        return [place]
    if place.is_folder:
        return list(map(Place, files_in(place.path)[0]))
    sides = glob.glob(f"{glob.escape(place.path)}.*.np[yz]")
    return [place, *map(Place, sides)] if sides and _is_pickle(place) else [place]


def _is_pickle(place: Place) -> bool:
    if not place.is_file:
        return False
    with reading(place) as file:
        return is_pickle(file.read(2))


@contextmanager
def encoding_flag(flag: str) -> Iterator[None]:
    """Make advice on an encoding name `flag`, for a file that `--encoding` does not apply to."""
    try:
        yield
    except ValueError as error:
        raise ValueError(str(error).replace("--encoding", flag)) from error
