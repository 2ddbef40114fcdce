"""Arrays that are built piece by piece, and move to disk when they grow large."""

import mmap
from typing import IO, Any
lazy import tempfile

import numpy as np
from numpy.typing import DTypeLike, NDArray

SPILL_BYTES = 8 << 20


class Spool:
    """Collects pieces of one array: in memory at first, then in a nameless temporary file."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = dtype
        self._pieces: list[bytes] = []
        self._file: IO[bytes] | None = None
        self.size = 0

    def __enter__(self) -> Spool:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            self._file.close()

    def append(self, piece: NDArray[Any]) -> None:
        """Add a contiguous array of the spool's type to the end."""
        self.size += len(piece)
        if self._file is None and self.size * piece.itemsize <= SPILL_BYTES:
            self._pieces.append(piece.tobytes())
            return

        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="fastw2v-")  # noqa: SIM115
                self._file.writelines(self._pieces)
                self._pieces.clear()
            self._file.write(piece.data)
            self._file.flush()
        except OSError as error:
            raise OSError(
                error.errno,
                f"cannot keep the encoded corpus in {tempfile.gettempdir()} ({error.strerror}): "
                "set TMPDIR to a folder with room for 4 bytes a token",
            ) from error

    def array(self) -> NDArray[Any]:
        """Return everything appended as one read-only array, which outlives the spool."""
        if self._file is None:
            return np.frombuffer(b"".join(self._pieces), self._dtype)
        return np.frombuffer(
            mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ), self._dtype
        )
