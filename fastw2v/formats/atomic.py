"""Write a file so that a crash or a full disk leaves the old contents or the new, whole."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from fastw2v.files import StrPath, is_plain, is_remote

_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


@contextmanager
def atomic_write(path: StrPath) -> Iterator[IO[bytes]]:
    """Yield a binary file whose contents replace `path` if the block ends without an error.

    The data is compressed as the extension says. An existing file keeps its permissions, and a
    symbolic link is followed. A pipe or a device is written directly, and a URL by smart_open.
    """
    name = os.path.expanduser(path)
    if is_remote(name):
        import smart_open

        with smart_open.open(name, "wb") as remote:
            yield remote
        return
    opener = _direct if is_stream(name) else _replacement
    with opener(name) as file, _compressed(file, name) as output:
        yield output


def check_writable(path: StrPath) -> None:
    """Raise now the OSError that `atomic_write(path)` would raise after the work is done."""
    name = os.path.expanduser(path)
    if not is_remote(name) and not is_stream(name):
        file = _create_beside(name)
        file.close()
        os.unlink(file.name)


def is_stream(name: str) -> bool:
    """Tell a pipe or a device, which cannot be replaced, from a file."""
    if name in _STANDARD_STREAMS:
        return True
    return os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))


def _direct(name: str) -> IO[bytes]:
    if name in _STANDARD_STREAMS:  # Opening it by name would empty the target of a shell's `>>`.
        return open(_STANDARD_STREAMS[name], "wb", closefd=False)
    return open(name, "wb")


def _create_beside(name: str) -> IO[bytes]:
    """Create a temporary file that a rename can put in the place of `name`."""
    target = os.path.realpath(name)
    if os.path.isdir(target) or name.endswith(("/", os.sep)):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)
    folder, base = os.path.split(target)
    try:
        return open(os.path.join(folder, f".{base[:40]}.{secrets.token_hex(4)}.tmp"), "xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


@contextmanager
def _replacement(name: str) -> Iterator[IO[bytes]]:
    target = os.path.realpath(name)
    file = _create_beside(name)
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
    _sync_folder(os.path.dirname(target))


def _sync_folder(folder: str) -> None:
    """Make a rename durable. Windows and some network file systems cannot sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _compressed(file: IO[bytes], name: str) -> IO[bytes]:
    if is_plain(name):
        return file

    from smart_open.compression import compression_wrapper

    output: IO[bytes] = compression_wrapper(file, "wb", filename=name)
    return output
