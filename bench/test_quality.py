"""The quality of vectors: analogy accuracy / correlation with the pairs. Nothing is timed."""

import pytest
from harness import Row, count_words, sample_of
from lock_step import lock_step
from modes import MODES
from workloads.training import whole_run

import fastw2v

# Words of the corpus, seeds to average over, and settings.
CASES = {
    "5 epochs": (None, 3, {}),
    "1 epoch": (None, 3, {"epochs": 1}),
    "size 300": (None, 3, {"vector_size": 300}),
    "100,000 words": (100_000, 10, {}),
    "100,000 words, 50 epochs": (100_000, 5, {"epochs": 50}),
}


@pytest.fixture(autouse=True)
def _needs_a_judge(quality):
    if not (quality.analogies or quality.pairs):
        pytest.skip("needs --analogies or --pairs")


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("mode", MODES)
def test_beside_gensim(mode, case, both, report, quality, sentences, corpus_path, workers, scaled):
    """gensim is given a list. With corpus_file its rate depends on its number of workers."""
    words, seeds, settings = CASES[case]
    ours, theirs = [], []
    for seed in range(scaled(seeds)):
        # Scores differ far more between small samples than between seeds, so each has its own.
        text = sample_of(sentences[scaled(1000) * seed :], words) if words else corpus_path
        sides = both(whole_run, text, seed=seed + 1, workers=workers, **MODES[mode], **settings)
        for tables, run in zip((ours, theirs), sides, strict=True):
            tables += [run()] if run else []
    report(row := Row(f"quality: {mode}, {case}", note="" if theirs else "(no peer)"))
    quality.hold(row, words or count_words(sentences), ours, theirs)
    if not theirs:
        pytest.skip("scored, but only --peer-python can check the scores")


@pytest.mark.parametrize("mode", MODES)
def test_many_cores_beside_one(mode, report, quality, sentences, corpus_path):
    def train(**settings):
        return [whole_run(fastw2v, corpus_path, **MODES[mode], **settings)()]

    with lock_step():
        sides = {f"{count} in lock step": train(workers=count) for count in (4, 16, 64)}
    sides["deterministic"], alone = train(deterministic=True), train(workers=1)
    for name, tables in sides.items():
        report(row := Row(f"quality: {mode}, {name}, against 1 worker"))
        quality.hold(row, count_words(sentences), tables, alone)
