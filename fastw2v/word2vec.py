"""Word vectors by CBOW or skip-gram, with gensim 4's interface."""

import logging
import os
import secrets
import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import KW_ONLY, InitVar, dataclass, replace
from itertools import islice
from numbers import Real
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
lazy from tqdm.auto import tqdm

from fastw2v.callbacks import CallbackAny2Vec, StopTraining
from fastw2v.corpus.encoded import Corpus, Sentences
from fastw2v.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
from fastw2v.corpus.sources import Supply, is_tokenized, supply_of
from fastw2v.formats.saving import Saveable
from fastw2v.kernel.backends import backend_names, choose_backend
from fastw2v.kernel.network import Combine, Matrix, Mode, Network
from fastw2v.kernel.sampling import Purpose, Sampler, random_stream
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model import vocabulary
from fastw2v.model.events import announce, listed_callbacks
from fastw2v.model.feeding import Batcher, Encoded, TextCache, corpus_of, keyed
from fastw2v.model.run import PLAIN_RATE, Run, cbow_rate
from fastw2v.model.settings import (
    Number,
    Resolved,
    Rule,
    Switch,
    Whole,
    check_settings,
    rules_of,
    whole,
)
from fastw2v.model.vocabulary import Selection, TrimRule
from fastw2v.model.weights import Weights, locks_of
from fastw2v.parallel import inference
from fastw2v.parallel.hogwild import Hogwild
from fastw2v.parallel.rounds import Rounds
from fastw2v.parallel.trainer import Batch, DivergenceError, Processes, Tally, Trainer
from fastw2v.system.places import StrPath
from fastw2v.system.renamed import Removed, renamed
from fastw2v.system.threads import MAX_WORKERS, resolve_workers
from fastw2v.vectors.table import MAX_VECTOR_SIZE, NOT_YET_TRAINED
lazy from fastw2v.parallel.mpi import Ranks

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

logger = logging.getLogger(__name__)

# What a model remembers of its training. These attributes are saved beside the settings.
_RECORDS = (
    *("raw_vocab", "effective_min_count", "corpus_count", "corpus_total_words", "train_count"),
    *("total_train_time", "running_training_loss", "loss_history", "min_alpha_yet_reached"),
)
# Settings that a stored model may lack.
_LATER_SETTINGS: dict[str, Any] = {"deterministic": False}


@renamed(size="vector_size", iter="epochs")
@dataclass(eq=False, repr=False)
class Word2Vec(Saveable):
    """A word2vec model, whose vectors are in `wv`. Given a corpus, it trains at once.

    `hashfxn`, `null_word` and `batch_words` are accepted for gensim's sake, and have no meaning.
    Settings are attributes. They may be changed, and are checked when they are used.

    Args:
        sentences: Lists of tokens, in any iterable, or a `Corpus`.
        corpus_file: Instead, a file of one sentence a line, plain or compressed.
        vector_size: The length of each vector.
        alpha: The first learning rate. By default it is 0.025, and up to twice that for mean-mode
            CBOW without `hs` where most words are rare.
        window: The greatest distance from a word to its context.
        min_count: Rarer words are ignored.
        max_vocab_size: The same as `max_final_vocab`.
        sample: Words more frequent than this share of the corpus are randomly skipped.
        seed: Makes a run repeatable, with one worker or `deterministic`. None draws a seed.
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
        deterministic: Give the same bits at any number of workers, at some cost in speed.
        progress: Show a progress bar.
        comm: An mpi4py communicator, whose ranks then train one model together.

    >>> model = Word2Vec([["cats", "chase", "mice"], ["dogs", "chase", "cats"]] * 100)
    >>> model.wv["cats"].shape
    (100,)
    """

    sentences: InitVar[Iterable[Any] | None] = None
    corpus_file: InitVar[StrPath | None] = None
    vector_size: Annotated[int, Whole(1, MAX_VECTOR_SIZE)] = 100
    alpha: Annotated[Resolved[float, float | None], Number(0, optional=True)] = Resolved(
        None, lambda model, alpha: model._default_alpha() if alpha is None else alpha
    )
    window: Annotated[int, Whole(0, 1_000_000_000)] = 5
    min_count: Annotated[int, Number(0)] = 5
    max_vocab_size: Annotated[int | None, Number(1, optional=True)] = None
    sample: Annotated[float, Number(0)] = 1e-3
    seed: Annotated[int | None, Whole(-(2**63))] = 1
    workers: Annotated[Resolved[int, int | None], Whole(-1, MAX_WORKERS, optional=True)] = Resolved(
        None,
        lambda model, workers: resolve_workers(model._cores if workers in (None, -1) else workers),
    )
    min_alpha: Annotated[float, Number(0)] = 0.0001
    sg: Annotated[int, Switch()] = 0
    hs: Annotated[int, Switch()] = 0
    negative: Annotated[int, Whole(0, 1000)] = 5
    ns_exponent: Annotated[float, Number(-100, 100)] = 0.75
    cbow_mean: Annotated[int, Switch()] = 1
    hashfxn: InitVar[object] = None
    epochs: Annotated[int, Whole(1)] = 5
    null_word: InitVar[object] = 0
    trim_rule: InitVar[TrimRule | None] = None
    sorted_vocab: Annotated[int, Switch()] = 1
    batch_words: Annotated[int, Rule()] = 10000
    compute_loss: Annotated[bool, Rule()] = False
    callbacks: InitVar[Sequence[CallbackAny2Vec] | None] = ()
    comment: Any = None
    max_final_vocab: Annotated[int | None, Number(1, optional=True)] = None
    shrink_windows: Annotated[bool, Switch()] = True
    _: KW_ONLY
    backend: Annotated[Resolved[str, str], Rule()] = Resolved(
        "auto", lambda model, request: choose_backend(request, model.vector_size).name
    )
    deterministic: Annotated[bool, Switch()] = False
    progress: Annotated[bool, Rule()] = False
    comm: Any = None

    _tables: ClassVar[tuple[str, ...]] = ("wv",)
    _managed: ClassVar[tuple[str, ...]] = (
        *("comm", "_texts", "_trim_rule", "_callbacks", "_cores"),  # Of this process alone.
        *("_weights", "_epochs_trained", "_run", "_why_empty"),
    )

    iter = Removed("epochs")
    most_similar = Removed("model.wv.most_similar")
    similarity = Removed("model.wv.similarity")

    def _start_blank(self) -> None:
        """Set everything that is not a setting or a table of vectors."""
        self.raw_vocab: dict[Any, int] = {}
        self.effective_min_count = self.corpus_count = self.corpus_total_words = 0
        self.total_train_time = self.running_training_loss = self.min_alpha_yet_reached = 0.0
        self.loss_history: list[float] = []
        self.train_count = self._epochs_trained = 0
        self._weights, self._texts = Weights(), TextCache()
        self._run: Run | None = None
        self._trim_rule: TrimRule | None = None
        self._callbacks: list[Any] = []
        self._cores: int | None = None  # This MPI rank's share of its machine.
        self._why_empty = ""

    def __post_init__(
        self,
        sentences: Iterable[Any] | None,
        corpus_file: StrPath | None,
        hashfxn: object,
        null_word: object,
        trim_rule: TrimRule | None,
        callbacks: Sequence[CallbackAny2Vec] | None,
    ) -> None:
        self._start_blank()
        with (processes := self._processes).failing_together():
            for name, rule in rules_of(self).items():
                if isinstance(rule, Whole):
                    vars(self)[name] = whole(vars(self)[name])
            self.sample = self.sample or 0
            if self.seed is None:
                self.seed = processes.gathered(secrets.randbits(63))[0]
            if processes.share:
                self._cores = processes.cores()
            callbacks = listed_callbacks(callbacks)
            self._mode()
            logger.debug("%d workers on the %s backend", self.workers, self.backend)
            self.min_alpha_yet_reached = self.alpha
            self.wv = KeyedVectors(self.vector_size)
            if sentences is None and corpus_file is None:
                self._trim_rule, self._callbacks = trim_rule, callbacks
                return
            text = self._text(sentences, corpus_file)
            if supply_of(text) is not Supply.STREAM:
                text = self._encode(text)
            self.build_vocab(text, trim_rule=trim_rule)
            self.train(text, epochs=self.epochs, callbacks=callbacks)
            self._texts.release()

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, "
            f"alpha={self.alpha}>"
        )

    syn1neg = Weights.attribute("sampled", "The output weights of negative sampling, by word.")
    syn1 = Weights.attribute("nodes", "The output weights of hierarchical softmax, root first.")

    @property
    def layer1_size(self) -> int:
        """The length of an output row."""
        return self._mode().width

    @renamed(sentences="corpus_iterable", documents="corpus_iterable")
    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        progress_per: object = None,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **options: Any,
    ) -> None:
        """Count the words of `corpus_iterable` or `corpus_file`, and give the frequent ones rows.

        This is `scan_vocab`, `prepare_vocab` and `prepare_weights` in turn; `update`,
        `keep_raw_vocab`, `trim_rule` and `options` go to the second. `progress_per` has no meaning.
        """
        with self._processes.failing_together():
            self._mode()
            self.scan_vocab(corpus_iterable, corpus_file)
            self.prepare_vocab(update, keep_raw_vocab, trim_rule, **options)
            self.prepare_weights(update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Do as `build_vocab` does, given the `word_freq` of a text of `corpus_count` sentences.

        `keep_raw_vocab`, `trim_rule` and `update` are as for `prepare_vocab`.
        """
        self.raw_vocab = dict(word_freq)
        self.corpus_count, self.corpus_total_words = corpus_count or 0, sum(word_freq.values())
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def scan_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: StrPath | None = None,
        progress_per: object = None,
        workers: object = None,
        trim_rule: object = None,
    ) -> tuple[int, int]:
        """Count the words of `corpus_iterable` or `corpus_file` into `raw_vocab`.

        Return the numbers of words and of sentences. Nothing is pruned while counting, so
        `progress_per`, `workers` and `trim_rule` have no meaning here.
        """
        corpus = self._scan(self._encode(self._text(corpus_iterable, corpus_file)))
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        self.raw_vocab = self._processes.pooled_counts(counts)
        self.corpus_total_words = sum(self._processes.gathered(len(corpus.tokens)))
        self.corpus_count = sum(self._processes.gathered(len(corpus)))
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words of `raw_vocab` that get vectors, and return figures on the choice.

        With `update` they are added to what the model has; otherwise it starts afresh. `raw_vocab`
        is emptied unless `keep_raw_vocab`. `trim_rule` is as for the constructor. `min_count` and
        `sample` replace the model's own. A `dry_run` changes nothing.
        """
        min_count = self.min_count if min_count is None else min_count
        sample = self.sample if sample is None else sample
        check_settings(self, min_count=min_count, sample=sample)
        limits = self.max_vocab_size, self.max_final_vocab, vocabulary.MAX_WORDS
        most, rule = int(min(filter(None, limits))), trim_rule or self._trim_rule
        counted = vocabulary.keyed_as(self.wv, self.raw_vocab) if update else self.raw_vocab
        chosen = vocabulary.select_words(counted, min_count, most, rule, bool(self.sorted_vocab))
        report = chosen.report(len(counted), sample)
        if dry_run:
            return report
        self.min_count, self.sample, self.effective_min_count = min_count, sample, chosen.min_count
        if update and len(self.wv):
            self._add_keys(self.wv, chosen.words, Purpose.WORDS)
            counts = vocabulary.counts_by_row(self.wv, counted)
            if self._weights.exist:  # Counts that came with pretrained vectors are of another text.
                counts += self.wv.expandos["count"]
            self.wv.expandos["count"] = counts
        else:
            self._start_over(chosen)
        logger.info("kept %d of %d distinct words", len(chosen.words), len(self.raw_vocab))
        if not keep_raw_vocab:
            self.raw_vocab = {}
        return report

    def prepare_weights(self, update: bool = False) -> None:
        """Give output weights to the words that have none, whatever `update` is."""
        self._grow_weights()

    def update_weights(self) -> None:
        """Do as `prepare_weights` does."""
        self.prepare_weights()

    def init_weights(self) -> None:
        """Forget all training, and keep the vocabulary."""
        self.reset_from(self)

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take a copy of the vocabulary of `other_model`, with untrained vectors."""
        wv = other_model.wv
        self._start_over(Selection(wv.index_to_key, wv.expandos["count"].copy(), 0))
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words
        self.prepare_weights()

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Return `report`, plus the bytes of each part for `vocab_size` words and their "total"."""
        words = vocab_size or len(self.wv)
        report = {**(report or {}), "vocab": words * vocabulary.BYTES_PER_KEY}
        report["vectors"] = words * self.vector_size * 4
        for name, is_used in (("syn1", self.hs), ("syn1neg", self.negative)):
            if is_used:
                report[name] = words * self.layer1_size * 4
        return {**report, "total": sum(report.values())}

    @renamed(sentences="corpus_iterable", documents="corpus_iterable")
    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: StrPath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: object = None,
        queue_factor: object = None,
        report_delay: object = None,
        compute_loss: bool | None = None,
        callbacks: Sequence[CallbackAny2Vec] | None = (),
        *,
        progress: bool | None = None,
        resume: bool = False,
    ) -> tuple[int, int]:
        """Train on a corpus, and return the numbers of words that were trained and read.

        An argument that is left out takes the model's setting, and one that is given holds for
        this call alone. `word_count`, `queue_factor` and `report_delay` have no meaning here.

        Args:
            corpus_iterable: Sentences, or for Doc2Vec documents, in any iterable.
            corpus_file: Instead, a file with one on each line.
            total_examples: The sentences in an epoch, if the corpus changes on each pass.
            total_words: The same in words. Any other corpus is counted.
            epochs: Passes over the corpus.
            start_alpha: The first learning rate.
            end_alpha: The last learning rate.
            compute_loss: Keep `loss_history` and `get_latest_training_loss`.
            callbacks: Called between epochs.
            progress: Show a progress bar.
            resume: Run the remaining epochs of the last call, at the rates that they would have
                had. The model may have been saved and loaded since.

        Raises:
            DivergenceError: The learning rate was too high.
        """
        with (processes := self._processes).failing_together(), ExitStack() as stack:
            text = self._text(corpus_iterable, corpus_file)
            callbacks = listed_callbacks(callbacks) or self._callbacks
            self._network(to_train=True)
            if not resume:
                run = Run.checked(self.epochs if epochs is None else epochs, start_alpha, end_alpha)
            elif self._run is None:
                raise ValueError("there is nothing to resume: this model has not started training")
            else:
                run = self._run
            local = Rounds if self.deterministic else Hogwild
            read, words = self._texts.epochs(
                text,
                self._batcher(),
                self._encode,
                total_words,
                total_examples,
                processes,
                local.needs_whole_text,
            )
            run = run.over(words)
            advance: Callable[[int], object] = int
            if (self.progress if progress is None else progress) and processes.is_first:
                total = words and words * (run.epochs - run.done)
                bar = tqdm(total=total, desc="training", unit=" words", unit_scale=True)
                advance = stack.enter_context(bar).update
            keeps_loss = self.compute_loss if compute_loss is None else compute_loss
            trainer = processes.trainer(local(self.workers, keeps_loss, advance))
            if not self._epochs_trained:
                self.wv._tokenized = is_tokenized(text)
            self._mark_untrained(has_begun=True)
            tally = self._train_epochs(run, trainer, read, callbacks)
        if self._run != run and not tally.examples:
            message = (
                "none of the %d words read was trained: all were unknown, or skipped by `sample`"
            )
            logger.warning(message, tally.tokens)
        return tally.examples, tally.tokens

    def get_latest_training_loss(self) -> float:
        """Return the loss summed over the latest call to `train` so far; see `loss_history`."""
        return self.running_training_loss

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10
    ) -> list[tuple[Any, float]] | None:
        """Return the `topn` likeliest words amid `context_words_list`; None if it is all unknown.

        Each comes with its share of a softmax over all words.
        """
        if self._weights.sampled is None or self.layer1_size != self.vector_size:
            raise RuntimeError("predict_output_word needs a model trained with negative sampling")
        known = self.wv._known(context_words_list)
        if not known:
            logger.warning("no word of the context is in the vocabulary")
            return None
        context = self.wv[known].sum(axis=0) / (len(known) if self.cbow_mean else 1)
        scores = (self._weights.sampled @ context).astype(np.float64)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        best = np.argsort(-chances, kind="stable")[:topn]
        return [(self.wv.index_to_key[row], float(chances[row])) for row in best]

    def score(
        self,
        sentences: Sentences,
        total_sentences: int | None = None,
        chunksize: object = None,
        queue_factor: object = None,
        report_delay: object = None,
    ) -> Matrix:
        """Return the log-likelihood of each of `sentences`, or of the first `total_sentences`.

        It needs `hs=1`, and leaves out unknown words. `chunksize`, `queue_factor` and
        `report_delay` have no meaning here.
        """
        if not self.hs or self._tags is not None:
            raise RuntimeError("score needs a Word2Vec model trained with hs=1")
        text = sentences if total_sentences is None else islice(sentences, total_sentences)
        corpus = keyed(Corpus(text), self.wv)
        return inference.score(self._network(), corpus, self.wv.key_to_index, self.workers)

    def init_sims(self, replace: bool = False) -> None:
        """Scale the vectors to length 1 if `replace` is true. Queries never need this."""
        for name in self._tables if replace else ():
            getattr(self, name).unit_normalize_all()

    # What sets this kind of model apart. A subclass for another kind overrides these.

    @property
    def _tags(self) -> KeyedVectors | None:
        return None

    def _mode(self) -> Mode:
        """Check the settings, and tell the kernel which rows make up an example."""
        check_settings(self)
        if not (self.hs or self.negative):
            raise ValueError("nothing would be trained: set negative above 0, or hs=1")
        if not self.window and self._needs_window():
            raise ValueError("window must be at least 1; got 0")
        combine = Combine.EACH if self.sg else Combine.MEAN if self.cbow_mean else Combine.SUM
        size, shrink = int(self.vector_size), bool(self.shrink_windows)
        return Mode(combine, int(self.window), shrink, int(self.negative), size)

    def _needs_window(self) -> bool:
        return True

    def _mark_untrained(self, has_begun: bool) -> None:
        """Tell each table whether training leaves its vectors as they started, and why."""
        for name in self._tables:
            getattr(self, name)._untrained = "" if has_begun else NOT_YET_TRAINED

    def _default_alpha(self) -> float:
        if self.sg or self.hs or not self.cbow_mean:
            return PLAIN_RATE
        if not (self._weights.exist and len(self.wv)):
            return cbow_rate(None, 0)
        run = self._run  # Earlier calls count too, as a loop of single epochs is one long run.
        epochs = self.epochs if run is None else self._epochs_trained - run.done + run.epochs
        return cbow_rate(self._sampler(), epochs)

    def _read(self, path: StrPath) -> Iterable[Any]:
        return LineSentence(path, tokenize=self.wv._tokenized, share=self._processes.share)

    def _batcher(self) -> Batcher:
        return Batcher(self.wv, None, None)

    def _scan(self, encoded: Encoded) -> Corpus:
        return corpus_of(encoded)

    def _start_over(self, chosen: Selection) -> None:
        if len(self.wv):  # The old table may be the user's own, or still in their hands.
            tokenized, self.wv = self.wv._tokenized, KeyedVectors(self.vector_size)
            self.wv._tokenized = tokenized
        self._why_empty = chosen.why_empty
        self._add_keys(self.wv, chosen.words, Purpose.WORDS)
        self.wv.expandos["count"] = chosen.counts
        self._weights, self._epochs_trained, self._run, self.loss_history = Weights(), 0, None, []

    # What every kind of model shares.

    @property
    def _processes(self) -> Processes:
        return Processes() if self.comm is None or self.comm.size == 1 else Ranks(self.comm)

    def _text(self, corpus: Iterable[Any] | None, corpus_file: StrPath | None) -> Iterable[Any]:
        if corpus is not None and corpus_file is None:
            return corpus
        if corpus is None and corpus_file is not None:
            return self._read(os.fspath(corpus_file))
        raise TypeError("give either a corpus or corpus_file, and not both")

    def _encode(self, text: Iterable[Any]) -> Encoded:
        return self._texts.encode(text, self._tags is not None, self.workers)

    def _add_keys(self, table: KeyedVectors, keys: Iterable[Any], purpose: Purpose) -> None:
        vocabulary.add_keys(table, keys, self.vector_size, random_stream(self.seed, purpose))

    def _grow_weights(self) -> None:
        if len(self.wv):
            stream = random_stream(self.seed, Purpose.PADDING)
            self._weights.grow(self.wv, self._counts(), self._mode(), bool(self.hs), stream)

    def _counts(self) -> NDArray[np.int64]:
        if len(self.wv.expandos.get("count", ())) != len(self.wv):
            self.wv.allocate_vecattrs(["count"], [np.int64])
        return self.wv.expandos["count"]

    def _sampler(self) -> Sampler:
        return self._weights.sampler(self._counts(), self.sample, self.ns_exponent)

    def _network(self, to_train: bool = False) -> Network:
        wv, tags, weights, mode = self.wv, self._tags, self._weights, self._mode()
        if not len(wv):
            reason = self._why_empty or "the text has no words, or build_vocab was not called"
            raise RuntimeError(f"the vocabulary is empty: {reason}")
        if not weights.exist:
            raise ValueError(
                "the model has word vectors but no output weights (syn1neg, syn1): to start those "
                "afresh, call build_vocab(corpus, update=True) and then train"
            )
        if getattr(weights.padding, "shape", None) != (1, self.vector_size):
            raise ValueError(f"vector_size is {self.vector_size}, but the model has another")
        if to_train:
            self._grow_weights()
            weights.make_writable(*(getattr(self, name) for name in self._tables))
        sampler = self._sampler()
        backend = choose_backend(self.backend, self.vector_size)
        network = weights.network(mode, backend, sampler, bool(self.hs), wv, tags)
        if not to_train:
            return network
        tag_locks = None if tags is None else locks_of(tags)
        return replace(network, word_locks=locks_of(wv), tag_locks=tag_locks)

    def _train_epochs(
        self,
        run: Run,
        trainer: Trainer,
        read: Callable[[], Iterable[Batch]],
        callbacks: list[CallbackAny2Vec],
    ) -> Tally:
        def call_back(event: str) -> None:
            announce(event, self, callbacks, self._processes, StopTraining)

        self._run, tallies = run, []
        if not run.done:
            self.running_training_loss = 0.0
        with suppress(StopTraining):
            call_back("on_train_begin")
            while run.done < run.epochs:
                call_back("on_epoch_begin")
                tallies.append(self._train_epoch(run, trainer, read))
                self._run = run = run._replace(done=run.done + 1)
                call_back("on_epoch_end")
        self.train_count += 1
        with suppress(StopTraining):
            call_back("on_train_end")
        return Tally.sum(tallies)

    def _train_epoch(
        self, run: Run, trainer: Trainer, read: Callable[[], Iterable[Batch]]
    ) -> Tally:
        started = time.perf_counter()
        network = self._network(to_train=True)  # A callback may have replaced an array.
        stream = random_stream(self.seed, Purpose.EPOCHS, self._epochs_trained)
        schedule = run.next_epoch(self.alpha, self.min_alpha, stream, self._epochs_trained)
        tally = trainer.train(network, read(), schedule)
        if tally.divergences:
            raise DivergenceError(
                f"training diverged in epoch {run.done + 1}, at alpha={schedule.first_rate:g}: "
                "start again with a lower alpha, or look for NaN in vectors that you assigned"
            )
        seconds = time.perf_counter() - started
        self._epochs_trained += 1
        self.min_alpha_yet_reached = schedule.last_rate
        self.total_train_time += seconds
        if trainer.keeps_loss:
            self.running_training_loss += tally.loss
            self.loss_history.append(tally.loss)
        logger.info(
            "epoch %d of %d: trained %d of %d words in %.2f s",
            *(run.done + 1, run.epochs, tally.examples, tally.tokens, seconds),
        )
        return tally

    def _state(self) -> dict[str, Any]:
        names = (*self._tables, *rules_of(self), *_RECORDS)
        return {
            **{name: vars(self)[name] for name in names},
            **self._weights.state(),
            "epochs_trained": self._epochs_trained,
            "run": self._run and list(self._run),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        state = _LATER_SETTINGS | state
        self._start_blank()
        self._weights, self._epochs_trained = (
            Weights.taken_from(state),
            int(state["epochs_trained"]),
        )
        self._run = None if state["run"] is None else Run.restored(*state["run"])
        for name in _RECORDS:
            blank = vars(self)[name]
            kind = type(blank) if isinstance(blank, list | dict) else Real
            if not isinstance(state.setdefault(name, blank), kind):
                raise ValueError(f"its {name} is damaged")
        if not all(isinstance(state[name], KeyedVectors) for name in self._tables):
            raise ValueError("its vectors are missing")
        self._take_attributes({n: state[n] for n in (*self._tables, *rules_of(self), *_RECORDS)})

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        self._start_blank()
        self._take_attributes(
            {"backend": attributes.pop("_backend", "auto"), **_LATER_SETTINGS, **attributes}
        )

    def _take_attributes(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._weights.follow(self.wv)
        if attributes["backend"] not in backend_names():  # It was chosen on another machine.
            self.backend = "auto"
        self._mark_untrained(has_begun=bool(self._epochs_trained))
