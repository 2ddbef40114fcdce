"""Queries, evaluators and phrases give the answers that gensim gave."""

import json

import pytest
from vector_oracles import PlainVectors
from vector_samples import (
    DOCUMENTS,
    EVALUATIONS,
    QUERIES,
    assert_same,
    write_pairs,
    write_questions,
)

from fastw2v import Phrases, load_vectors


@pytest.fixture(scope="module")
def wv(saved):
    return load_vectors(saved / "vectors/table.bin")


@pytest.mark.parametrize("name", QUERIES)
def test_queries(wv, recorded, name):
    assert_same(QUERIES[name](wv), recorded["vectors"]["queries"][name])


def test_the_oracle_of_word_movers_distance_means_what_gensim_does(wv, recorded):
    """Our own distance needs POT, and is held to this oracle where that is installed."""
    oracle = PlainVectors(wv.index_to_key, wv.vectors)
    assert_same(oracle.wmdistance(*DOCUMENTS), recorded["vectors"]["wmdistance"])


@pytest.mark.parametrize("name", EVALUATIONS)
def test_evaluators(wv, recorded, tmp_path, name):
    theirs, options = recorded["vectors"], EVALUATIONS[name]
    analogies = wv.evaluate_word_analogies(write_questions(tmp_path, wv.most_similar), **options)
    assert json.loads(json.dumps(analogies)) == theirs["analogies"][name]
    assert_same(wv.evaluate_word_pairs(write_pairs(tmp_path), **options), theirs["pairs"][name])


@pytest.mark.parametrize("scoring", ["default", "npmi"])
@pytest.mark.parametrize("spelling", ["plain", "connectors"])
def test_phrases(recorded, scoring, spelling):
    text, theirs = recorded["phrases"]["text"], recorded["phrases"][f"{scoring}-{spelling}"]
    ours = Phrases(text, workers=3, **theirs["options"])
    assert dict(ours.vocab.items()) == theirs["vocab"]
    assert len(ours.vocab) == len(theirs["vocab"])
    assert len(theirs["phrases"]) > 20
    assert ours.export_phrases() == pytest.approx(theirs["phrases"])
    assert list(ours[text]) == theirs["joined"]
