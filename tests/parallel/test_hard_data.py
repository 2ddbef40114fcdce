"""Vectors are as good as gensim's on data that tempts each of the trainer's shortcuts."""

from functools import cache

import pytest
from lock_step import lock_step
from planted import CASES

import fastw2v

# A little under gensim 4.4.0's scores, which `pytest bench/test_planted.py` measures.
FLOORS = {
    "catalogue": {"all": 0.26, "head": 0.85},
    "few items, tree": {"all": 0.48},
    "alphabet": {"all": 0.94},
    "padded": {"all": 0.78},
    "whole baskets": {"all": 0.5},
    "long documents": {"all": 0.38},
    "many epochs": {"all": 0.53},
}


@cache
def trainer(name):
    return CASES[name].trainer(fastw2v)


def check(name, model):
    scores = CASES[name].scores(model)
    assert all(scores[part] >= floor for part, floor in FLOORS[name].items()), scores


@pytest.mark.parametrize("workers", [2, 16])
@pytest.mark.parametrize("name", CASES)
def test_workers_in_lock_step(name, workers):
    with lock_step():
        check(name, trainer(name)(workers=workers))


@pytest.mark.parametrize("name", CASES)
def test_deterministic(name):
    check(name, trainer(name)(workers=1, deterministic=True))


def test_cbows_default_rate_falls_as_a_typical_key_gets_more_training():
    def rate(count, **settings):
        model = fastw2v.Word2Vec(vector_size=2, sample=0, **settings)
        model.build_vocab_from_freq(dict.fromkeys(range(100), count))
        return model.alpha

    assert rate(20) == 0.05
    assert 0.05 > rate(60) > rate(80) > 0.025
    assert rate(5000) == rate(20, epochs=200) == 0.025
    assert rate(5000, alpha=0.05) == 0.05
    assert rate(20, alpha=0.025) == rate(20, sg=1) == rate(20, hs=1) == 0.025
