"""Running your own code between epochs."""

from typing import Any

from fastw2v.files import StrPath
from fastw2v.formats.atomic import check_writable


class StopTraining(Exception):
    """Raise this in a callback to end training early. `train` returns as usual."""


class CallbackAny2Vec:
    """Override the methods that you need. No worker is running while one is called."""

    def on_train_begin(self, model: Any) -> None:
        """Run before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch."""

    def on_train_end(self, model: Any) -> None:
        """Run after the last epoch, also when a callback stopped training."""


class Checkpoint(CallbackAny2Vec):
    """Save the model after each epoch, for `load` and then `train(..., resume=True)`.

    The file is replaced atomically. Under MPI, rank 0 writes it.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = path

    def on_train_begin(self, model: Any) -> None:
        """Make sure that the file can be written."""
        if _is_first_rank(model):
            check_writable(self.path)

    def on_epoch_end(self, model: Any) -> None:
        """Save the model."""
        if _is_first_rank(model):
            model.save(self.path)


def _is_first_rank(model: Any) -> bool:
    return model.comm is None or model.comm.rank == 0
