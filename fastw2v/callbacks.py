"""Running your own code between epochs."""

from typing import Any

from fastw2v.system.places import Place, StrPath


class StopTraining(Exception):
    """Raise this in a callback to end training early. `train` returns as usual."""


class CallbackAny2Vec:
    """Override the methods that you need. No worker is running while one is called."""

    def on_train_begin(self, model: Any) -> None:
        """Run before the first epoch of `model`."""

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch of `model`."""

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch of `model`."""

    def on_train_end(self, model: Any) -> None:
        """Run after the last epoch of `model`, also when a callback stopped training."""


class Checkpoint(CallbackAny2Vec):
    """Save the model to `path` after each epoch, for `load` and then `train(..., resume=True)`.

    The file is replaced atomically. Under MPI, rank 0 writes it.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = path

    def on_train_begin(self, model: Any) -> None:
        """Make sure that `model` can be saved."""
        if model._processes.is_first:
            Place(self.path).check_writable()

    def on_epoch_end(self, model: Any) -> None:
        """Save `model`."""
        if model._processes.is_first:
            model.save(self.path)
