"""Building and growing a model's vocabulary."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fastw2v.files import StrPath
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model.base import ModelBase
from fastw2v.text.corpus import Corpus
from fastw2v.text.vocabulary import Selection, TrimRule, rows_of, select_words
from fastw2v.training.sampling import (
    Purpose,
    keep_probabilities,
    random_stream,
    starting_vectors,
)
from fastw2v.training.sources import Encoded
from fastw2v.training.weights import Weights

logger = logging.getLogger(__name__)

# A key's string, and its entries in a list and a dict.
BYTES_PER_KEY = 150


class VocabularyMethods(ModelBase):
    """`build_vocab` is `scan_vocab`, `prepare_vocab` and `prepare_weights` in turn."""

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
        """Count a corpus's words, and give vectors to those that are frequent enough.

        With `update`, the words and counts are added to what the model has; otherwise it starts
        afresh. `options` go to `prepare_vocab`. `progress_per` has no meaning here.
        """
        with self._cluster.ending_the_job_on_error():
            self._settings()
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
        """Do as `build_vocab` does, from the counts of words."""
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
        """Count words into `raw_vocab`, and return the numbers of words and of sentences.

        Nothing is pruned while counting, so the last three arguments have no meaning here.
        """
        corpus = self._scan(self._encode(self._text(corpus_iterable, corpus_file)))
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        self.raw_vocab = self._cluster.pooled_counts(counts)
        self.corpus_total_words = self._cluster.total(len(corpus.tokens))
        self.corpus_count = self._cluster.total(len(corpus))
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
        """Choose the words of `raw_vocab` that get vectors, and report on the choice.

        `min_count` and `sample` replace the model's own. A `dry_run` changes nothing.
        """
        changes: dict[str, Any] = {"min_count": min_count, "sample": sample}
        changes = {name: value for name, value in changes.items() if value is not None}
        settings = replace(self._settings(), **changes)
        chosen = select_words(
            self.raw_vocab,
            settings.min_count,
            settings.most_words,
            trim_rule or self._trim_rule,
            settings.sorted_vocab,
        )
        kept = keep_probabilities(chosen.counts, settings.sample)
        report = {
            "num_retained_words": len(chosen.words),
            "retain_total": int(chosen.counts.sum()),
            "drop_unique": len(self.raw_vocab) - len(chosen.words),
            "downsample_unique": int((kept < 1).sum()),
            "downsample_total": int((kept * chosen.counts).sum()),
        }
        if not dry_run:
            vars(self).update(changes, effective_min_count=chosen.min_count)
            if update and len(self.wv):
                self._add_words(chosen)
            else:
                self._start_over(chosen)
            logger.info("kept %d of %d distinct words", len(chosen.words), len(self.raw_vocab))
            if not keep_raw_vocab:
                self.raw_vocab = {}
        return report

    def prepare_weights(self, update: bool = False) -> None:
        """Give output weights to the words that have none, whatever `update` is."""
        if len(self.wv):
            self._weights.grow(self.wv.expandos["count"], self._settings())

    def update_weights(self) -> None:
        """Do as `prepare_weights` does."""
        self.prepare_weights()

    def init_weights(self) -> None:
        """Forget all training, and keep the vocabulary."""
        self.reset_from(self)

    def reset_from(self, other_model: ModelBase) -> None:
        """Take a copy of another model's vocabulary, with untrained vectors."""
        wv = other_model.wv
        self._start_over(Selection(list(wv.index_to_key), wv.expandos["count"].copy(), 0))
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words
        self.prepare_weights()

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Estimate the bytes that each part of the model takes, and their "total"."""
        words = vocab_size or len(self.wv)
        report = {**(report or {}), "vocab": words * BYTES_PER_KEY}
        report["vectors"] = words * self.vector_size * 4
        for name, is_used in (("syn1", self.hs), ("syn1neg", self.negative)):
            if is_used:
                report[name] = words * self.layer1_size * 4
        return {**report, "total": sum(report.values())}

    def _scan(self, encoded: Encoded) -> Corpus:
        assert isinstance(encoded, Corpus)
        return encoded

    def _start_over(self, chosen: Selection) -> None:
        if len(self.wv):  # The old table may be the user's own, or still in their hands.
            self.wv = KeyedVectors(self.vector_size)
        self._add_keys(self.wv, chosen.words, Purpose.WORDS)
        self.wv.expandos["count"] = chosen.counts
        self._weights, self._epochs_trained, self._run, self.loss_history = Weights(), 0, None, []

    def _add_words(self, chosen: Selection) -> None:
        wv = self.wv
        self._add_keys(wv, [w for w in chosen.words if w not in wv.key_to_index], Purpose.WORDS)
        counts = np.zeros(len(wv), np.int64)
        if self._weights.exist:  # Counts that came with pretrained vectors are of another text.
            counts[:] = wv.expandos["count"]
        rows = rows_of(self.raw_vocab, wv.key_to_index)
        counts[rows[rows >= 0]] += np.fromiter(self.raw_vocab.values(), np.int64)[rows >= 0]
        wv.expandos["count"] = counts

    def _add_keys(self, table: KeyedVectors, keys: list[Any], purpose: Purpose) -> None:
        stream = random_stream(self.seed, purpose)
        vectors = starting_vectors(len(keys), self.vector_size, stream, first_row=len(table))
        if len(table):
            table.append_rows(keys, vectors)
        else:
            table.index_to_key, table.vectors, table.vector_size = keys, vectors, self.vector_size
