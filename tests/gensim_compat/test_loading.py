"""The files that gensim 4 saves load, and behave as they did in gensim."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from training_samples import knows_topics, tagged, topical

from fastw2v import Doc2Vec, FrozenPhrases, KeyedVectors, Phrases, Word2Vec, load_vectors


@pytest.mark.parametrize("mmap", [None, "r"])
def test_vectors_load_with_their_side_file_and_attributes(mmap):
    wv = KeyedVectors.load(Path(__file__).parents[1] / "data/gensim-4/tiny/vectors.kv", mmap=mmap)
    assert (wv.index_to_key, wv.get_vecattr("b", "count"), wv.note) == (["a", "b", 7], 4, {"x"})
    assert wv.vectors.tolist() == [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("layout", ["whole", "split", "split.gz"])
def test_every_protocol_and_layout_loads(saved, recorded, protocol, layout):
    wv = load_vectors(saved / f"protocols/{protocol}-{layout}")
    assert wv.index_to_key == recorded["protocols"]["keys"]
    assert_array_equal(wv.vectors, np.float32(recorded["protocols"]["vectors"]))


@pytest.mark.parametrize(("layout", "mmap"), [("split", "r"), ("whole", None)])
@pytest.mark.parametrize("name", ["skip-gram", "unseeded", "cbow-sum"])
def test_word2vec_scores_the_same_and_trains_on(saved, recorded, name, layout, mmap, tmp_path):
    text, theirs = recorded["word2vec"]["text"], recorded["word2vec"][name]
    ours = Word2Vec.load(saved / f"word2vec/{name}-{layout}", mmap=mmap)
    assert ours.wv.index_to_key == theirs["keys"]
    assert_array_equal(ours.wv.vectors, np.float32(theirs["vectors"]))
    # gensim's table of logarithms is 2% off, so also follow its tree by hand.
    assert ours.score(text) == pytest.approx(theirs["scores"], rel=0.03)
    nodes = np.array(theirs["nodes"])
    for word, code, point in zip(theirs["keys"], theirs["codes"], theirs["points"], strict=True):
        margins = (1 - 2 * np.array(code)) * (nodes[point] @ ours.wv[word])
        expected = -2 * np.logaddexp(0, -margins).sum()
        assert ours.score([[word, word]]) == pytest.approx(expected, 1e-5)
    ours.save(tmp_path / "again")
    ours, new = Word2Vec.load(tmp_path / "again"), topical(200, topics="cd")
    ours.build_vocab(new, update=True)
    ours.train(text + new, epochs=10, start_alpha=0.025)
    assert knows_topics(ours.wv)


@pytest.mark.parametrize("name", ["dbow", "dm-hs", "concat", "concat-hs"])
def test_doc2vec_infers_as_gensim_does(saved, recorded, name):
    text, theirs = recorded["doc2vec"]["text"], recorded["doc2vec"][name]
    ours = Doc2Vec.load(saved / "doc2vec" / name)
    assert len(ours.wv) == 48  # Without the word that pads dm_concat.
    assert_array_equal(ours.dv[list(range(80))], np.float32(theirs["vectors"]))
    inferred = ours.infer_vectors(text)
    assert np.corrcoef(inferred.ravel(), np.ravel(theirs["inferred"]))[0, 1] > 0.95
    assert ours.train(tagged(text), epochs=1) == (2_400, 2_400)


@pytest.mark.parametrize(("state", "kind"), [("live", Phrases), ("frozen", FrozenPhrases)])
@pytest.mark.parametrize("generation", [1, 2])
@pytest.mark.parametrize("spelling", ["plain", "connectors"])
def test_phrases_join_as_gensim_does(saved, recorded, spelling, generation, state, kind):
    """The second generation learned from the first's output, so its words hold the delimiter."""
    ours = Phrases.load(saved / f"phrases/{spelling}-{state}-{generation}")
    before, after = recorded["phrases"][f"{spelling}-{state}"][generation - 1 : generation + 1]
    assert type(ours) is kind
    assert list(ours[before]) == after != before
