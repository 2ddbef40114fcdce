"""Which rows workers keep copies of, and how often they merge them."""

import numpy as np
import pytest

from fastw2v import Word2Vec
from fastw2v.kernel._planner import CHUNK_TOKENS
from fastw2v.parallel.hogwild import choose_hot_rows
from fastw2v.parallel.trainer import Batch, Schedule


def choose(workers, tokens, chunks=None, words=10_000):
    model = Word2Vec(vector_size=4, hs=1, min_count=1)
    model.build_vocab_from_freq({word: 10**7 // (word + 1) for word in range(words)})
    chunks = int(tokens // CHUNK_TOKENS) if chunks is None else chunks
    batch, schedule = Batch(None, range(chunks), tokens), Schedule(0, 0.025, 0)
    words, _, sampled, nodes = choose_hot_rows(model._network(), workers, batch, schedule)
    return words, sampled, nodes


@pytest.mark.parametrize(("workers", "tokens"), [(0, 1e9), (1, 1e9), (2, 1e5), (3, 1e9)])
def test_only_two_workers_in_a_long_epoch_copy_rows(workers, tokens):
    assert [len(rows.periods) for rows in choose(workers, tokens)] == [0, 0, 0]


@pytest.mark.parametrize("words", [1, 2, 40, 10_000])
def test_the_choice_is_one_that_a_table_can_follow(words):
    for factors, periods in choose(2, 1e9, words=words):
        assert len(factors) == len(periods) <= words
        assert ((factors > 0.5 - 1e-6) & (factors <= 1)).all()
        assert set(periods) <= {1, 2, 4, 8, 16, 32}


def test_two_workers_merge_colder_rows_less_often_and_scale_only_the_top_of_the_tree():
    words, sampled, nodes = choose(2, 1e9)
    for rows in words, sampled, nodes:
        assert (rows.periods[0], rows.periods[-1]) == (1, 32)
    assert (np.diff(words.periods) >= 0).all()
    assert set(words.factors) == set(sampled.factors) == set(nodes.factors[32:]) == {1}
    assert nodes.factors[0] == pytest.approx(0.5)


@pytest.mark.parametrize(("tokens", "chunks"), [(2e6, None), (1e9, 4)])
def test_a_short_epoch_or_batch_has_fewer_rows_and_merges_them_after_each_chunk(tokens, chunks):
    for short, long in zip(choose(2, tokens, chunks), choose(2, 1e9), strict=True):
        assert set(short.periods) == {1}
        assert len(short.periods) < len(long.periods)


@pytest.mark.filterwarnings("error")
def test_a_tree_of_one_word_has_no_pairs_to_share_out():
    model = Word2Vec([["a"] * 100] * 2000, hs=1, negative=0, workers=2, epochs=1, vector_size=8)
    assert not model.syn1.any()
