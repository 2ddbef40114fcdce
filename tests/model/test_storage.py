"""Saving, pickling and resuming models."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from training_samples import SMALL, On, knows_topics, tagged, topical, weights

from fastw2v import Checkpoint, Doc2Vec, Word2Vec

DATA = Path(__file__).parents[1] / "data"
OLD, NEW = topical(200, topics="abc"), topical(200, topics="cd")
MODELS = [
    (Word2Vec, {"sg": 1, "sample": 5e-3}),
    (Word2Vec, {"hs": 1, "negative": 0, "backend": "blas"}),
    (Doc2Vec, {"dm": 0, "dbow_words": 1}),
    (Doc2Vec, {"dm_concat": 1, "hs": 1, "window": 2}),
]
every_model = pytest.mark.parametrize(("kind", "options"), MODELS)


def text_for(kind, sentences, first=0):
    return tagged(sentences, first) if kind.__name__ == "Doc2Vec" else sentences


@every_model
def test_a_copy_trains_on_exactly_as_the_original(kind, options, tmp_path):
    old, new, path = text_for(kind, OLD), text_for(kind, NEW, 200), tmp_path / "model"
    unsaveable = {"trim_rule": lambda *_: None, "callbacks": [On(epoch_end=lambda _: None)]}
    model = kind(**SMALL | options, **unsaveable, compute_loss=True)
    model.build_vocab(text := iter(old))
    model.train(text)
    model.build_vocab(new, update=True)  # A grown tree cannot be made again from the counts.
    model.wv.vectors_lockf = np.linspace(0, 1, len(model.wv), dtype=np.float32)
    model.save(path)
    saved = path.read_bytes()
    copies = [kind.load(path), kind.load(path, mmap="r"), copy.deepcopy(model)]
    copies.append(pickle.loads(pickle.dumps(model)))
    for each in model, *copies:
        each.train(new)
    for each in copies:
        assert weights(each) == weights(model)
        assert (each.loss_history, each.backend) == (model.loss_history, model.backend)
    assert path.read_bytes() == saved


@every_model
def test_a_model_can_be_saved_between_the_steps_of_build_vocab(kind, options, tmp_path):
    model, text = kind(**SMALL | options), text_for(kind, OLD)
    model.scan_vocab(text)
    model.save(tmp_path / "model")
    model = kind.load(tmp_path / "model")
    model.prepare_vocab()
    model.prepare_weights()
    model.train(text)
    assert weights(model) == weights(kind(text, **SMALL | options))


class Mine(Word2Vec):
    def __init__(self, label):
        super().__init__(OLD, **SMALL, comment=print)
        self.label = label


def test_a_subclass_keeps_its_plain_attributes(tmp_path):
    with pytest.warns(UserWarning, match="comment"):
        Mine("mine").save(tmp_path / "model")
    for model in Mine.load(tmp_path / "model"), pickle.loads(pickle.dumps(Mine("mine"))):
        assert (type(model), model.label) == (Mine, "mine")


@every_model
def test_a_resumed_run_ends_as_an_unbroken_one(kind, options, tmp_path):
    def crash(model):
        if len(model.loss_history) == 3:
            raise KeyboardInterrupt

    text, path = text_for(kind, OLD), tmp_path / "checkpoint"
    whole, broken = (kind(**SMALL | options, compute_loss=True) for _ in range(2))
    run = {"epochs": 5, "start_alpha": 0.04, "end_alpha": 0.01}
    whole.build_vocab(text)
    whole.train(text, **run)
    broken.build_vocab(text)
    with pytest.raises(ValueError, match="nothing to resume"):
        broken.train(text, resume=True)
    with pytest.raises(KeyboardInterrupt):
        broken.train(text, **run, callbacks=[On(epoch_end=crash), Checkpoint(path)])
    resumed = kind.load(path)
    with pytest.raises(ValueError, match="2,000 words an epoch, not 1,990"):
        resumed.train(text[1:], resume=True)
    assert resumed.train(text, resume=True)[1] == 3 * 2_000
    assert weights(resumed) == weights(whole)
    assert resumed.get_latest_training_loss() == whole.get_latest_training_loss()
    assert resumed.train(text, resume=True) == (0, 0)


def test_an_unwritable_checkpoint_is_reported_before_training(tmp_path):
    begun = []
    with pytest.raises(FileNotFoundError):
        Word2Vec(OLD, callbacks=[Checkpoint(tmp_path / "no/file"), On(epoch_begin=begun.append)])
    assert not begun


def test_files_of_format_1_still_load():
    words = Word2Vec.load(DATA / "format-1/topics-word2vec.model")
    assert knows_topics(words.wv)
    on_topic, mixed = words.score([["a0", "a1", "a2"], ["a0", "b1", "a2"]])
    assert on_topic > mixed
    assert words.train([["a0", "a1"]]) == (2 * words.epochs,) * 2
    documents = Doc2Vec.load(DATA / "format-1/topics-doc2vec.model")
    [(tag, _)] = documents.dv.most_similar([documents.infer_vector(["b0", "b1"] * 9)], topn=1)
    assert tag == "b"
