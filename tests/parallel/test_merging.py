"""The rule by which copies of a row are combined, on losses whose resting point is known."""

from itertools import pairwise

import numpy as np
import pytest
from twin import text_of

from fastw2v import Corpus, Word2Vec
from fastw2v.kernel._rows import RowView
from fastw2v.kernel._walker import Progress, Walker
from fastw2v.kernel.backends import backend_names
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel.trainer import Batch, Schedule

SIZE, LENGTH, NOISE = 67, 3.0, 0.05
AXIS = np.full(SIZE, SIZE**-0.5)
every_backend = pytest.mark.parametrize("backend", backend_names())


def measured(backend):
    """Measure the outputs' curvature, where the inputs are `LENGTH` along `AXIS`, plus noise."""
    corpus, random = Corpus([list(range(500))]), np.random.default_rng(0)
    model = Word2Vec(vector_size=SIZE, sg=1, min_count=1, sample=0, backend=backend)
    model.build_vocab(corpus)
    model.wv.vectors[:] = LENGTH * AXIS + random.normal(0, NOISE, model.wv.vectors.shape)
    network = model._network()
    views, curvatures = map(RowView, network.trained), Curvatures(network)
    walker = Walker(
        text_of(corpus, model), network, views, Progress(), learns=False, keeps_loss=False
    )
    curvatures.sample(walker, 0, 1)
    return curvatures.outputs


def merged(curvature, changes, pull):
    return curvature.merge_changes(
        np.array(changes, np.float32, order="C")[:, None], np.float32([pull])
    )[0]


def across_the_axis(count):
    """Make changes of length 1, at right angles to each other and to the axis."""
    others = np.random.default_rng(1).normal(size=(SIZE, count))
    return np.linalg.qr(np.column_stack([AXIS, others]))[0].T[1:]


@every_backend
def test_the_curvature_is_the_second_moment_of_the_other_side(backend):
    curvature = measured(backend)
    assert curvature.along == pytest.approx(LENGTH**2, rel=0.02)
    assert NOISE**2 / 3 < curvature.across < 3 * NOISE**2


@every_backend
@pytest.mark.parametrize("workers", [2, 8, 64])
@pytest.mark.parametrize("k", [1e-3, 0.1, 1, 100])
def test_a_row_nears_its_resting_point_and_never_passes_it(backend, workers, k):
    """The row rests at `AXIS`. Each worker takes its copy as far as gradient descent would."""
    change = (1 - np.exp(-k)) * AXIS
    went = merged(measured(backend), [change] * workers, k / LENGTH**2) @ AXIS
    assert change @ AXIS <= went * 1.001
    assert went < (1.3 if k == 1 else 1.06)  # The rule's k / (1 + k) is least exact near 1.
    assert went > min(1 - np.exp(-k * workers), 1.5 * (change @ AXIS)) * 0.9 or k > 1


@every_backend
def test_independent_changes_across_the_axis_are_added_whole(backend):
    changes = across_the_axis(16)
    result = merged(measured(backend), changes + AXIS, 10 / LENGTH**2)
    assert changes @ result == pytest.approx(1, abs=0.1)
    assert result @ AXIS < 1.3


@every_backend
def test_changes_that_repeat_each_other_are_not(backend):
    [change] = across_the_axis(1)
    assert 1 <= merged(measured(backend), [change] * 16, 1e-3) @ change <= 1.6


@every_backend
def test_one_change_is_kept_as_it_is_and_idle_workers_do_not_count(backend):
    change = np.float32(across_the_axis(1)[0] + AXIS)
    assert (merged(measured(backend), [0 * change, change, 0 * change], 1e3) == change).all()


@pytest.mark.parametrize("shares", [[3, 0], [8 * 10**6] * 2, [10**8, 1000, 0, 5 * 10**7]])
@pytest.mark.parametrize("words", [20, 5000])
def test_each_rank_trains_all_its_share_once(shares, words):
    mpi = pytest.importorskip("fastw2v.parallel.mpi")
    model = Word2Vec(vector_size=4, sg=1, min_count=1, sample=0)
    model.build_vocab_from_freq({word: 10**7 // (word + 1) for word in range(words)})
    batch = Batch(text_of(Corpus([[0] * 100]), model), range(shares[0]), shares[0])
    rounds = mpi.plan_rounds(model._network(), batch, Schedule(0, 0.025, 0, 0, 5), shares)
    for rank in np.flatnonzero(shares):
        own = [each for each in rounds if each.turn in (None, rank)]
        assert (own[0].first, own[-1].last) == (0, 1)
        assert all(one.first < one.last == other.first for one, other in pairwise(own))
