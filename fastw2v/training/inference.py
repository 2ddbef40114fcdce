"""Walks that read a model and never write to it: inferring documents, and scoring sentences."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.text.corpus import Corpus
from fastw2v.text.vocabulary import rows_of
from fastw2v.training._examples import Text
from fastw2v.training._walk import Job, Walker
from fastw2v.training.network import Combine, Network
from fastw2v.training.private_rows import Privacy
from fastw2v.training.sampling import Sampler
from fastw2v.training.sources import whole_piece
from fastw2v.training.threads import Crew
from fastw2v.training.trainer import DivergenceError

# Multiplications that are over before a thread would have paid for itself.
_SMALL_JOB = 20_000_000


def infer(
    network: Network,
    corpus: Corpus,
    key_to_row: Mapping[Any, int],
    stream: int,
    rates: NDArray[np.float32],
    workers: int,
) -> NDArray[np.float32]:
    """Fit a vector to each document, with one pass at each rate."""
    if network.combine == Combine.EACH and network.reads_words:  # They teach a tag nothing.
        network = replace(network, reads_words=False, window=0)
    vectors = np.empty((len(corpus), network.words.shape[1]), np.float32)
    _walk_frozen(
        network,
        corpus,
        key_to_row,
        lambda walker, job: walker.infer(job, stream, rates, vectors),
        len(rates),
        workers,
    )
    return vectors


def score(
    network: Network, corpus: Corpus, key_to_row: Mapping[Any, int], workers: int
) -> NDArray[np.float32]:
    """Give each sentence's log-likelihood under the tree, with every word and whole windows."""
    everything = Sampler(network.sampler.counts, sample=0, exponent=1)
    network = replace(network, sampler=everything, shrink=False, negative=0, reads_tags=False)
    scores = np.empty(len(corpus), np.float32)
    _walk_frozen(
        network, corpus, key_to_row, lambda walker, job: walker.score(job, scores), 1, workers
    )
    return scores


def _walk_frozen(
    network: Network,
    corpus: Corpus,
    key_to_row: Mapping[Any, int],
    walk: Callable[[Walker, Job], None],
    passes: int,
    workers: int,
) -> None:
    piece = whole_piece(corpus)
    text = Text(piece.tokens, piece.offsets, rows_of(piece.lexicon, key_to_row))
    job = Job(0, len(corpus))

    def work() -> None:
        walk(Walker(text, network, Privacy(), learns=False, keeps_loss=False), job)

    rows = 1 + network.negative + network.window
    if len(corpus.tokens) * passes * rows * network.width < _SMALL_JOB:
        work()
    else:
        with Crew[None](workers, network.backend) as crew:
            crew.start(job, work, min(workers, len(corpus)))
            crew.finish()
    if job.diverged:
        raise DivergenceError(
            "the scores are out of range: lower alpha, or check the model for NaN"
        )
