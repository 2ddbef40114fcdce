from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from text_oracles import context_sum, quick

from fastw2v import Corpus, KeyedVectors, MWEMatcher, context_vectors, token_context_vectors

KEYS = ["a", "b", "c", "a_b", "b_c_a", "c_c"]
EXPRESSIONS = [("a", "b"), ("b", "c", "a"), ("c", "c"), ("z", "z")]
WV = KeyedVectors.from_arrays(KEYS, np.random.default_rng(0).normal(size=(6, 7)).astype("f"))
MATCHER = MWEMatcher(EXPRESSIONS)
SCHEMES = [
    ({"scheme": "window"}, lambda d: d <= 3),
    ({"scheme": "window", "radius": 0}, lambda d: d == 0),
    ({"scheme": "fullsent"}, lambda d: 1),
    ({}, lambda d: max(0, 1 - 0.1 * d)),
    ({"slope": 0.3}, lambda d: max(0, 1 - 0.3 * d)),
    ({"scheme": [0, 2, -1]}, lambda d: {1: 2, 2: -1}.get(d, 0)),
]


@quick
@given(
    st.lists(st.lists(st.sampled_from("abcz"), max_size=30), max_size=5),
    st.sampled_from(SCHEMES),
    st.booleans(),
    st.booleans(),
    st.integers(1, 30),
)
def test_sums_follow_the_definition(sentences, scheme, merge, mean, size):
    options, weight = scheme
    options = {**options, "mean": mean, "matcher": MATCHER if merge else None, "workers": 2}
    foci = [size % max(len(sentence), 1) for sentence in sentences]

    def expected(instances):
        sums = [context_sum(WV, *i, weight, EXPRESSIONS * merge, mean) for i in instances]
        return np.reshape(sums, (-1, 7))

    with (
        mock.patch("fastw2v.corpus.pieces.PIECE_SIZE", size),
        mock.patch("fastw2v.features.context_sums._JOB_INSTANCES", size),
    ):
        for given_as in sentences, Corpus(sentences):
            rows = context_vectors(WV, given_as, foci, **options)
            assert rows.dtype == np.float32
            assert_allclose(rows, expected(zip(sentences, foci, strict=True)), atol=1e-5)
            arrays = token_context_vectors(WV, given_as, **options)
            for tokens, array in zip(sentences, arrays, strict=True):
                assert_allclose(array, expected((tokens, i) for i in range(len(tokens))), atol=1e-5)


@pytest.mark.parametrize("kind", [list, iter, Corpus])
def test_fullsent_needs_no_focus_and_empty_contexts_are_zero(kind):
    rows = context_vectors(WV, kind([[], ["z"], ["a", "z", "c"]]), scheme="fullsent", mean=True)
    assert_allclose(rows, [np.zeros(7), np.zeros(7), (WV["a"] + WV["c"]) / 2], atol=1e-6)


def test_a_large_batch_equals_its_instances_one_by_one():
    sentences = np.random.default_rng(0).choice([*"abcz"], (3000, 6)).tolist()
    alone = [context_vectors(WV, [tokens], [2], matcher=MATCHER)[0] for tokens in sentences]
    assert_array_equal(context_vectors(WV, sentences, [2] * 3000, matcher=MATCHER), alone)


def test_the_focus_follows_its_position_not_its_spelling():
    rows = context_vectors(WV, [["a", "b", "z", "b"]] * 2, np.array([1, 3]), [1], MATCHER)
    assert_array_equal(rows, [WV["a_b"], WV["b"]])


@pytest.mark.parametrize("convert", [np.float64, np.float16, np.asfortranarray])
def test_vectors_of_any_type_and_layout(convert):
    wv = KeyedVectors.from_arrays(KEYS, WV.vectors)
    wv.vectors = convert(wv.vectors)
    rows = context_vectors(wv, [["c_c", "z", "b"], []], [0, 0], "window")
    assert_allclose(rows, [WV["c_c"] + WV["b"], np.zeros(7)], atol=1e-2)


def test_a_table_that_lost_rows_is_refused():
    wv = KeyedVectors.from_arrays(KEYS, WV.vectors)
    wv.vectors = wv.vectors[:2]
    with pytest.raises(ValueError, match="beyond the last vector"):
        context_vectors(wv, [["c"]], [0])


@pytest.mark.parametrize("kind", [list, Corpus])
@pytest.mark.parametrize(
    ("focus", "error"),
    [([0, 2], IndexError), ([0, -1], IndexError), ([0, "a"], TypeError), ([0], ValueError)],
)
def test_a_bad_focus_names_the_instance(kind, focus, error):
    with pytest.raises(error, match="instance 1"):
        context_vectors(WV, kind([["a"], ["a", "b"]]), focus)


def test_a_string_of_tokens_names_the_instance():
    with pytest.raises(TypeError, match=r"instance 1.*split"):
        context_vectors(WV, [["a"], "a b"], [0, 0])


@pytest.mark.parametrize(
    "options",
    [
        {"scheme": "cone"},
        {"scheme": []},
        {"scheme": [np.nan]},
        {"slope": 0},
        {"scheme": "window", "radius": -1},
        {"focus": None},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match=r"scheme|weights|slope|radius"):
        context_vectors(WV, [["a"]], **{"focus": [0], **options})
