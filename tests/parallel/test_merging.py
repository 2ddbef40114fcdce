"""The rule by which replicas of a row are combined."""

import numpy as np
import pytest

from fastw2v.parallel.merging import merge_factor
from fastw2v.parallel.mpi import round_ends
from fastw2v.parallel.trainer import Schedule


def descend(position, curvature, steps):
    for _ in range(steps):
        position -= curvature * position
    return position


@pytest.mark.parametrize("replicas", [1, 2, 8, 64])
@pytest.mark.parametrize("curvature", [1e-6, 1e-4, 1e-3, 2e-2])
def test_merged_replicas_land_where_one_worker_would(replicas, curvature):
    steps = 200
    summed = replicas * (descend(1.0, curvature, steps) - 1)
    merged = merge_factor(np.array(curvature * steps), replicas) * summed
    assert merged == pytest.approx(descend(1.0, curvature, steps * replicas) - 1, rel=2e-3)


def test_a_row_that_is_never_visited_takes_the_plain_sum():
    assert merge_factor(np.zeros(1), 64) == pytest.approx(1)


@pytest.mark.parametrize("shares", [[3, 0], [8e6, 8e6], [1e10, 1e3, 0, 5e9]])
@pytest.mark.parametrize("done", [0, 4])
def test_rounds_cover_an_epoch_once(shares, done):
    ends = round_ends(Schedule(0, 1, 0, done, 5), np.array(shares, float), np.ones(len(shares)))
    assert (ends[0], ends[-1]) == (0, 1)
    assert (np.diff(ends) > 0).all()
