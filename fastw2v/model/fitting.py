"""A call to `train`: its text, epochs and callbacks."""

import logging
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from fastw2v.callbacks import CallbackAny2Vec, StopTraining
from fastw2v.cores import resolve_workers
from fastw2v.files import StrPath
from fastw2v.model.base import ModelBase
from fastw2v.training.batches import Batch, Batcher, RereadBatches, StreamedBatches
from fastw2v.training.network import Combine
from fastw2v.training.progress import progress_bar
from fastw2v.training.sampling import Purpose, random_stream
from fastw2v.training.schedule import Run, Totals
from fastw2v.training.settings import check_integer, check_number, whole
from fastw2v.training.sources import is_streamed, whole_piece
from fastw2v.training.threads import Crew
from fastw2v.training.trainer import DivergenceError, Tally, Trainer

logger = logging.getLogger(__name__)


class TrainingMethods(ModelBase):
    """Training, and its loss."""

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
        callbacks: Sequence[CallbackAny2Vec] = (),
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
            total_examples: The sentences in an epoch, over which the rate falls.
            total_words: The same in words. Without either, they are counted.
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
        with self._cluster.ending_the_job_on_error():
            text = self._text(corpus_iterable, corpus_file)
            backend = self._network(to_train=True).backend
            run = self._run_to_resume() if resume else self._new_run(epochs, start_alpha, end_alpha)
            batches, totals = self._batches(text, total_words, total_examples)
            if run.words and totals.words and run.words != totals.words:
                raise ValueError(
                    f"the run to resume had {run.words:,} words an epoch, not {totals.words:,}"
                )
            run = run._replace(words=totals.words)
            keeps_loss = self.compute_loss if compute_loss is None else compute_loss
            shows_bar = (self.progress if progress is None else progress) and self._cluster.is_first
            tokens = totals.words and totals.words * (run.epochs - run.done)
            with (
                Crew[float](resolve_workers(self.workers), backend) as crew,
                progress_bar(shows_bar, tokens) as advance,
            ):
                trainer = Trainer(crew, keeps_loss, advance)
                tallies = self._train_epochs(
                    run, trainer, batches, totals, list(callbacks or self._callbacks)
                )
        total = Tally.sum(tallies)
        if tallies and not total.examples:
            logger.warning(
                "none of the %d words read was trained: all were unknown, or skipped by `sample`",
                total.tokens,
            )
        return total.examples, total.tokens

    def get_latest_training_loss(self) -> float:
        """Return the loss summed over the latest call to `train` so far; see `loss_history`."""
        return self.running_training_loss

    def _new_run(self, epochs: int | None, start: float | None, end: float | None) -> Run:
        epochs = self.epochs if epochs is None else whole(epochs)
        check_integer("epochs", epochs, 1)
        for name, rate in (("start_alpha", start), ("end_alpha", end)):
            if rate is not None:
                check_number(name, rate, 0)
        return Run(int(epochs), start and float(start), end and float(end))

    def _run_to_resume(self) -> Run:
        if self._run is None:
            raise ValueError("there is nothing to resume: this model has not started training")
        return self._run

    def _batches(
        self, text: Iterable[Any], words: int | None, sentences: int | None
    ) -> tuple[Iterable[Batch], Totals]:
        """Return what gives an epoch's batches each time it is iterated, and an epoch's size."""
        for name, total in (("total_words", words), ("total_examples", sentences)):
            if total is not None:
                check_number(name, total, 0)
        settings, cluster = self._settings(), self._cluster
        tags_each = settings.dm_tag_count if settings.combine == Combine.CONCATENATE else None
        batcher = Batcher(self.wv, self._tags, tags_each)
        batches: Iterable[Batch]
        if is_streamed(text) and cluster.is_alone:
            reading = self._texts.last_reading(text)
            if reading is None and not (words or sentences):
                reading = self._encode(text)
            batches = StreamedBatches(text, self._tagged, batcher, reading)
        elif is_streamed(text):
            # Ranks plan their rounds from the size of each share, so they read it whole first.
            reading = None
            batches = RereadBatches(lambda: batcher.whole(self._encode(text)))
        else:
            reading = self._encode(text)
            batches = [batcher.whole(reading)]
        if not cluster.is_alone:
            words = sentences = None
        if reading is not None and not words and sentences in (None, 0, len(reading)):
            words = cluster.total(len(whole_piece(reading).tokens))
        return batches, Totals(int(words) if words else None, sentences or None)

    def _train_epochs(
        self,
        run: Run,
        trainer: Trainer,
        batches: Iterable[Batch],
        totals: Totals,
        callbacks: list[CallbackAny2Vec],
    ) -> list[Tally]:
        self._run, tallies = run, []
        if not run.done:
            self.running_training_loss = 0.0
        with suppress(StopTraining):
            self._call_back(callbacks, "on_train_begin")
            while run.done < run.epochs:
                self._call_back(callbacks, "on_epoch_begin")
                tallies.append(self._train_epoch(run, trainer, batches, totals))
                self._run = run = run._replace(done=run.done + 1)
                self._call_back(callbacks, "on_epoch_end")
        self.train_count += 1
        with suppress(StopTraining):
            self._call_back(callbacks, "on_train_end")
        return tallies

    def _train_epoch(
        self, run: Run, trainer: Trainer, batches: Iterable[Batch], totals: Totals
    ) -> Tally:
        started = time.perf_counter()
        network = self._network(to_train=True)  # A callback may have replaced an array.
        stream = random_stream(self.seed, Purpose.EPOCHS, self._epochs_trained)
        schedule = run.next_epoch(self.alpha, self.min_alpha, stream)
        tally = self._cluster.epoch(trainer, network, batches, schedule, totals, run)
        if tally.diverged:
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

    def _call_back(self, callbacks: list[CallbackAny2Vec], event: str) -> None:
        """Tell every callback, even after one asks to stop. All ranks stop together."""
        stops = 0
        for callback in callbacks:
            try:
                getattr(callback, event)(self)
            except StopTraining:
                stops += 1
        if self._cluster.total(stops):
            raise StopTraining
