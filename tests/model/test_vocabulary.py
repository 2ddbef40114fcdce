"""Choosing a vocabulary, growing it, and starting from pretrained vectors."""

from collections import Counter

import numpy as np
import pytest
from training_samples import SMALL, knows_topics, topical, weights

from fastw2v import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP, KeyedVectors, Word2Vec

LETTERS = [list("edcba"), list("dcba"), list("cba"), list("a")]
OLD, NEW = topical(600, topics="abc"), topical(600, topics="cd")


def rule(word, count, min_count):
    return {"a": RULE_DISCARD, "e": RULE_KEEP, "d": RULE_DEFAULT}.get(word)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "acbde"),
        ({"sorted_vocab": 0}, "edcba"),
        ({"min_count": 3}, "acb"),
        ({"max_final_vocab": 4}, "acbd"),
        ({"max_final_vocab": 2}, "a"),
        ({"max_vocab_size": 3}, "acb"),
        ({"min_count": 3, "trim_rule": rule}, "cbe"),
    ],
)
def test_which_words_are_kept(options, words):
    counts = Counter(word for sentence in LETTERS for word in sentence)
    at_once, from_counts = Word2Vec(LETTERS, **SMALL | options), Word2Vec(**SMALL | options)
    from_counts.build_vocab_from_freq(counts)
    from_counts.train(LETTERS)
    assert at_once.wv.index_to_key == list(words)
    assert [at_once.wv.get_vecattr(word, "count") for word in words] == [counts[w] for w in words]
    assert weights(at_once) == weights(from_counts)


def test_the_steps_of_build_vocab():
    model = Word2Vec(**SMALL)
    assert model.scan_vocab(LETTERS) == (13, 4)
    report = model.prepare_vocab(min_count=3, dry_run=True)
    assert (report["retain_total"], report["drop_unique"]) == (10, 2)
    assert (len(model.wv), model.min_count) == (0, 1)
    model.prepare_vocab(min_count=2)
    model.prepare_weights()
    assert model.syn1neg.shape == (4, 16)
    assert model.estimate_memory()["vectors"] == model.wv.vectors.nbytes


def test_integer_tokens_are_keys_and_never_row_numbers():
    model = Word2Vec([[100, 7, 7, 1], np.array([7, 1])], **SMALL)
    assert model.wv.index_to_key == [7, 1, 100]
    assert (model.wv[100] == model.wv.vectors[2]).all()
    assert 0 not in model.wv
    assert {key for key, _ in model.wv.most_similar(7)} == {1, 100}


@pytest.mark.parametrize("options", [{}, {"hs": 1, "negative": 0}, {"hs": 1, "sg": 1}], ids=str)
def test_an_update_keeps_what_was_learned(options):
    model = Word2Vec(OLD, **SMALL | options | {"epochs": 5})
    wv, keys, vectors = model.wv, model.wv.index_to_key[:], model.wv.vectors.copy()
    count = wv.get_vecattr("c0", "count")
    model.build_vocab(NEW, update=True)
    assert model.wv is wv
    assert wv.index_to_key[:36] == keys
    assert (wv.vectors[:36] == vectors).all()
    assert len(np.unique(wv.vectors, axis=0)) == 48
    assert wv.get_vecattr("c0", "count") == count + sum(words.count("c0") for words in NEW)
    model.train(NEW)
    assert knows_topics(wv)


def test_an_update_costs_old_text_at_most_one_bit_a_word():
    model = Word2Vec(OLD, **SMALL | {"epochs": 5}, hs=1)
    before = model.score(OLD)
    model.build_vocab(NEW, update=True)
    bits = (before - model.score(OLD)) / np.log(2)
    assert bits == pytest.approx(bits.round(), abs=1e-3)
    assert 0 < bits.max() < 10.001


def test_training_sees_counts_that_were_edited_in_place():
    model = Word2Vec(OLD, **SMALL | {"sample": 0.1})
    assert model.train([["a0"] * 100], epochs=1)[0] == 100
    model.wv.set_vecattr("a0", "count", 10**6)
    assert model.train([["a0"] * 100], epochs=1)[0] < 70


def test_building_again_starts_afresh():
    model = Word2Vec(OLD, **SMALL)
    old = model.wv
    model.build_vocab(NEW)
    model.train(NEW)
    assert weights(model) == weights(Word2Vec(NEW, **SMALL))
    assert weights(Word2Vec(OLD, **SMALL))[1][0] == hash(old.vectors.tobytes())


def test_reset_from_shares_nothing():
    source, model = Word2Vec(OLD, **SMALL), Word2Vec(**SMALL)
    wanted = weights(source)
    model.reset_from(source)
    model.train(OLD)
    assert weights(model) == wanted
    model.build_vocab(NEW, update=True)
    assert weights(source) == wanted


@pytest.mark.parametrize("hs", [0, 1])
def test_training_after_add_vectors(hs):
    model = Word2Vec(OLD, **SMALL, hs=hs)
    model.wv.add_vectors(["d0", "d1"], np.full((2, 16), 0.01))
    model.train(NEW)
    assert len(model.syn1neg) == 38
    assert (model.wv[["d0", "d1"]] != np.float32(0.01)).all()


@pytest.fixture
def pretrained(tmp_path):
    Word2Vec(OLD, **SMALL).wv.save_word2vec_format(tmp_path / "old.vec")
    return tmp_path / "old.vec"


@pytest.mark.parametrize("lockf", [0, 1])
def test_fine_tuning_by_intersection(pretrained, lockf):
    model, old = Word2Vec(**SMALL), KeyedVectors.load_word2vec_format(pretrained)
    model.build_vocab(NEW)
    model.wv.intersect_word2vec_format(pretrained, lockf=lockf)
    start = model.wv["d0"].copy()
    assert (model.wv["c0"] == old["c0"]).all()
    model.train(NEW)
    assert (model.wv["c0"] != old["c0"]).any() == lockf
    assert (model.wv["d0"] != start).all()


@pytest.mark.parametrize("hs", [0, 1])
def test_fine_tuning_a_whole_table(pretrained, hs):
    model = Word2Vec(**SMALL | {"epochs": 5}, hs=hs)
    model.wv = KeyedVectors.load_word2vec_format(pretrained)
    unseen = model.wv["a0"].copy()
    with pytest.raises(ValueError, match="update=True"):
        model.train(NEW)
    model.build_vocab(NEW, update=True)
    model.train(NEW)
    assert (model.wv["a0"] == unseen).all()
    assert not model.syn1neg[model.wv.get_index("a0")].any()
    assert knows_topics(model.wv)
