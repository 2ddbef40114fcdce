"""Opening the files that users name: local or remote, plain or compressed."""

from __future__ import annotations

import os
from typing import IO

StrPath = str | os.PathLike[str]

_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4")


def is_remote(path: StrPath) -> bool:
    """Tell whether `path` is a URL rather than the name of a local file."""
    return "://" in os.fspath(path)


def is_plain(path: StrPath) -> bool:
    """Tell whether `path` names a local file that is read without decompression."""
    return not is_remote(path) and not os.fspath(path).lower().endswith(_COMPRESSED_SUFFIXES)


def open_binary(path: StrPath) -> IO[bytes]:
    """Open a file or URL for reading bytes, decompressing it as its suffix says."""
    if is_plain(path):
        return open(os.path.expanduser(path), "rb")

    import smart_open

    stream: IO[bytes] = smart_open.open(os.fspath(path), "rb")
    return stream
