"""Writing a local file so that a crash or a full disk leaves the old contents or the new."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO


def check_replaceable(target: str, name: str) -> None:
    """Raise the OSError that `replacing` would. `name` is what the user calls the `target`."""
    if not _is_empty(target):
        file = _create_beside(target, name)
        file.close()
        os.unlink(file.name)


@contextmanager
def replacing(target: str, name: str) -> Iterator[IO[bytes]]:
    """Yield a file whose contents become those of `target` if the block ends without an error."""
    if _is_empty(target):  # It has nothing to lose, and its maker may hold it open to read it.
        try:
            with open(target, "wb") as file, _synced(file) as handle:
                yield handle
        except BaseException:
            with suppress(OSError):
                os.truncate(target, 0)
            raise
        return
    temporary = _create_beside(target, name)
    try:
        with temporary, _synced(temporary) as handle:
            with suppress(FileNotFoundError):
                os.chmod(temporary.name, stat.S_IMODE(os.stat(target).st_mode))
            yield handle
        os.replace(temporary.name, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary.name)
        raise
    # Make the rename durable. Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        folder = os.open(os.path.dirname(target), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _is_empty(target: str) -> bool:
    return os.path.isfile(target) and not os.path.getsize(target) and os.access(target, os.W_OK)


def _create_beside(target: str, name: str) -> IO[bytes]:
    """Create a temporary file that a rename can put in the place of `target`."""
    if os.path.isdir(target) or name.endswith(("/", os.sep)):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
    if os.path.isfile(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)
    folder, base = os.path.split(target)
    try:
        return open(os.path.join(folder, f".{base[:40]}.{secrets.token_hex(4)}.tmp"), "xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


@contextmanager
def _synced(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Yield a second handle, as a compressor may close the one that it is given, and then sync."""
    with open(file.fileno(), "wb", closefd=False) as handle:
        yield handle
    os.fsync(file.fileno())
