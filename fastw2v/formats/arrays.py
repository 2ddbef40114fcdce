"""Move raw arrays to and from files, trusting no size that a file claims."""

import io
import math
import operator
import os
import stat
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.formats.errors import TruncatedFileError

BLOCK_BYTES = 1 << 22  # Small enough that Ctrl-C is answered between two blocks.


def bytes_left(file: IO[bytes]) -> int | None:
    """Count the unread bytes of a plain local file; None for a pipe or a decompressor."""
    if not isinstance(getattr(file, "raw", None), io.FileIO):
        return None
    status = os.fstat(file.fileno())
    return status.st_size - file.tell() if stat.S_ISREG(status.st_mode) else None


def read_array(
    file: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...], mmap: Any = None
) -> NDArray[Any]:
    """Read the next array, using no more memory than the data that is really there.

    With `mmap`, a mode of `numpy.memmap`, a matrix in a plain local file is mapped instead.
    """
    if min(map(operator.index, shape), default=0) < 0:
        raise ValueError(f"an array has the shape {shape}")
    size = math.prod(shape) * dtype.itemsize
    left = bytes_left(file)
    if left is not None and size > left:
        raise TruncatedFileError(f"it is cut short: an array needs {size} bytes, not {left}")
    if mmap and left and size and len(shape) > 1:
        start = file.tell()
        with open(file.name, "r+b" if mmap == "r+" else "rb") as mappable:
            if not os.path.sameopenfile(file.fileno(), mappable.fileno()):
                raise OSError(f"{file.name} was replaced while it was being loaded")
            matrix = np.memmap(mappable, dtype, mmap, start, shape)
        file.seek(start + size)
        return matrix
    data = np.empty(min(size, BLOCK_BYTES) if left is None else size, np.uint8)
    done = 0
    while done < size:
        if done == len(data):
            data.resize(min(size, 2 * done), refcheck=False)
        count = file.readinto(data[done : done + BLOCK_BYTES].data)  # type: ignore[attr-defined]
        if not count:
            raise TruncatedFileError(f"it is cut short: an array needs {size} bytes, not {done}")
        done += count
    return data.view(dtype).reshape(shape)


def write_array(file: IO[bytes], array: NDArray[Any]) -> None:
    """Write an array's items in C order, copying at most a block of them at a time."""
    rows = np.atleast_1d(array)
    if rows.size:
        step = max(1, BLOCK_BYTES // rows[:1].nbytes)
        for start in range(0, len(rows), step):
            file.write(np.ascontiguousarray(rows[start : start + step]).ravel().view(np.uint8).data)


def write_npy(file: IO[bytes], parts: Sequence[NDArray[np.float32]], width: int) -> None:
    """Write blocks of rows as one .npy matrix.

    `numpy.save` would bypass a compressor, and needs the rows in one more copy.
    """
    shape = sum(map(len, parts)), width
    np.lib.format.write_array_header_1_0(
        file, {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    )
    for part in parts:
        write_array(file, part)
