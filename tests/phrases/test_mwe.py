import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from text_oracles import assert_encodes, merged, mwe_spans, quick

from fastw2v import Corpus, KeyedVectors, MWEMatcher

tokens = st.sampled_from(["a", "b", "cc"])
expressions = st.lists(st.lists(tokens, min_size=2, max_size=5).map(tuple), max_size=12)
sentences = st.lists(st.lists(tokens | st.sampled_from(["a", "a_b", "z"]), max_size=30), max_size=5)


@pytest.mark.parametrize(
    ("keys", "text", "result"),
    [
        ("a_b b_c_d", "a b c d", "a b_c_d"),
        ("a_b b_cc", "a b cc", "a b_cc"),
        ("a_b b_c", "a b c", "a_b c"),
        ("a_a", "a a a", "a_a a"),
        ("de_la", "donde las dan", "donde las dan"),
        ("a_b_c c_d_e_f a_b", "a b c d e f", "a_b c_d_e_f"),
        ("a_b_c_d d_e_f e_f", "a b c d e f", "a_b_c_d e_f"),
    ],
)
def test_the_global_order(keys, text, result):
    assert MWEMatcher(keys.split()).merge(text.split()) == result.split()


@settings(quick, max_examples=300)
@given(expressions, sentences, st.integers(1, 20), st.sampled_from([1, 3]))
def test_every_interface_follows_the_definition(expressions, sentences, piece_size, workers):
    matcher = MWEMatcher(expressions)
    spans = [mwe_spans(expressions, sentence) for sentence in sentences]
    expected = list(map(merged, sentences, spans, strict=False))
    assert list(map(matcher.spans, sentences)) == spans
    assert list(map(matcher.merge, sentences)) == expected
    with mock.patch("fastw2v.corpus.pieces.PIECE_SIZE", piece_size):
        assert_encodes(matcher.merge_corpus(Corpus(sentences), workers=workers), expected)


def test_dense_overlaps_follow_the_definition():
    random = np.random.default_rng(0)
    for _ in range(100):
        listed = [tuple(random.choice(["a", "bb"], size)) for size in random.integers(2, 8, 25)]
        text = random.choice(["a", "bb"], 120).tolist()
        assert MWEMatcher(listed).spans(text) == mwe_spans(listed, text)


def test_a_long_run_of_one_token_with_nested_expressions():
    matcher = MWEMatcher([("a",) * length for length in range(2, 1001)])
    spans = matcher.spans(["a"] * 200_500)
    assert spans == [(start, min(start + 1000, 200_500)) for start in range(0, 200_500, 1000)]


def test_only_keys_of_two_or_more_whole_parts_are_expressions():
    keys = ["plain", "_", "_x", "x_", "x__y", 7, "new_york"]
    matcher = MWEMatcher.from_vectors(KeyedVectors.from_arrays(keys, np.ones((7, 2), "f")))
    assert matcher.keys == ("new_york",)


def test_a_list_with_the_wrong_delimiter_is_pointed_out():
    with pytest.warns(UserWarning, match="'new york'.*'_'"):
        MWEMatcher(["new york"])


def test_tuples_may_hold_the_delimiter_and_survive_pickling():
    matcher = pickle.loads(pickle.dumps(MWEMatcher([("x-ray", "tube"), "a-b"], delimiter="-")))
    assert matcher.merge(("x-ray", "tube", "x", "ray", "tube", "a", "b")) == [
        *("x-ray-tube", "x", "ray", "tube", "a-b")
    ]


@pytest.mark.parametrize(
    "call",
    [
        lambda: MWEMatcher("a_b"),
        lambda: MWEMatcher([(1, 2)]),
        lambda: MWEMatcher(["a_b"]).merge("a b"),
        lambda: MWEMatcher(["a_b"]).spans([["a", "b"]]),
        lambda: MWEMatcher(["a_b"]).merge_corpus(["a b"]),
    ],
)
def test_wrong_types_are_refused(call):
    with pytest.raises(TypeError):
        call()
