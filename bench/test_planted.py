"""Quality and speed on data that is not prose; tests/planted.py makes it."""

import statistics

import pytest
from harness import seconds, side_by_side
from lock_step import lock_step
from planted import CASES
from workloads.training import Planted

import fastw2v

# How far a mean of three seeds may fall below the peer's. The head is 32 keys, and so is noisier.
MARGINS = {"all": 0.04, "head": 0.06}
SEEDS = (1, 2, 3)


def means(runs):
    return {part: statistics.mean(run[part] for run in runs) for part in runs[0]}


@pytest.mark.parametrize("name", CASES)
def test_beside_gensim(name, both, report, workers):
    case, times, theirs = CASES[name], ([], []), []
    ours = {"threads": [], "64 in lock step": [], "deterministic": []}
    train = case.trainer(fastw2v)
    for seed in SEEDS:
        sides = both(Planted, name, seed=seed, workers=workers)
        for run, took, scores in zip(sides, times, (ours["threads"], theirs), strict=True):
            if run:
                took.append(seconds(run))
                scores.append(run.scores())
        with lock_step():
            ours["64 in lock step"].append(case.scores(train(seed=seed, workers=64)))
        ours["deterministic"].append(case.scores(train(seed=seed, deterministic=True)))
    scores = {side: means(runs) for side, runs in (ours | {"gensim": theirs}).items() if runs}
    report(row := side_by_side(f"planted: {name}", *times))
    row.note = "; ".join(
        f"{side} {' / '.join(f'{score:.2f}' for score in parts.values())}"
        for side, parts in scores.items()
    )
    if not theirs:
        pytest.skip("scored, but only --peer-python can check the scores")
    for side in ours:
        for part, score in scores["gensim"].items():
            assert scores[side][part] >= score - MARGINS[part], (side, part)
