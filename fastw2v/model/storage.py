"""What a model saves and pickles, and how one of gensim's becomes one of ours."""

from typing import Any, ClassVar

import numpy as np

from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model.base import ModelBase
from fastw2v.persistence import Saveable
from fastw2v.training.backends import backend_names
from fastw2v.training.huffman import Tree
from fastw2v.training.schedule import Run
from fastw2v.training.settings import NAMES
from fastw2v.training.weights import Weights

_SESSION = ("comm", "_texts", "_trim_rule", "_callbacks")
_RECORDS = (
    "workers",
    "compute_loss",
    "progress",
    "min_alpha_yet_reached",
    "batch_words",
    "raw_vocab",
    "effective_min_count",
    "corpus_count",
    "corpus_total_words",
    "train_count",
    "total_train_time",
    "running_training_loss",
    "loss_history",
)
# Attributes of gensim's models that are its own workings, and not its user's.
_GENSIM_WORKINGS = frozenset(
    {
        "callbacks",
        "cum_table",
        "hashfxn",
        "layer1_size",
        "load",
        "null_word",
        "random",
        "syn1",
        "syn1neg",
    }
)
_GENSIM_PADDING_KEY = "\0"


class StorageMethods(ModelBase, Saveable):
    """Saving, loading and pickling."""

    _tables: ClassVar[tuple[str, ...]] = ("wv",)
    _managed = (*_SESSION, "_weights", "_epochs_trained", "_run", "_backend")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _SESSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start_session()
        vars(self).update(state)
        self._ask_for_backend(self._backend)

    def _ask_for_backend(self, request: str) -> None:
        """Keep the choice that was made on another machine, if this one can run it."""
        self._backend = request if request in backend_names() else "auto"

    def _state(self) -> dict[str, Any]:
        names = [name for name in (*self._tables, *NAMES, *_RECORDS) if name in vars(self)]
        weights = self._weights
        return {
            **{name: _plain(getattr(self, name)) for name in names},
            "backend": self._backend,
            "epochs_trained": self._epochs_trained,
            "run": self._run and list(self._run),
            "sampled_outputs": weights.sampled,
            "tree_outputs": weights.nodes,
            "tree": weights.tree and weights.tree.links,
            "padding": weights.padding,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._start_blank()
        self._ask_for_backend(state.pop("backend"))
        self._epochs_trained = int(state.pop("epochs_trained"))
        run, links = state.pop("run"), state.pop("tree")
        self._run = run and Run(*run)
        self._weights = Weights(
            sampled=state.pop("sampled_outputs"),
            nodes=state.pop("tree_outputs"),
            tree=None if links is None else Tree(np.array(links)),
            padding=state.pop("padding"),
        )
        vars(self).update(state)
        self._check_restored()

    def _restore_gensim(self, fields: dict[str, Any]) -> None:
        self._start_blank()
        self.progress, self.shrink_windows = False, True  # The second is new in gensim 4.1.
        vars(self).update(
            (name, _plain(value))
            for name, value in fields.items()
            if name not in _GENSIM_WORKINGS and not name.startswith("__")
        )
        self.raw_vocab = dict(self.raw_vocab or {})
        self.seed, self.sample = self.seed or 0, self.sample or 0  # Either may be None there.
        self._epochs_trained = self.train_count * self.epochs
        self._check_restored()
        codes, points, _ = (self.wv.expandos.pop(a, None) for a in ("code", "point", "sample_int"))
        if not len(self.wv):
            return
        self._weights = weights = Weights(sampled=fields.get("syn1neg"))
        if "syn1" in fields and codes is not None and points is not None:
            weights.tree, weights.nodes = _gensim_tree(codes, points, fields["syn1"])
        if fields.get("null_word") and _GENSIM_PADDING_KEY in self.wv.key_to_index:
            self._take_padding(self.wv.key_to_index[_GENSIM_PADDING_KEY])
        weights.grow(self.wv.expandos["count"], self._settings())

    def _take_padding(self, row: int) -> None:
        """Move the vector that pads `dm_concat` out of the vocabulary, where gensim keeps it."""
        wv, weights = self.wv, self._weights
        weights.padding = np.array(wv.vectors[row : row + 1])
        others = np.delete(np.arange(len(wv)), row)
        keys = [wv.index_to_key[other] for other in others]
        self.wv = wv.vectors_for_all(keys, copy_vecattrs=True)
        if weights.sampled is not None:
            weights.sampled = weights.sampled[others]
        if weights.tree is not None and weights.nodes is not None:
            weights.tree, nodes = weights.tree.without_leaf(row)
            weights.nodes = weights.nodes[nodes]

    def _check_restored(self) -> None:
        if not all(isinstance(getattr(self, name), KeyedVectors) for name in self._tables):
            raise ValueError("its vectors are missing")
        self._settings()


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _gensim_tree(codes: Any, points: Any, weights: Any) -> tuple[Tree, Any]:
    """Rebuild a tree from each word's branches and nodes. gensim numbers the root last."""
    size = len(codes)
    lengths = np.fromiter(map(len, codes), np.int64)
    nodes = size - 2 - np.concatenate(list(points)).astype(np.int64)
    steps = 2 * nodes + np.concatenate(list(codes)).astype(np.int64)
    links = np.full((2, size), -1, np.int32)
    if size > 1:
        links[0] = steps[np.cumsum(lengths) - 1]
        links[1, nodes[1:]] = steps[:-1]
        links[1, 0] = -1
    return Tree(links), np.concatenate([weights[: size - 1][::-1], weights[size - 1 :]])
