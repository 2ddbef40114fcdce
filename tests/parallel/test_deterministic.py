"""`deterministic=True` gives the same bits, however the text arrives and whoever trains it."""

import hashlib
from functools import cache

import numpy as np
import pytest
from training_samples import On, Reiterable, run_python, tagged, topical, weights

from fastw2v import Checkpoint, Corpus, DivergenceError, Doc2Vec, TaggedDocument, Word2Vec
from fastw2v.kernel.backends import backend_names
from fastw2v.parallel import rounds, trainer

SETTINGS = {"vector_size": 12, "min_count": 1, "epochs": 3, "deterministic": True}
WORD_MODES = {
    "skip-gram": {"sg": 1},
    "skip-gram, tree": {"sg": 1, "hs": 1, "negative": 0},
    "skip-gram, wide": {"sg": 1, "window": 12},
    "cbow": {},
    "cbow, sum, both": {"cbow_mean": 0, "hs": 1},
}
DOCUMENT_MODES = {
    "dbow": {"dm": 0},
    "dbow, words": {"dm": 0, "dbow_words": 1},
    "dm": {"dm": 1},
    "dm, tree": {"dm": 1, "hs": 1, "negative": 0},
    "dm, concat": {"dm": 1, "dm_concat": 1, "dm_tag_count": 2},
}
MODES = WORD_MODES | DOCUMENT_MODES


@cache
def text():
    return topical(12_000, 16, words=1500)


@pytest.fixture(autouse=True)
def lanes(monkeypatch):
    """Start as many threads as are asked for, whatever the cores, and list the lanes in use."""
    used, choose_layout = [], rounds.choose_layout

    def note(stage):
        used.append((layout := choose_layout(stage)).lanes)
        return layout

    monkeypatch.setattr(trainer, "resolve_workers", lambda: 64)
    monkeypatch.setattr(rounds, "choose_layout", note)
    return used


def train(mode, **settings):
    settings = SETTINGS | MODES[mode] | settings
    if mode in WORD_MODES:
        return Word2Vec(text(), **settings)
    documents = [TaggedDocument(words, [at, at % 7]) for at, words in enumerate(text())]
    return Doc2Vec(documents, **settings)


@pytest.mark.parametrize("mode", MODES)
def test_any_number_of_workers(mode, lanes):
    first, *others = (train(mode, workers=n, compute_loss=True) for n in (1, 2, 3, 7, 64))
    assert min(lanes) > 4
    for other in others:
        assert weights(other) == weights(first)
        assert other.loss_history == first.loss_history


@pytest.mark.parametrize("backend", backend_names())
def test_every_backend(backend):
    one, three = (train("skip-gram", workers=workers, backend=backend) for workers in (1, 3))
    assert weights(one) == weights(three)


def test_the_seed_still_matters():
    assert weights(train("cbow", seed=1)) != weights(train("cbow", seed=2))


def test_prose_has_a_lane_for_each_of_sixteen_cores(lanes):
    train("skip-gram")
    assert set(lanes) == {16}


def test_every_word_is_trained_once_an_epoch():
    model = train("cbow", sample=0, workers=3)
    assert model.train(text(), epochs=3) == (3 * 16 * len(text()),) * 2


def test_any_kind_of_input(tmp_path):
    (path := tmp_path / "text").write_text("".join(" ".join(line) + "\n" for line in text()))
    wanted = weights(train("cbow", workers=1))
    for source in Reiterable(text()), Corpus(text()):
        assert weights(Word2Vec(source, workers=2, **SETTINGS)) == wanted
    assert weights(Word2Vec(corpus_file=path, workers=3, **SETTINGS)) == wanted

    wanted = weights(Doc2Vec(tagged(text()), workers=1, **SETTINGS))
    assert weights(Doc2Vec(Reiterable(tagged(text())), workers=2, **SETTINGS)) == wanted
    assert weights(Doc2Vec(corpus_file=path, workers=3, **SETTINGS)) == wanted


def test_other_processes_and_the_command(tmp_path, monkeypatch):
    (path := tmp_path / "text").write_text("".join(" ".join(line) + "\n" for line in text()))
    program = (
        "import hashlib, sys, fastw2v\n"
        "path, workers = sys.argv[1], int(sys.argv[2])\n"
        f"model = fastw2v.Word2Vec(corpus_file=path, workers=workers, **{SETTINGS})\n"
        "print(hashlib.sha256(model.wv.vectors).hexdigest())"
    )
    command = "import runpy; runpy.run_module('fastw2v', run_name='__main__')"
    for workers in 1, 7:
        monkeypatch.setenv("PYTHONHASHSEED", str(workers))
        printed = run_python(program, path, workers).strip()
        assert printed == hashlib.sha256(train("cbow").wv.vectors).hexdigest()
        flags = "-train", path, "-output", tmp_path / str(workers), "-threads", workers, "-size", 8
        run_python(command, "train", *flags, "-binary", 1, "--deterministic")
    assert (tmp_path / "1").read_bytes() == (tmp_path / "7").read_bytes()


def test_a_run_resumes_exactly_with_other_workers(tmp_path):
    def fail(model):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("cbow", workers=2, callbacks=[Checkpoint(tmp_path / "model"), On(epoch_end=fail)])
    model = Word2Vec.load(tmp_path / "model")
    model.workers = 5
    model.train(text(), resume=True)
    assert weights(model) == weights(train("cbow", workers=1))


def test_locked_words_stay_as_they_are():
    model = Word2Vec(workers=3, **SETTINGS)
    model.build_vocab(text())
    model.wv.vectors_lockf = np.resize(np.float32([0, 1]), len(model.wv))
    before = model.wv.vectors.copy()
    model.train(text(), epochs=3)
    assert (model.wv.vectors != before).any(axis=1).tolist() == model.wv.vectors_lockf.tolist()


def test_divergence_stops_every_thread():
    model = Word2Vec(workers=7, **SETTINGS)
    model.build_vocab(text())
    model.wv.vectors[5] = np.nan
    with pytest.raises(DivergenceError):
        model.train(text(), epochs=3)
