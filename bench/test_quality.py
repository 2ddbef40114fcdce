"""The quality of vectors: analogy accuracy / correlation with the pairs. Nothing is timed."""

import contextlib

import gensim.models
import pytest
from harness import Row
from lock_step import lock_step
from modes import ALPHA, MODES

import fastw2v

CASES = {
    "5 epochs": {},
    "1 epoch": {"epochs": 1},
    "size 300": {"vector_size": 300},
}


@pytest.fixture(autouse=True)
def _needs_a_judge(pytestconfig):
    if not (pytestconfig.getoption("analogies") or pytestconfig.getoption("pairs")):
        pytest.skip("needs --analogies or --pairs")


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("mode", MODES)
def test_beside_gensim(mode, case, report, quality, sentences, workers):
    """gensim is given a list. With corpus_file its rate depends on its number of workers."""
    settings = {"alpha": ALPHA, "workers": workers, **MODES[mode], **CASES[case]}
    ours, theirs = (library.Word2Vec(sentences, **settings) for library in (fastw2v, gensim.models))
    report(Row(f"quality: {mode}, {case}", note=f"{quality(ours.wv)} against {quality(theirs.wv)}"))


@pytest.mark.parametrize("count", [1, 4, 16, 64])
@pytest.mark.parametrize("mode", MODES)
def test_lock_step(mode, count, report, quality, corpus_path):
    with lock_step() if count > 1 else contextlib.nullcontext():
        model = fastw2v.Word2Vec(corpus_file=corpus_path, alpha=ALPHA, workers=count, **MODES[mode])
    report(Row(f"quality: {mode}, {count} in lock step", note=quality(model.wv)))
