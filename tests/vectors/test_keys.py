"""One rule for what a key is, and for when an integer is a row."""

import ast
import copy
import datetime
import io
import pickle
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from text_oracles import quick
from training_samples import SMALL, weights

from fastw2v import (
    Corpus,
    Doc2Vec,
    KeyedVectors,
    Phrases,
    TaggedDocument,
    Word2Vec,
    context_vectors,
    load_vectors,
    token_context_vectors,
)

NODES = b"3 2\n2 1 0\n0 0 1\n1 1 1\n"

SMALL_INTEGERS = st.integers(-2, 6)
AWKWARD_TEXT = st.lists(
    st.sampled_from([*" \t\n\r\0\xa0\ufeff\ud800a1.,;", '"', "nan", "<unk>"]), max_size=4
)
KINDS = {
    "text": (st.text(max_size=4) | AWKWARD_TEXT.map("".join), None),
    "digits": (SMALL_INTEGERS.map(str), None),
    "int": (SMALL_INTEGERS | st.integers(), int),
    "float": (st.floats(allow_nan=False) | SMALL_INTEGERS.map(float), float),
    "bytes": (st.binary(max_size=3), ast.literal_eval),
    "tuple": (
        st.lists(SMALL_INTEGERS | st.text(max_size=2), max_size=3).map(tuple),
        ast.literal_eval,
    ),
    "frozenset": (st.frozensets(SMALL_INTEGERS, max_size=2), lambda text: eval(text)),
    "UUID": (st.uuids(), UUID),
}
KINDS["mixed"] = st.one_of(keys for keys, _ in KINDS.values()), str
TEXT_FORMATS = {
    "text": {},
    "text of C": {"dialect": "c"},
    "GloVe": {"write_header": False},
    "binary": {"binary": True},
    "binary of C": {"binary": True, "dialect": "c"},
}


def table(keys, size=2):
    """Give each key a vector that no other has, and that six decimals hold exactly."""
    wv = KeyedVectors(size)
    for row, key in enumerate(keys):
        wv[key] = [row + 1.5, *[0.25] * (size - 1)]
    return wv


def answers(wv, key):
    """List the first number of what each way of asking gives for a key, where it gives any."""
    found = []
    for ask in (
        lambda: wv[key],
        lambda: wv[[key]][0],
        lambda: wv.get_mean_vector([key], pre_normalize=False),
        lambda: context_vectors(wv, [[key]], [0])[0],
    ):
        try:
            found.append(ask()[0].item())
        except KeyError:
            found.append(0)
    return found


def through(wv, form, key_type=None):
    if form == "pickle":
        return pickle.loads(pickle.dumps(wv))
    file = io.BytesIO()
    wv.save(file) if form == "native" else wv.save_word2vec_format(file, **TEXT_FORMATS[form])
    return load_vectors(file, key_type=key_type)


@pytest.mark.parametrize("kind", KINDS)
@quick
@given(data=st.data(), size=st.integers(1, 3))
def test_a_key_comes_back_with_its_own_vector_or_is_refused(kind, data, size):
    strategy, key_type = KINDS[kind]
    *keys, absent = data.draw(st.lists(strategy, min_size=2, max_size=6, unique=True))
    wv, own = table(keys, size), [row + 1.5 for row in range(len(keys))]
    for loaded in wv, through(wv, "native"), through(wv, "pickle"):
        assert [(type(key), key) for key in loaded.index_to_key] == [
            (type(key), key) for key in keys
        ]
        assert [answers(loaded, key) for key in keys] == [[value] * 4 for value in own]
        assert [len(loaded.most_similar(key)) for key in keys] == [len(keys) - 1] * len(keys)
        assert kind == "mixed" or answers(loaded, absent) == [0] * 4
    for form in TEXT_FORMATS:
        file = io.BytesIO()
        try:
            wv.save_word2vec_format(file, **TEXT_FORMATS[form])
        except ValueError:
            assert not file.getvalue()
            assert kind not in ("digits", "int", "float", "UUID")
            continue
        loaded = load_vectors(file, key_type=key_type or str)
        assert [loaded[str(key) if kind == "mixed" else key][0] for key in keys] == own
        if kind not in ("mixed", "tuple", "frozenset"):  # Among strings, those are lists of keys.
            spelled = load_vectors(file, key_type=str)
            for key, value in zip(keys, own, strict=True):
                assert set(answers(spelled, key)) <= {value, 0}


@pytest.mark.parametrize("extra", [b"", b"</s> 5 5\n"])
@pytest.mark.parametrize(
    "ask",
    [
        lambda wv: wv[0],
        lambda wv: wv[np.int32(0)],
        lambda wv: wv[np.array([0, 1])],
        lambda wv: wv.most_similar(0),
        lambda wv: wv.most_similar_batch([0]),
        lambda wv: wv.n_similarity([0], ["1"]),
        lambda wv: wv.doesnt_match([0, "1", "2"]),
        lambda wv: wv.vectors_for_all([0]),
        lambda wv: context_vectors(wv, [[0, 1]], [0]),
        lambda wv: token_context_vectors(wv, Corpus([[0, 1]])),
    ],
)
def test_an_integer_among_spelled_ids_is_ambiguous(ask, extra):
    wv = load_vectors(io.BytesIO(NODES[4:] + extra))
    assert 0 not in wv
    with pytest.raises(KeyError, match=r'wv\["0"\].*wv.vectors\[0\].*key_type=int'):
        ask(wv)


def test_an_integer_is_a_row_among_words_and_where_row_and_id_agree():
    assert table(["the", "1", "0"])[0][0] == table(["0", "1", "2"])[0][0] == 1.5
    assert context_vectors(table(["0", "1"]), [[1, 9]], [0])[0, 0] == 2.5
    assert not context_vectors(table(["a", "b"]), [[1]], [0]).any()
    for keys in [1.0, 2.0], [b"a", b"b"], [(0, 1), (1, 0)]:
        assert 0 not in table(keys)


def test_a_few_other_keys_do_not_make_ids_rows():
    with pytest.raises(KeyError, match="ambiguous"):
        table(["PAD", "B17", *map(str, range(-5, 15))])[3]


def test_key_type_gives_the_ids_back(tmp_path):
    (tmp_path / "counts").write_text("0 7\n1 8\n2 9\n")
    file = io.BytesIO(NODES)
    wv = KeyedVectors.load_word2vec_format(file, tmp_path / "counts", key_type=int)
    assert (wv[0].tolist(), wv.get_vecattr(0, "count")) == ([0, 1], 7)
    assert through(load_vectors(file), "native", int).index_to_key == [2, 0, 1]
    assert through(table(["</s>", "5"]), "text", int).index_to_key == ["</s>", 5]
    for keys, cause in (["7", "007"], "one key of '7' and '007'"), (["7", "cat"], "'cat'"):
        with pytest.raises(ValueError, match=cause):
            through(table(keys), "text", int)


def test_a_tuple_or_bytes_is_one_key():
    wv = table([(0, 1), b"w1", 0, 1, 119, 49])
    assert (wv[0, 1].tolist(), wv[b"w1"].tolist()) == ([1.5, 0.25], [2.5, 0.25])
    for unknown in (1, 0), b"1w":
        for ask in wv.__getitem__, wv.most_similar, lambda key: wv.most_similar([key]):
            with pytest.raises(KeyError):
                ask(unknown)
    assert wv.most_similar([((0, 1), 2), (0, -0.5)]) == wv.most_similar([((0, 1), 4.0)], [0])
    assert table(["a", "b"])["b", "a"][:, 0].tolist() == [2.5, 1.5]


@pytest.mark.parametrize(
    "keys", [(UUID(int=1), UUID(int=2)), (0.5, 1.0), (frozenset("a"), (1, None))]
)
def test_odd_tokens_and_tags_train_and_are_stored(keys):
    documents = [TaggedDocument(keys * 5, [key]) for key in keys]
    Doc2Vec(documents, **SMALL).save(file := io.BytesIO())
    model = Doc2Vec.load(file)
    for wv in model.wv, model.dv:
        assert [key for key, _ in wv.most_similar(keys[0])] == [keys[1]]
    assert_array_equal(model[keys[1]], model.dv.vectors[1])


@pytest.mark.parametrize(
    ("token", "error"),
    [
        (None, ValueError),
        (float("nan"), ValueError),
        ((1, float("nan")), ValueError),
        (pd.NA, TypeError),
        (datetime.date(2020, 1, 1), TypeError),
        (object(), TypeError),
    ],
)
def test_what_is_no_key_is_refused_before_training(token, error):
    for use in (
        lambda: Word2Vec().build_vocab([["a"] * 5 + [token]]),
        lambda: Word2Vec().build_vocab_from_freq({token: 9}),
        lambda: Doc2Vec().build_vocab([TaggedDocument(["a"], [token])]),
        lambda: KeyedVectors(1).add_vector(token, [1]),
    ):
        with pytest.raises(error, match=r"cannot be a (token or a )?key"):
            use()


@pytest.mark.parametrize("text", [[["a", "b", "c"], ["b", "a"]] * 5, [[5, 3, 9], [3, 5]] * 5])
@pytest.mark.parametrize(
    "column",
    [
        pa.array,
        lambda text: pa.table({"text": text})["text"],
        lambda text: [list(row) for row in pa.array(text)],
        lambda text: pa.array(text).to_pandas(),
    ],
)
def test_arrow_columns_give_pythons_values(column, text):
    model = Word2Vec(column(text), **SMALL)
    assert weights(model) == weights(Word2Vec(text, **SMALL))
    assert {type(key) for key in model.wv.index_to_key} == {type(text[0][0])}
    assert_array_equal(model.wv[pa.array(text[0])], model.wv[text[0]])
    assert_array_equal(*(context_vectors(model, t, None, "fullsent") for t in (column(text), text)))
    phrases = Phrases(text, min_count=1, threshold=0.1)
    assert list(Corpus(phrases[column(text)])) == list(phrases[text]) != text


@pytest.mark.parametrize(
    ("text", "error", "advice"),
    [
        ([{"id": 1, "tokens": ["a"]}], TypeError, "field"),
        (pa.array([{"id": 1, "tokens": ["a"]}]), TypeError, "field"),
        (pa.table({"first": ["a"], "second": ["b"]}), TypeError, "column"),
        (pa.array(["a text"]), TypeError, "split"),
        (np.array([[1, 2], [3, np.nan]]), ValueError, "padding"),
        (pd.DataFrame([["a", "b"], ["c", None]]).to_numpy(), ValueError, "padding"),
    ],
)
def test_records_and_padding_are_no_text(text, error, advice):
    for use in Corpus, Word2Vec, Phrases:
        with pytest.raises(error, match=advice):
            use(text)


def test_an_integer_array_is_keys():
    wv = KeyedVectors.from_arrays([7, 5, 3, 1], np.float32([[1, 0], [2, 1], [0, 1], [-1, 1]]))
    ids = np.array([7, 5])
    assert wv.most_similar(ids) == wv.most_similar([7, 5])
    assert wv.most_similar_cosmul(ids, ids[:1]) == wv.most_similar_cosmul([7, 5], [7])
    assert wv.similar_by_vector([7, 5]) == wv.most_similar(np.float64(ids))
    for ask in wv.most_similar, wv.most_similar_batch, wv.get_mean_vector:
        with pytest.raises(TypeError, match=r"astype\(float\)"):
            ask([ids])


def test_phrased_sentences_are_indexed_by_position():
    phrased = Phrases()[pd.Series([["a"], ["b"], ["c"]], index=[2, 0, 1])]
    assert (phrased[0], phrased[-1], phrased[1:]) == (["a"], ["c"], [["b"], ["c"]])


@pytest.mark.parametrize("form", ["native", "pickle", "text", "binary"])
def test_an_alias_is_kept(form):
    wv = table(["a", "b", "c"])
    wv.key_to_index["alias"] = np.int64(1)
    assert_allclose(through(wv, form)[["alias", "a", "b"]][:, 0], [2.5, 1.5, 2.5])


def test_edited_keys_survive_copies_and_sorting():
    wv = table(["a", "b", "c"])
    wv.key_to_index["new"] = wv.key_to_index.pop("a")
    wv.expandos["count"] = np.array([1, 2, 3])
    for other in copy.deepcopy(wv), through(wv, "native"):
        other.sort_by_descending_frequency()
        assert other.key_to_index == {"c": 0, "b": 1, "new": 2}
