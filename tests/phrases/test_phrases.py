import copy
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_oracles import assert_encodes, phrase_scores, phrased, quick, zipf_text

from fastw2v import Corpus, FrozenPhrases, LineSentence, Phrases
from fastw2v.phrases import npmi_scorer, original_scorer

corpora = st.lists(st.lists(st.sampled_from([*"abcde", "of", "the"]), max_size=20), max_size=8)
CITY = [["new", "york", "city"]] * 6 + [["bank", "of", "the", "west"]] * 6 + [[], ["old"]]


def by_count(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count


def city(**options):
    return Phrases(CITY, min_count=1, threshold=0.5, connector_words=["of", "the"], **options)


@quick
@given(
    corpora,
    st.sampled_from([("default", 0.2031), ("word2phrase", 0.5031), ("npmi", -0.1031)]),
    st.sampled_from([(), ("of", "the")]),
    st.integers(1, 2),
    st.integers(1, 30),
)
def test_scores_and_joins_follow_the_definition(sentences, rule, connectors, least, piece_size):
    scoring, threshold = rule
    scores = phrase_scores(sentences, scoring, least, connectors)
    scores = {pair: score for pair, score in scores.items() if score > threshold}
    expected = [phrased(sentence, scores, connectors) for sentence in sentences]
    with mock.patch("fastw2v.corpus.pieces.PIECE_SIZE", piece_size):
        live = Phrases(sentences[:2], least, threshold, scoring=scoring, connector_words=connectors)
        live.add_vocab(iter(sentences[2:]))
        for model in live, live.freeze():
            assert [model[sentence] for sentence in sentences] == expected
            assert list(model[sentences]) == expected
            assert_encodes(model[Corpus(sentences)], expected)
            assert model.export_phrases() == pytest.approx(
                {"_".join(pair): score for pair, score in scores.items()}
            )
            assert set(model.find_phrases(sentences)) == {
                token for sentence in expected for token in sentence if "_" in token
            }


def test_the_result_does_not_depend_on_the_workers_even_when_pruning():
    text = Corpus(zipf_text())
    with mock.patch("fastw2v.corpus.pieces.PIECE_SIZE", 5000):
        one, many = (Phrases(text, 2, 0.01, max_vocab_size=900, workers=n) for n in (1, 5))
    assert list(one.export_phrases().items()) == list(many.export_phrases().items())
    assert 200 < len(one.vocab) <= 900
    assert one.min_reduce > 1
    assert one.vocab["of_of"] == Phrases(text).vocab["of_of"]


def test_alternating_learning_and_joining_sees_the_latest_counts():
    text = zipf_text(330)
    model = Phrases(text[:300], 2, 0.3, connector_words=["the"])
    for sentence in text[300:]:
        model.add_vocab([sentence])
        assert model[[*sentence, "unseen"]] == model.freeze()[[*sentence, "unseen"]]


def test_freezing_keeps_longer_phrases_and_words_with_the_delimiter():
    first = Phrases(CITY, min_count=1, threshold=0.5)
    second = Phrases(first[CITY], min_count=1, threshold=0.5)
    for model in second, second.freeze():
        assert model[first[CITY[0]]] == ["new_york_city"]
        assert model[["new", "york_city"]] == ["new", "york_city"]


def test_npmi_stays_within_one_when_a_word_is_spelled_like_a_pair():
    model = Phrases([["a", "b"]] + [["a_b"]] * 50, min_count=1, threshold=0, scoring="npmi")
    assert model.export_phrases() == {"a_b": pytest.approx(1)}
    assert model.export_phrases()["a_b"] <= 1
    assert model.vocab["a_b"] == 51


def test_scorers_take_plain_numbers():
    assert original_scorer(4, 5, 3, 100, 1, 999) == 10
    assert npmi_scorer(4, 4, 4, 100, 5, 999) == original_scorer(0, 5, 3, 9, 1, 9) == -np.inf


def test_changed_settings_act():
    model = city()
    assert model[CITY[0]] == ["new_york", "city"]
    model.delimiter = "+"
    assert model[CITY[0]] == ["new+york", "city"]
    model.threshold = 99
    assert model[CITY[0]] == CITY[0]


def test_frozen_phrases_can_be_edited():
    frozen = city().freeze()
    assert frozen[CITY[0]] == ["new_york", "city"]
    del frozen.phrasegrams["new_york"]
    frozen.phrasegrams["old_of_town"] = float("inf")
    assert frozen[[*CITY[0], "old", "of", "town"]] == ["new", "york_city", "old_of_town"]


def test_single_candidates_and_analysis():
    model, score = city(), 5 / 36 * 9
    assert model.score_candidate("bank", "west", ["of", "the"]) == ("bank_of_the_west", score)
    assert model.score_candidate("bank", "west", ["of"]) == (None, None)
    assert list(model.analyze_sentence(["a", *CITY[0]])) == [
        *(("a", None), ("new_york", score), ("city", None))
    ]


def test_every_kind_of_corpus_is_phrased_in_full(tmp_path):
    class OnePass:
        def __init__(self):
            self.sentences = iter(CITY)

        def __iter__(self):
            yield from self.sentences

    model = city()
    expected = [model[sentence] for sentence in CITY]
    view = model[CITY]
    assert list(view) == list(view) == view[:] == list(pickle.loads(pickle.dumps(view))) == expected
    assert (len(view), view[0]) == (len(CITY), expected[0])
    assert list(model[OnePass()]) == list(model[tuple(CITY)]) == expected
    stream = model[iter(CITY)]
    assert iter(stream) is stream  # So the trainer knows that it must keep what it reads.
    assert_encodes(Corpus(stream), expected)
    (tmp_path / "text").write_text("new york city")
    assert_encodes(Corpus(model[LineSentence(tmp_path / "text")]), expected[:1])


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 0},
        {"threshold": 0},
        {"threshold": float("nan")},
        {"scoring": "npmi"},
        {"scoring": "unknown"},
        {"scoring": lambda a, b: 1},
        {"max_vocab_size": 0},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match=r"min_count|threshold|scoring|max_vocab_size"):
        Phrases(**options)


def test_a_string_is_not_a_sentence():
    for call in (lambda: city()["new york"], lambda: Phrases(["new york"])):
        with pytest.raises(TypeError, match="split"):
            call()


@pytest.mark.parametrize("freeze", [False, True])
def test_saving_pickling_and_copying(tmp_path, freeze):
    model = city().freeze() if freeze else city()
    expected = list(model[CITY])
    model.save(tmp_path / "model")
    loaded = type(model).load(tmp_path / "model")
    for twin in loaded, pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert list(twin[CITY]) == expected
        assert twin.export_phrases() == model.export_phrases()
        assert twin.scoring is original_scorer
        if not freeze:
            twin.add_vocab(CITY)
            assert (twin.vocab["bank_of_the_west"], model.vocab["bank_of_the_west"]) == (12, 6)


def test_a_custom_scorer_is_passed_to_load_again(tmp_path):
    model = city(scoring=by_count)
    model.save(tmp_path / "live"), model.freeze().save(tmp_path / "frozen")
    with pytest.raises(ValueError, match="scoring="):
        Phrases.load(tmp_path / "live")
    expected = {"new_york": 6, "york_city": 6, "bank_of_the_west": 6}
    assert Phrases.load(tmp_path / "live", scoring=by_count).export_phrases() == expected
    assert FrozenPhrases.load(tmp_path / "frozen").export_phrases() == expected


@pytest.mark.parametrize("field", ["stems", "pairs"])
def test_a_file_with_impossible_ids_is_refused(tmp_path, field):
    model = city()
    state = model._state()
    state[field] = state[field] | np.uint64(1 << 63 | 1 << 40)
    with mock.patch.object(Phrases, "_state", return_value=state):
        model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="not there"):
        Phrases.load(tmp_path / "model")


def test_a_loaded_model_counts_on_the_cores_that_it_has_now(tmp_path, monkeypatch):
    saved = Phrases(zipf_text(50), min_count=1, threshold=1)
    saved.save(tmp_path / "phrases")
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)
    loaded = Phrases.load(tmp_path / "phrases")
    assert len(loaded._counts._shards) == 1
    assert loaded.export_phrases() == saved.export_phrases() != {}
