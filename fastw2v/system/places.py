"""Where data is read from or written to. `~`, URLs, `-` and compression are settled here alone."""

import io
import os
import stat
import sys
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib.util import find_spec
from typing import IO, Any
lazy import shutil
lazy import tempfile
lazy from urllib.request import url2pathname

lazy from smart_open.compression import compression_wrapper

from fastw2v.system import urls
from fastw2v.system.replacing import check_replaceable, replacing

type StrPath = str | os.PathLike[str]
type PathOrFile = StrPath | IO[Any]

_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4")
_STANDARD_OUTPUTS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


class Place:
    """A local path, a URL, an open file, or `-` for standard input or output.

    Its `str` is for messages, and leaves out a URL's secrets.
    """

    def __init__(self, where: PathOrFile) -> None:
        self.path: str | None = None  # Only a local name has one.
        self._url: str | None = None
        self._file: IO[Any] | None = None
        self.is_standard = isinstance(where, str) and where == "-"
        if isinstance(where, str | os.PathLike):
            self.name = os.fspath(where)
            if self.name.lower().startswith("file://"):
                self.path = os.path.expanduser(_path_of(self.name))
            elif "://" in self.name:
                self._url = self.name
            elif not self.is_standard:
                self.path = os.path.expanduser(self.name)
        elif hasattr(where, "read") or hasattr(where, "write"):
            self.name, self._file = str(getattr(where, "name", "the file")), where
        else:
            raise TypeError(f"expected a path or an open file, not {type(where).__name__}")

    def __str__(self) -> str:
        return urls.without_secrets(self.name) if self._url else self.name

    @property
    def _compression(self) -> str:
        """The suffix that calls for a compressor, if any. An open file is used as it is."""
        suffix = "." + str(self).rpartition(".")[2].lower()
        return suffix if self._file is None and suffix in _COMPRESSED_SUFFIXES else ""

    @property
    def suffix(self) -> str:
        """The suffix that names the format, in lower case: ".npy" for "d.npy.gz"."""
        return os.path.splitext(str(self).lower().removesuffix(self._compression))[1]

    @property
    def is_compressed(self) -> bool:
        """Whether the name calls for a compressor."""
        return bool(self._compression)

    @property
    def is_plain(self) -> bool:
        """Whether this is a local name whose bytes are read as they lie."""
        return self.path is not None and not self.is_compressed

    @property
    def is_file(self) -> bool:
        """Whether this is a regular local file that exists."""
        return self.path is not None and os.path.isfile(self.path)

    @property
    def is_folder(self) -> bool:
        """Whether this is a local folder."""
        return self.path is not None and os.path.isdir(self.path)

    @property
    def is_stream(self) -> bool:
        """Whether this names a standard stream, a pipe or a device, whose bytes pass only once."""
        if self.path is None:
            return self.is_standard
        return os.path.exists(self.path) and not (self.is_file or self.is_folder)

    def has_data(self) -> bool:
        """Tell whether there is a file here that is not empty. A failure to find out is raised."""
        if self.is_stream or self._file is not None:
            return False
        try:
            with self._open_raw() as file:
                return bool(file.read(1))
        except FileNotFoundError:
            return False

    def identity(self, to_write: bool = False) -> Hashable | None:
        """Return a value that every name of one file shares; None for a pipe or a device."""
        if self._url:
            return str(self)
        where = int(to_write) if self.is_standard else self.path
        try:
            status = None if where is None else os.stat(where)
        except OSError:
            return self.path and os.path.realpath(self.path)
        return (status.st_dev, status.st_ino) if status and stat.S_ISREG(status.st_mode) else None

    def fingerprint(self) -> Hashable | None:
        """Return a value that changes whenever a local file does, or None for anything else."""
        if self.path is None or not stat.S_ISREG((status := os.stat(self.path)).st_mode):
            return None
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def beside(self, ending: str) -> Place:
        """Return the place whose name is this one's and `ending`."""
        address, mark, query = self.name.partition("?") if self._url else (self.name, "", "")
        return Place(f"{address}{ending}{mark}{query}")

    @contextmanager
    def open(self) -> Iterator[IO[Any]]:
        """Open for reading, and decompress. A file that was open is rewound, and stays open."""
        with self._open_raw() as raw, self._through_compressor(raw, "rb") as file:
            yield file

    @contextmanager
    def write(self, append: bool = False) -> Iterator[IO[bytes]]:
        """Yield a binary file, which compresses as the name's suffix says.

        A local file is replaced only if the block ends without an error. It keeps its
        permissions, and a link is followed.
        """
        self._check_compressor()
        with ExitStack() as stack:
            old = None
            if append and (self._url or self._replaceable) and self.has_data():
                old = stack.enter_context(self._snapshot())
            raw = stack.enter_context(self._write_raw())
            file = stack.enter_context(self._through_compressor(raw, "wb"))
            if old is not None:
                shutil.copyfileobj(old, file)
            yield file

    def check_writable(self) -> None:
        """Raise now the error that `write` would raise after the work is done."""
        self._check_compressor()
        if self._url:
            urls.check_transport(self._url, to_write=True)
        elif target := self._replaceable:
            check_replaceable(target, self.name)
        elif self._descriptor:
            os.write(self._descriptor, b"")

    @property
    def _descriptor(self) -> int | None:
        return 1 if self.is_standard else _STANDARD_OUTPUTS.get(self.path or "")

    @property
    def _replaceable(self) -> str | None:
        """The real path that writing would replace; None for a pipe, a device or a URL."""
        if self.path is None or self._descriptor or self.is_stream:
            return None
        return os.path.realpath(self.path)

    def _open_raw(self) -> AbstractContextManager[IO[Any]]:
        if self._url:
            return self._open_url(self._url, "rb")
        if self.path is not None:
            return open(self.path, "rb")
        if self._file is None:
            return nullcontext(sys.stdin.buffer)
        if hasattr(self._file, "seekable") and self._file.seekable():
            self._file.seek(0)
        return nullcontext(self._file)

    def _write_raw(self) -> AbstractContextManager[IO[bytes]]:
        if isinstance(self._file, io.TextIOBase):
            raise TypeError(f"{self} is open for text: open it with 'wb', or pass its name")
        if self._file is not None:
            return nullcontext(self._file)
        if self._url:
            return self._open_url(self._url, "wb")
        if target := self._replaceable:
            return replacing(target, self.name)
        if self._descriptor:  # Opening it by name would empty the target of a shell's `>>`.
            return open(self._descriptor, "wb", closefd=False)
        return open(self.path or "", "wb")

    @staticmethod
    @contextmanager
    def _open_url(url: str, mode: str) -> Iterator[IO[bytes]]:
        with urls.keeping_secrets(url), urls.open_url(url, mode) as file:
            yield file

    @contextmanager
    def _snapshot(self) -> Iterator[IO[bytes]]:
        """Yield the present contents, in a form that writing here will not disturb."""
        with self.open() as file:
            if not self._url:
                yield file
                return
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                copy.seek(0)
                yield copy

    def _check_compressor(self) -> None:
        if self._compression == ".lz4" and find_spec("lz4") is None:
            raise ImportError(f"to open {self}, install fastw2v's `lz4` extra")

    def _through_compressor(self, file: IO[bytes], mode: str) -> AbstractContextManager[IO[bytes]]:
        if not self.is_compressed:
            return nullcontext(file)
        self._check_compressor()
        return compression_wrapper(file, mode, self._compression)


def check_distinct(first: Place, second: Place) -> None:
    """Refuse to write two results to one file."""
    if first.identity(to_write=True) == second.identity(to_write=True) is not None:
        raise ValueError(f"{second} is named for two results: write to another file")


def _path_of(file_url: str) -> str:
    """Read a `file://` name as the standard does or, for `file://a/b`, as smart_open does."""
    rest = file_url[len("file://") :]
    if not rest.startswith(("/", "localhost/")):
        return rest
    escaped = file_url.replace("#", "%23").replace("?", "%3F")  # A file has no fragment or query.
    return url2pathname(escaped, require_scheme=True)
