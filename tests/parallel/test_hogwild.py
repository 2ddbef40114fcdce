"""Which rows workers keep copies of, and how often they merge them."""

import numpy as np
import pytest
from lock_step import lock_step
from training_samples import SMALL, knows_topics, topical
from twin import text_of

from fastw2v import Corpus, Word2Vec
from fastw2v.kernel._planner import CHUNK_TOKENS
from fastw2v.parallel import hogwild, trainer
from fastw2v.parallel._hogwild import Worker
from fastw2v.parallel.hogwild import choose_paces
from fastw2v.parallel.trainer import Batch, Schedule

ZIPF = 10**7 // np.arange(1, 10_001)


def paces(workers, tokens, counts=ZIPF, age=9, **settings):
    model = Word2Vec(**{"vector_size": 4, "hs": 1, "min_count": 1, "sorted_vocab": 0} | settings)
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    batch = Batch(text_of(Corpus([[0] * 100]), model), range(int(tokens)), tokens)
    return choose_paces(model._network(), workers, batch, Schedule(0, 0.025, 0, 0, 5, age))


def pace(*arguments, **settings):
    """Give that of a model whose youth is over."""
    return paces(*arguments, **settings)[-1][1]


@pytest.mark.parametrize(("workers", "tokens"), [(1, 1e9), (2, CHUNK_TOKENS), (64, 1e5)])
def test_no_rows_are_copied_by_one_worker_or_in_a_short_run(workers, tokens):
    assert not any(len(hot.rows) for hot in pace(workers, tokens).hot_rows)


@pytest.mark.parametrize("workers", [2, 7, 64])
def test_many_workers_all_train_prose_and_merge_colder_rows_less_often(workers):
    chosen = pace(workers, 1e8)
    words, _, _, sampled, nodes = chosen.hot_rows
    assert chosen.workers == workers
    for hot in words, sampled, nodes:
        assert 0 < len(set(hot.rows)) == len(hot.rows) == len(hot.periods) == len(hot.pulls)
        assert (np.diff(hot.periods) >= 0).all()
        assert set(hot.periods) <= {1, 2, 4, 8, 16, 32}


def test_the_copied_rows_are_the_hottest_wherever_they_stand():
    order = np.random.default_rng(0).permutation(len(ZIPF))
    rows = pace(16, 1e8, ZIPF[order]).hot_rows[0].rows
    assert order[rows].tolist() == list(range(len(rows)))


def test_a_tiny_vocabulary_gets_fewer_workers_and_shorter_spans():
    tiny = pace(64, 1e8, np.full(20, 10**6), sg=1, window=25, sample=0)
    assert tiny.workers < 8
    assert not len(tiny.hot_rows[0].rows) or tiny.span < pace(64, 1e8).span


def test_a_young_model_has_shorter_spans_and_every_token_has_a_pace():
    (young, first), (grown, second) = paces(16, 1e8, age=0)
    assert (young.start, young.stop, grown.stop) == (0, grown.start, 1e8)
    assert first.span < second.span


@pytest.mark.parametrize("workers", [3, 64])
def test_workers_in_lock_step_train_every_word_once(workers):
    model, text = Word2Vec(**SMALL | {"workers": workers}), topical(30_000, words=200)
    model.build_vocab(text)
    with lock_step():
        assert model.train(text, epochs=5) == (1_500_000, 1_500_000)
    assert knows_topics(model.wv)


@pytest.mark.filterwarnings("error")
def test_a_tree_of_one_word_has_no_pairs_to_share_out():
    model = Word2Vec([["a"] * 100] * 2000, hs=1, negative=0, workers=2, epochs=1, vector_size=8)
    assert not model.syn1.any()


@pytest.mark.parametrize("cores", [1, 3])
def test_no_more_threads_train_than_there_are_cores(cores, monkeypatch):
    started = []
    monkeypatch.setattr(trainer, "resolve_workers", lambda: cores)
    monkeypatch.setattr(hogwild, "Worker", lambda *a: started.append(a[3].workers) or Worker(*a))
    model = Word2Vec(topical(30_000, words=200), **SMALL | {"workers": 16, "epochs": 5})
    assert max(started) == cores
    assert knows_topics(model.wv)
