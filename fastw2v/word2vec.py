"""Word vectors by CBOW or skip-gram, with gensim 4's interface."""

import logging
import secrets
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.callbacks import CallbackAny2Vec
from fastw2v.cores import resolve_workers
from fastw2v.files import StrPath
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model.fitting import TrainingMethods
from fastw2v.model.storage import StorageMethods
from fastw2v.model.vocabulary import VocabularyMethods
from fastw2v.text.corpus import Corpus
from fastw2v.text.readers import LineSentence, PathLineSentences, Text8Corpus
from fastw2v.text.vocabulary import TrimRule
from fastw2v.training import inference
from fastw2v.training.settings import whole
from fastw2v.training.sources import is_streamed

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

logger = logging.getLogger(__name__)


class Word2Vec(VocabularyMethods, TrainingMethods, StorageMethods):
    """A word2vec model, whose vectors are in `wv`. Given a corpus, it trains at once.

    `hashfxn`, `null_word` and `batch_words` are accepted for gensim's sake, and have no meaning.

    Args:
        sentences: Lists of tokens, in any iterable, or a `Corpus`.
        corpus_file: Instead, a file of one sentence a line, plain or compressed.
        vector_size: The length of each vector.
        alpha: The first learning rate: by default 0.05 for mean-mode CBOW without `hs`, or 0.025.
        window: The greatest distance from a word to its context.
        min_count: Rarer words are ignored.
        max_vocab_size: The same as `max_final_vocab`.
        sample: Words more frequent than this share of the corpus are randomly skipped.
        seed: Makes a run with one worker repeatable. None draws a seed.
        workers: Threads; None and -1 mean every usable core.
        min_alpha: The last learning rate.
        sg: 1 for skip-gram, 0 for CBOW.
        hs: 1 for hierarchical softmax.
        negative: Negative samples for each word; 0 turns negative sampling off.
        ns_exponent: Negatives are drawn in proportion to their counts to this power.
        cbow_mean: 1 for the mean of CBOW's context, 0 for its sum.
        epochs: Passes over the corpus.
        trim_rule: Called with a word, its count and `min_count`. It returns `RULE_KEEP`,
            `RULE_DISCARD` or `RULE_DEFAULT`, and is not saved.
        sorted_vocab: 1 puts frequent words first, 0 keeps the order of first appearance.
        compute_loss: Keep each epoch's loss in `loss_history`.
        callbacks: Called between epochs. They are not saved.
        comment: Yours to use.
        max_final_vocab: Raise `min_count` until at most this many words are kept.
        shrink_windows: Draw each word's window from 1 to `window`, which favours near words.
        backend: "auto", "simd", "blas", or a build's name such as "avx2".
        progress: Show a progress bar.
        comm: An mpi4py communicator, whose ranks then train one model together.
    """

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = 5,
        null_word: object = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Sequence[CallbackAny2Vec] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        backend: str = "auto",
        progress: bool = False,
        comm: Any = None,
    ) -> None:
        self._start_blank()
        self.comm = comm
        with self._cluster.ending_the_job_on_error():
            if alpha is None:
                alpha = 0.05 if cbow_mean and not (sg or hs or self._tagged) else 0.025
            self.vector_size, self.window, self.negative, self.epochs, seed, workers = map(
                whole, (vector_size, window, negative, epochs, seed, workers)
            )
            self.sg, self.cbow_mean, self.hs = sg, cbow_mean, hs
            self.shrink_windows, self.ns_exponent = shrink_windows, ns_exponent
            self.alpha, self.min_alpha, self.sample = alpha, min_alpha, sample or 0
            self.min_alpha_yet_reached = alpha
            self.min_count, self.sorted_vocab = min_count, sorted_vocab
            self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
            self.seed = self._cluster.agreed(secrets.randbits(63)) if seed is None else seed
            self.workers = (
                self._cluster.cores() if workers in (None, -1) else resolve_workers(workers)
            )
            self.compute_loss, self.progress = compute_loss, progress
            self.batch_words, self.comment = batch_words, comment
            self._settings()
            self.backend = backend
            self._make_tables()
            if sentences is None and corpus_file is None:
                self._trim_rule, self._callbacks = trim_rule, callbacks
                return
            text = self._text(sentences, corpus_file)
            if not is_streamed(text):
                text = self._encode(text)
            self.build_vocab(text, trim_rule=trim_rule)
            self.train(text, epochs=self.epochs, callbacks=callbacks)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, "
            f"alpha={self.alpha}>"
        )

    def predict_output_word(
        self, context_words_list: Iterable[Any], topn: int = 10
    ) -> list[tuple[Any, float]] | None:
        """List the likeliest words amid a context, with their share of a softmax over all words.

        The result is None if no word of the context is known.
        """
        if self._weights.sampled is None or self.layer1_size != self.vector_size:
            raise RuntimeError("predict_output_word needs a model trained with negative sampling")
        known = [word for word in context_words_list if word in self.wv]
        if not known:
            logger.warning("no word of the context is in the vocabulary")
            return None
        context = self.wv[known].sum(axis=0) / (len(known) if self.cbow_mean else 1)
        scores = (self.syn1neg @ context).astype(np.float64)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        best = np.argsort(-chances, kind="stable")[:topn]
        return [(self.wv.index_to_key[row], float(chances[row])) for row in best]

    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int | None = None,
        chunksize: object = None,
        queue_factor: object = None,
        report_delay: object = None,
    ) -> NDArray[np.float32]:
        """Give each sentence's log-likelihood under hierarchical softmax; unknown words drop out.

        `total_sentences` limits how many are read. The later arguments have no meaning here.
        """
        if not self.hs or self._tagged:
            raise RuntimeError("score needs a Word2Vec model trained with hs=1")
        corpus = Corpus(
            sentences if total_sentences is None else islice(sentences, total_sentences)
        )
        workers = resolve_workers(self.workers)
        return inference.score(self._network(), corpus, self.wv.key_to_index, workers)

    def init_sims(self, replace: bool = False) -> None:
        """Scale the vectors to length 1 if `replace` is true. Queries never need this."""
        for name in self._tables if replace else ():
            getattr(self, name).unit_normalize_all()

    def _make_tables(self) -> None:
        self.wv = KeyedVectors(self.vector_size)
