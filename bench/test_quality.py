"""The quality of vectors: analogy accuracy / correlation with the pairs. Nothing is timed."""

import contextlib

import gensim.models
import pytest
from harness import Row, sample_of
from lock_step import lock_step
from modes import ALPHA, MODES

import fastw2v

# Words of the corpus, seeds to average over, and settings.
CASES = {
    "5 epochs": (None, 3, {}),
    "1 epoch": (None, 3, {"epochs": 1}),
    "size 300": (None, 1, {"vector_size": 300}),
    "100,000 words": (100_000, 10, {}),
    "100,000 words, 50 epochs": (100_000, 5, {"epochs": 50}),
}


@pytest.fixture(autouse=True)
def _needs_a_judge(pytestconfig):
    if not (pytestconfig.getoption("analogies") or pytestconfig.getoption("pairs")):
        pytest.skip("needs --analogies or --pairs")


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("mode", MODES)
def test_beside_gensim(mode, case, report, quality, sentences, workers):
    """gensim is given a list. With corpus_file its rate depends on its number of workers."""
    words, seeds, settings = CASES[case]
    # Scores differ far more between small samples than between seeds, so each seed has its own.
    texts = [sample_of(sentences[1000 * n :], words) if words else sentences for n in range(seeds)]
    settings = {"alpha": ALPHA, "workers": workers, **MODES[mode], **settings}
    scores = (
        quality(*(library.Word2Vec(t, seed=n, **settings).wv for n, t in enumerate(texts, 1)))
        for library in (fastw2v, gensim.models)
    )
    report(Row(f"quality: {mode}, {case}", note=" against ".join(scores)))


@pytest.mark.parametrize("count", [1, 4, 16, 64])
@pytest.mark.parametrize("mode", MODES)
def test_lock_step(mode, count, report, quality, corpus_path):
    with lock_step() if count > 1 else contextlib.nullcontext():
        model = fastw2v.Word2Vec(corpus_file=corpus_path, alpha=ALPHA, workers=count, **MODES[mode])
    report(Row(f"quality: {mode}, {count} in lock step", note=quality(model.wv)))
