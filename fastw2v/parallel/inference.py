"""Walks that read a model and never write to it: inferring documents, and scoring sentences."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fastw2v.corpus._lexicon import rows_of
from fastw2v.corpus.encoded import Corpus
from fastw2v.kernel._planner import Text
from fastw2v.kernel._rows import RowView
from fastw2v.kernel._walker import Progress, Tickets, Walker
from fastw2v.kernel.network import Combine, Matrix, Network
from fastw2v.kernel.sampling import Sampler
from fastw2v.parallel.trainer import DivergenceError, training_crew

# Multiplications that are over before a thread would have paid for itself.
_SMALL_JOB = 20_000_000


def infer(
    network: Network,
    corpus: Corpus,
    key_to_row: Mapping[Any, int],
    stream: int,
    rates: Matrix,
    workers: int,
) -> Matrix:
    """Fit a vector to each document, with one pass at each rate."""
    if network.mode.combine == Combine.EACH:
        # PV-DBOW scores each input apart, so the window's words have no effect on the tag's row.
        network = replace(network, mode=network.mode._replace(window=0))
    vectors = np.empty((len(corpus), network.words.shape[1]), np.float32)
    _walk_frozen(
        network,
        corpus,
        key_to_row,
        lambda walker, todo: walker.infer(todo, stream, rates, vectors),
        len(rates),
        workers,
    )
    return vectors


def score(network: Network, corpus: Corpus, key_to_row: Mapping[Any, int], workers: int) -> Matrix:
    """Give each sentence's log-likelihood under the tree, with every word and whole windows."""
    everything = Sampler(network.sampler.counts, sample=0, exponent=1)
    network = replace(
        network, sampler=everything, mode=network.mode._replace(shrink=False, negative=0)
    )
    scores = np.empty(len(corpus), np.float32)
    _walk_frozen(
        network, corpus, key_to_row, lambda walker, todo: walker.score(todo, scores), 1, workers
    )
    return scores


def _walk_frozen(
    network: Network,
    corpus: Corpus,
    key_to_row: Mapping[Any, int],
    walk: Callable[[Walker, Tickets], None],
    passes: int,
    workers: int,
) -> None:
    text = Text(corpus.tokens, corpus.offsets, rows_of(corpus._checked_words(), key_to_row))
    progress, todo, mode = Progress(), Tickets(range(len(corpus))), network.mode

    def work(_: int) -> None:
        views = map(RowView, network.trained)
        walk(Walker(text, network, views, progress, learns=False, keeps_loss=False), todo)

    if len(corpus.tokens) * passes * (1 + mode.negative + mode.window) * mode.width < _SMALL_JOB:
        work(0)
    else:
        with training_crew(workers, progress, network.backend) as crew:
            list(crew.map(work, range(min(workers, len(corpus)))))
    if progress.diverged:
        raise DivergenceError(
            "the scores are out of range: lower alpha, or check the model for NaN"
        )
