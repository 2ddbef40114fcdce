"""A model's attributes, and the way from them to the training core."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from fastw2v.callbacks import CallbackAny2Vec
from fastw2v.cores import resolve_workers
from fastw2v.files import StrPath
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.text.readers import LineSentence
from fastw2v.text.vocabulary import TrimRule
from fastw2v.training.backends import choose_backend
from fastw2v.training.cluster import Cluster
from fastw2v.training.network import Matrix, Network
from fastw2v.training.schedule import Run
from fastw2v.training.settings import Settings
from fastw2v.training.sources import Encoded, TextCache
from fastw2v.training.weights import Weights


class ModelBase:
    """Settings are plain attributes. They may be changed, and are checked when they are used."""

    _tagged: ClassVar[bool] = False

    wv: KeyedVectors
    vector_size: int
    window: int
    shrink_windows: bool
    sg: int
    cbow_mean: int
    hs: int
    negative: int
    ns_exponent: float
    sample: float
    alpha: float
    min_alpha: float
    min_alpha_yet_reached: float  # the rate at which the latest epoch ended
    epochs: int
    seed: int
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: int
    workers: int
    compute_loss: bool
    progress: bool

    def _start_blank(self) -> None:
        """Set everything that is not a setting or a table of vectors."""
        self.comment: Any = None
        self.raw_vocab: dict[Any, int] = {}
        self.effective_min_count = 0
        self.corpus_count = self.corpus_total_words = 0
        self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.loss_history: list[float] = []
        self._weights = Weights()
        self._epochs_trained = 0
        self._run: Run | None = None
        self._backend = "auto"
        self._start_session()

    def _start_session(self) -> None:
        """Set what belongs to this process, and is neither saved nor pickled."""
        self.comm: Any = None
        self._texts = TextCache()
        self._trim_rule: TrimRule | None = None
        self._callbacks: Sequence[CallbackAny2Vec] = ()

    @property
    def backend(self) -> str:
        """The code that does the arithmetic, such as "avx2" or "blas". It can be assigned."""
        return choose_backend(self._backend, self.vector_size).name

    @backend.setter
    def backend(self, request: str) -> None:
        choose_backend(request, self.vector_size)
        self._backend = request

    @property
    def layer1_size(self) -> int:
        """The length of an output row."""
        return self._settings().width

    @property
    def syn1neg(self) -> Matrix:
        """The output weights of negative sampling, a row for each word."""
        if self._weights.sampled is None:
            raise AttributeError("syn1neg exists after build_vocab, if negative is above 0")
        return self._weights.sampled

    @syn1neg.setter
    def syn1neg(self, matrix: Matrix) -> None:
        self._weights.sampled = matrix

    @property
    def syn1(self) -> Matrix:
        """The output weights of hierarchical softmax, a row for each node from the root down."""
        if self._weights.nodes is None:
            raise AttributeError("syn1 exists after build_vocab, if hs is 1")
        return self._weights.nodes

    @syn1.setter
    def syn1(self, matrix: Matrix) -> None:
        self._weights.nodes = matrix

    @property
    def _tags(self) -> KeyedVectors | None:
        return None

    @property
    def _cluster(self) -> Cluster:
        return Cluster(self.comm)

    def _settings(self) -> Settings:
        return Settings.of(self, self._tagged)

    def _network(self, to_train: bool = False) -> Network:
        if not len(self.wv):
            raise RuntimeError(
                f"the vocabulary is empty: no word occurs min_count={self.min_count} times"
                if self.corpus_total_words
                else "the vocabulary is empty: the text has no words, or build_vocab was not called"
            )
        if not self._weights.exist:
            raise ValueError(
                "these vectors have no output weights yet: call build_vocab(corpus, update=True)"
            )
        if len(self.wv.expandos.get("count", ())) != len(self.wv):
            self.wv.allocate_vecattrs(["count"], [np.int64])
        describe = self._weights.network_to_train if to_train else self._weights.network
        return describe(self._settings(), self._backend, self.wv, self._tags)

    def _text(self, corpus: Iterable[Any] | None, corpus_file: StrPath | None) -> Iterable[Any]:
        """Turn the two ways of giving text into one."""
        if corpus is not None and corpus_file is None:
            return corpus
        if corpus is None and corpus_file is not None:
            return self._file_reader(os.fspath(corpus_file))
        raise TypeError("give either a corpus or corpus_file, and not both")

    def _file_reader(self, path: StrPath) -> Iterable[Any]:
        return LineSentence(path, share=self._cluster.share)

    def _encode(self, text: Iterable[Any]) -> Encoded:
        return self._texts.encode(text, self._tagged, resolve_workers(self.workers))
