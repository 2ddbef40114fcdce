"""gensim's files after their users have been at them, and those of its older releases."""

import datetime
import io
import pickle
from pathlib import Path
from uuid import UUID

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastw2v import Doc2Vec, KeyedVectors, Phrases, Word2Vec, load_vectors

VECTORS = np.float32([[1, 2], [3, 4]])


class Attributes:
    """Stands in for any class of gensim's, as the reader goes by attributes alone."""

    def __init__(self, **attributes):
        vars(self).update(attributes)


class Subclass(Word2Vec):
    pass


def opened(path):
    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return Attributes if module.startswith("gensim") else super().find_class(module, name)

    return Unpickler(io.BytesIO(Path(path).read_bytes())).load()


def dumped(model, protocol=5):
    return io.BytesIO(pickle.dumps(model, protocol))


@pytest.fixture
def model(saved):
    return opened(saved / "word2vec/skip-gram-whole")


@pytest.mark.parametrize("setting", [{"alpha": -0.01}, {"hs": 2}, {"negative": -1}])
def test_settings_are_checked_when_it_trains(model, setting):
    vars(model).update(setting)
    ours = Word2Vec.load(dumped(model))
    assert_array_equal(load_vectors(dumped(model)).vectors, model.wv.vectors)
    with pytest.raises(ValueError, match=next(iter(setting))):
        ours.train([["a1", "a2"]])
    vars(ours).update(alpha=0.01, hs=1, negative=5)
    assert ours.train([["a1", "a2"]], epochs=1)[1] == 2


def test_missing_output_weights_are_an_error_when_they_are_needed(saved):
    model = opened(saved / "doc2vec/dbow")
    for part in model.wv, model.dv:
        part.vectors = np.resize(VECTORS, (len(part.index_to_key), model.vector_size))
    vars(model)["__numpys"].remove("syn1neg")
    Doc2Vec.load(dumped(model)).save(file := io.BytesIO())
    for ours in Doc2Vec.load(dumped(model)), Doc2Vec.load(file):
        assert len(ours.dv.most_similar(0)) == 10
        with pytest.raises(ValueError, match="syn1neg"):
            ours.infer_vector(["a1"])


@pytest.mark.parametrize("name", ["notes", "comment"])
def test_an_object_inside_an_attribute_is_named(model, name):
    setattr(model, name, {"runs": [(1, datetime.date(2020, 1, 1))]})
    model.loop = loop = [1]
    loop.append(loop)
    with pytest.warns(UserWarning, match=f"loaded without {name}:"):
        ours = Word2Vec.load(dumped(model))
    assert getattr(ours, name, None) is None
    assert ours.loop[1] is ours.loop


def test_edited_and_odd_keys_are_kept(model):
    wv, key = model.wv, UUID(int=5)
    wv.key_to_index["alias"] = 3
    wv.key_to_index[key] = wv.key_to_index.pop(wv.index_to_key[0])
    wv.index_to_key[0] = key
    assert load_vectors(dumped(model)).key_to_index == wv.key_to_index


def test_a_pickle_of_a_model_that_once_had_side_files(model):
    vars(model)["__numpys"], vars(model.wv)["__numpys"] = ["syn1"], ["vectors"]
    assert_array_equal(Word2Vec.load(dumped(model)).wv.vectors, model.wv.vectors)


@pytest.mark.parametrize("protocol", [2, 5])
@pytest.mark.parametrize(
    "value",
    [
        np.str_(""),
        np.array(["a", "", "né"], np.dtypes.StringDType()),
        np.arange(24).reshape(2, 3, 4).transpose(1, 0, 2),
    ],
)
def test_every_way_that_numpy_pickles(model, value, protocol):
    model.extra = value
    Word2Vec.load(dumped(model, protocol)).save(file := io.BytesIO())
    assert np.asarray(Word2Vec.load(file).extra).tolist() == np.asarray(value).tolist()


def old_table(keys="index2word", matrix="vectors", **others):
    vocab = {"the": Attributes(count=9), "né": Attributes(count=4)}
    return Attributes(vocab=vocab, **{keys: list(vocab), matrix: VECTORS}, **others)


@pytest.mark.parametrize(
    "model",
    [
        Attributes(wv=old_table(), window=5, vocabulary=Attributes()),
        Attributes(wv=old_table(matrix="syn0"), window=5, docvecs=Attributes()),
        old_table(matrix="syn0", window=5),
    ],
)
def test_an_old_model_gives_its_word_vectors(model):
    wv = load_vectors(dumped(model, 2))
    assert (wv["né"].tolist(), wv.get_vecattr("né", "count")) == ([3, 4], 4)
    with pytest.raises(ValueError, match=r"gensim 3 or older.*load_vectors"):
        Word2Vec.load(dumped(model, 2))


def test_old_vectors_load_with_their_side_file(tmp_path):
    table = old_table("index2entity")
    vars(table)["__numpys"] = ["vectors"]
    np.save(tmp_path / "old.vectors.npy", vars(table).pop("vectors"))
    (tmp_path / "old").write_bytes(pickle.dumps(table, 2))
    assert_array_equal(KeyedVectors.load(tmp_path / "old", mmap="r")[["the", "né"]], VECTORS)


def test_a_pickle_of_python_2():
    def string(data):
        return b"U%c%s" % (len(data), data)

    dtype = b"cnumpy\ndtype\n" + string(b"f4") + b"\x85R(K\x03" + string(b"<") + b"tb"
    state = b"(K\x01K\x02K\x02\x86" + dtype + b"\x89" + string(VECTORS.tobytes()) + b"tb"
    matrix = b"cnumpy.core.multiarray\n_reconstruct\n)R" + state
    keys = b"](" + string(b"the") + string("né".encode()) + b"e"
    fields = (
        string(b"index2word") + keys + string(b"syn0") + matrix + string(b"n") + b"I5000000000\n"
    )
    data = b"\x80\x02cgensim.models.word2vec\nWord2Vec\nq\x01)\x81q\x02}(" + fields + b"ub."
    assert_array_equal(load_vectors(io.BytesIO(data))[["the", "né"]], VECTORS)


def test_old_phrases_are_named_as_old():
    with pytest.raises(ValueError, match="gensim 3 or older"):
        Phrases.load(dumped(Attributes(phrasegrams={}, threshold=1)))


@pytest.mark.parametrize("dump", [pickle.dump, joblib.dump])
@pytest.mark.parametrize("kind", [Word2Vec, Phrases, lambda text: Word2Vec(text).wv])
def test_a_pickle_of_our_own_points_to_pickle(kind, dump):
    dump(kind([["a", "b"]] * 9), file := io.BytesIO())
    for data in file, dumped(Subclass()):
        with pytest.raises(ValueError, match=r"pickle\.load"):
            Word2Vec.load(data)
