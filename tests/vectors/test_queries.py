"""KeyedVectors as a table, its queries and its evaluators, against NumPy."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from vector_oracles import PlainVectors
from vector_samples import (
    DOCUMENTS,
    EVALUATIONS,
    QUERIES,
    assert_same,
    table,
    write_pairs,
    write_questions,
)

from fastw2v import KeyedVectors


def exact_cosines(wv, row):
    vectors = wv.vectors.astype(np.float64)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors[row]


@pytest.fixture(scope="module")
def pair():
    wv = table()
    return wv, PlainVectors(wv.index_to_key, wv.vectors)


@pytest.mark.parametrize(("count", "size"), [(67, 3), (70, 8), (69, 9), (4101, 16), (8001, 301)])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_neighbours_match_numpy(count, size, dtype):
    wv = table(count, size, dtype)
    cosines = exact_cosines(wv, 5)
    expected = [(f"w{row}", cosines[row]) for row in np.argsort(-cosines)[1:8]]
    assert_allclose(wv.most_similar("w5", topn=None), cosines, atol=1e-5)
    assert_same(wv.most_similar("w5", topn=7), expected)
    assert_same(wv.most_similar_batch(["w1", "w5"], topn=7)[1], expected)


@pytest.mark.parametrize("name", QUERIES)
def test_queries_follow_their_definitions(pair, name):
    assert_same(*map(QUERIES[name], pair))


def test_wmdistance_is_the_cost_of_the_cheapest_transport(pair):
    pytest.importorskip("ot")
    longer = [f"w{n % 7}" for n in range(12)], [f"w{n % 9 + 4}" for n in range(11)]
    for documents in DOCUMENTS, longer, (["w1", "w2"], ["w2", "w1"]):
        for norm in True, False:
            assert_same(*(wv.wmdistance(*documents, norm=norm) for wv in pair))
    assert pair[0].wmdistance(["w1"], ["none"]) == np.inf


def test_a_batch_on_several_threads_matches_single_queries():
    wv = table(9000, 100)
    keys = wv.index_to_key[::8]
    assert_same(wv.most_similar_batch(keys)[::50], [wv.most_similar(key) for key in keys[::50]])


def test_queries_see_direct_writes():
    wv = table()
    wv.most_similar("w0")
    wv.vectors[9] = 7 * wv.vectors[0]
    assert_same(wv.most_similar("w0", topn=1), [("w9", 1)])
    assert_same(wv.most_similar_batch(["w0"], topn=1), [[("w9", 1)]])
    wv.vectors = wv.vectors[::-1, ::2]
    assert_same(wv.most_similar("w299", topn=1), [("w290", 1)])
    wv.vectors = wv.vectors[:5]
    with pytest.raises(ValueError, match="one row for each"):
        wv.most_similar("w0")


def test_zero_vectors_have_similarity_zero_and_nan_never_ranks():
    wv = table(4)
    wv.vectors[1], wv.vectors[2] = 0, np.nan
    assert wv.similarity("w0", "w1") == 0
    assert dict(wv.most_similar("w0")).keys() == {"w1", "w3"}
    assert wv.most_similar("w1") == wv.most_similar_batch(["w1"])[0] == [("w0", 0), ("w3", 0)]


def test_an_integer_is_a_row_number_only_without_integer_keys():
    wv = table(3)
    assert_array_equal(wv[1], wv["w1"])
    wv[np.int64(1_000_000)] = np.ones(20)
    assert (len(wv), 1 in wv, wv.get_index(1_000_000)) == (4, False, 3)
    with pytest.raises(KeyError):
        wv[1]


def test_growth_keeps_attributes_locks_and_copies_apart():
    wv = KeyedVectors(2, count=3)
    wv.add_vector("a", [1, 0])
    wv.add_vectors(["b", "a", "b"], [[0, 1], [5, 5], [6, 6]], extras={"count": [7, 8, 9]})
    assert wv.most_similar("a") == [("b", 0)]
    wv.vectors_lockf = np.zeros(3, np.float32)
    for number in range(40):
        wv[f"n{number}"] = [number, 1]
    twin = pickle.loads(pickle.dumps(copy.deepcopy(wv)))
    wv["last"], twin["other"] = [1, 1], [2, 2]
    assert wv[["a", "b", "n39", "last"]].tolist() == [[1, 0], [0, 1], [39, 1], [1, 1]]
    assert wv.expandos["count"].tolist() == [0, 7] + [0] * 41
    assert wv.vectors_lockf.tolist() == [0] * 3 + [1] * 40
    wv.sort_by_descending_frequency()
    assert (wv.index_to_key[:2], wv["b"].tolist()) == (["b", "a"], [0, 1])


@pytest.mark.parametrize(
    ("error", "ask"),
    [
        (KeyError, lambda wv: wv.most_similar_batch(["none"])),
        (ValueError, lambda wv: wv.most_similar()),
        (ValueError, lambda wv: wv.most_similar(np.ones(3))),
        (ValueError, lambda wv: wv.add_vectors(["a"], np.ones(3))),
        (TypeError, lambda wv: wv.doesnt_match("w1 w2")),
        (ZeroDivisionError, lambda wv: wv.n_similarity([], ["w1"])),
    ],
)
def test_mistakes_raise(error, ask):
    with pytest.raises(error):
        ask(table())


@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
def test_analogy_answers_are_the_best_of_a_query(tmp_path, method):
    wv = table(2500)
    path = write_questions(tmp_path, getattr(wv, method))
    score, sections = wv.evaluate_word_analogies(path, similarity_function=method)
    assert score == 0.5
    assert [question[0] for question in sections[-1]["correct"]] == [
        f"W{n}" for n in range(0, 60, 2)
    ]


@pytest.mark.parametrize("name", EVALUATIONS)
def test_evaluators_follow_their_definitions(pair, tmp_path, name):
    questions, pairs = write_questions(tmp_path, pair[1].most_similar), write_pairs(tmp_path)
    ours, expected = (wv.evaluate_word_analogies(questions, **EVALUATIONS[name]) for wv in pair)
    assert ours == expected
    assert_same(*(wv.evaluate_word_pairs(pairs, **EVALUATIONS[name]) for wv in pair))
