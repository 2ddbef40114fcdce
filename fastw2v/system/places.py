"""Where data is read from or written to. `~`, URLs, `-` and compression are settled here alone."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import IO, Any
lazy import shutil
lazy from urllib.request import url2pathname

lazy import smart_open
lazy from smart_open.compression import compression_wrapper

type StrPath = str | os.PathLike[str]
type PathOrFile = StrPath | IO[Any]

_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4")
_STANDARD_OUTPUTS = {"-": 1, "/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


class Place:
    """A local path, a URL, an open file, or `-` for standard input or output."""

    def __init__(self, where: PathOrFile) -> None:
        self.path: str | None = None  # Only a local name has one.
        self._file: IO[Any] | None = None
        if isinstance(where, str | os.PathLike):
            self.name = os.fspath(where)
            if self.name.startswith("file://"):
                self.path = url2pathname(self.name, require_scheme=True)
            elif "://" not in self.name and where != "-":
                self.path = os.path.expanduser(self.name)
        elif hasattr(where, "read") or hasattr(where, "write"):
            self.name, self._file = str(getattr(where, "name", "the file")), where
        else:
            raise TypeError(f"expected a path or an open file, not {type(where).__name__}")

    def __str__(self) -> str:
        return self.name

    @property
    def is_compressed(self) -> bool:
        """Whether the name's suffix calls for a compressor. An open file is used as it is."""
        return self._file is None and self.name.lower().endswith(_COMPRESSED_SUFFIXES)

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
    def replaceable(self) -> str | None:
        """The real path that writing would replace; None for a pipe, a device or a URL."""
        if self.path is None or self.path in _STANDARD_OUTPUTS:
            return None
        is_device = os.path.exists(self.path) and not (self.is_file or self.is_folder)
        return None if is_device else os.path.realpath(self.path)

    def fingerprint(self) -> Hashable | None:
        """Return a value that changes whenever a local file does, or None for anything else."""
        if self.path is None or not stat.S_ISREG((status := os.stat(self.path)).st_mode):
            return None
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def open(self) -> AbstractContextManager[IO[Any]]:
        """Open for reading, and decompress. A file that was open is rewound, and stays open."""
        if self._file is not None:
            if hasattr(self._file, "seekable") and self._file.seekable():
                self._file.seek(0)
            return nullcontext(self._file)
        if self.is_plain:
            return open(self.path or "", "rb")
        if self.name == "-" and self.path is None:
            return nullcontext(sys.stdin.buffer)
        stream: IO[bytes] = smart_open.open(self.path or self.name, "rb")
        return stream

    @contextmanager
    def write(self, append: bool = False) -> Iterator[IO[bytes]]:
        """Yield a binary file, which compresses as the name's suffix says.

        A local file is replaced only if the block ends without an error, so a crash or a full disk
        leaves the old contents or the new. It keeps its permissions, and a link is followed.
        """
        output: AbstractContextManager[IO[bytes]]
        if self._file is not None:
            output = nullcontext(self._file)
        elif target := self.replaceable:
            output = self._replacement(target)
        elif descriptor := _STANDARD_OUTPUTS.get(self.name):
            # Opening it by name would empty the target of a shell's `>>`.
            output = open(descriptor, "wb", closefd=False)  # noqa: SIM115
        else:
            output = smart_open.open(self.path or self.name, "wb", compression="disable")
        with output as raw, self._compressing(raw) as file:
            if append and self.replaceable and self.is_file:
                with self.open() as old:
                    shutil.copyfileobj(old, file)
            yield file

    def check_writable(self) -> None:
        """Raise now the OSError that `write` would raise after the work is done."""
        if target := self.replaceable:
            file = self._create_beside(target)
            file.close()
            os.unlink(file.name)

    def _compressing(self, file: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
        if not self.is_compressed:
            return nullcontext(file)
        return compression_wrapper(file, "wb", filename=self.name)

    def _create_beside(self, target: str) -> IO[bytes]:
        """Create a temporary file that a rename can put in the place of `target`."""
        if self.is_folder or self.name.endswith(("/", os.sep)):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), self.name)
        if self.is_file and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), self.name)
        folder, base = os.path.split(target)
        try:
            return open(os.path.join(folder, f".{base[:40]}.{secrets.token_hex(4)}.tmp"), "xb")
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.name) from None

    @contextmanager
    def _replacement(self, target: str) -> Iterator[IO[bytes]]:
        file = self._create_beside(target)
        try:
            with file:
                with suppress(FileNotFoundError):
                    os.chmod(file.name, stat.S_IMODE(os.stat(target).st_mode))
                # A second handle, as the caller or a compressor may close the one that it is given.
                with open(file.fileno(), "wb", closefd=False) as handle:
                    yield handle
                os.fsync(file.fileno())
            os.replace(file.name, target)
        except BaseException:
            with suppress(OSError):
                os.unlink(file.name)
            raise
        # Make the rename durable. Windows and some network file systems cannot sync a folder.
        with suppress(OSError):
            folder = os.open(os.path.dirname(target), os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
