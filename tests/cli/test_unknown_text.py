"""Untrained, unknown or differently split text never passes for a result."""

import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from training_samples import SMALL, tagged

from fastw2v import (
    Corpus,
    Doc2Vec,
    KeyedVectors,
    PathLineSentences,
    Phrases,
    Word2Vec,
    context_vectors,
    load_vectors,
)
from fastw2v.cli import main
from fastw2v.formats.counts import read_counts

QUICK = "-size 4 -min-count 1 -sample 0 -threads 1 -debug 0"


@pytest.fixture(autouse=True)
def _in_a_folder_with_prose(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prose").write_text("New York, well-known CITY!\n" * 20)


def run(command, status=0):
    assert main(command.split()) == status


def test_features_split_prose_as_the_model_did(capsys):
    run(f"train -train prose --tokenize --save-model model -output vectors {QUICK}")
    Path("instances").write_text("1\tWell-known CITY! Paris\n1\tYork, ...\n")
    text = [["well", "known", "city", "paris"], ["york"]]
    wanted = context_vectors(load_vectors("model"), text, [2, 0])
    for command in "features model instances out", "features vectors instances out --tokenize":
        run(command)
        assert_allclose(np.load("out"), wanted, atol=1e-5)
        assert capsys.readouterr().err == "20.0% of 5 tokens are unknown, such as 'paris'\n"
    for command in "features vectors instances no", "features model instances no --no-tokenize":
        run(command, 1)
        assert "all 5 tokens are unknown" in capsys.readouterr().err
    assert not Path("no").exists()


def test_infer_splits_prose_as_the_model_did(capsys):
    run(f"doc2vec -train prose --tokenize --save-model model {QUICK}")
    Path("new").write_text("NEW York?\n")
    run("infer model new -output out.npy")
    assert_array_equal(np.load("out.npy"), Doc2Vec.load("model").infer_vectors([["new", "york"]]))
    assert capsys.readouterr().err == "0.0% of 2 tokens are unknown\n"
    run("infer model new -output no.npy --no-tokenize", 1)
    assert "all 2 tokens are unknown" in capsys.readouterr().err


def test_commands_find_integer_keys_in_text(capsys):
    Word2Vec([[49, 7, 12]] * 20, **SMALL).save("model")
    Path("more").write_text("49 7 100\n" * 20)
    run("train -train more --load-model model --save-model model -debug 0")
    wv = load_vectors("model")
    assert wv.index_to_key == [49, 7, 12, 100]
    Path("instances").write_text("0\t100\n")
    run("features model instances out")
    assert_array_equal(np.load("out")[0], wv[100])
    run("similar model 49")
    assert len(capsys.readouterr().out.splitlines()) == 3


def test_a_word_with_separate_accents_is_the_models_word():
    model = Doc2Vec(tagged([["café", "thé", "the\u0301"]] * 9), **SMALL)
    sums = context_vectors(model, [["cafe\u0301"], ["the\u0301"]], [0, 0])
    assert_array_equal(sums, model.wv[["café", "the\u0301"]])
    assert_array_equal(model.infer_vector(["cafe\u0301"]), model.infer_vector(["café"]))


def test_tokenising_keeps_the_phrases_that_were_joined():
    run("phrases -train prose -output phrased --tokenize -threshold 1 -debug 0")
    run(f"train -train phrased --tokenize -output vectors {QUICK}")
    assert load_vectors("vectors").index_to_key == ["new_york", "well_known", "city"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("İzmir izmir I\u0307ZMİR", "izmir izmir izmir"),
        ("New_York, _very_ a__b don't_go x_1", "new_york very a b don't_go x_1"),
        ("我_爱你_x", "我_爱 你_x"),
    ],
)
def test_tokenising_gives_a_word_one_spelling(text, words):
    assert list(Corpus.from_file(io.StringIO(text), tokenize=True)) == [words.split()]


def test_the_words_of_a_dbow_model_are_no_vectors(capsys):
    run(f"doc2vec -train prose --mode dbow --save-model model {QUICK}")
    for command in "similar model New", "convert model out.txt":
        run(command, 1)
        assert "dbow_words=1" in capsys.readouterr().err
    run("similar model 0 --documents")
    model = Doc2Vec(tagged([["a", "b"]] * 9), dm=0, **SMALL)
    model.wv.save("alone")
    for wv in model.wv, load_vectors("alone"):
        with pytest.raises(RuntimeError, match="untrained"):
            wv.most_similar("a")
    model.wv.vectors[:] = 1
    assert model.wv.most_similar("a") == [("b", pytest.approx(1))]


def test_a_query_before_training_is_answered_with_a_warning(caplog):
    model = Word2Vec(**SMALL)
    model.build_vocab([["a", "b"]])
    assert len(model.wv.most_similar("a")) == 1
    assert "still random" in caplog.text
    with pytest.raises(RuntimeError, match="untrained"):
        model.wv.evaluate_word_pairs("prose")


def test_a_saved_vocabulary_has_its_own_encoding(capsys):
    Path("text").write_text("café thé\n" * 9, "cp1252")
    train = f"train -train text --encoding cp1252 {QUICK}"
    run(f"{train} -save-vocab vocab -output counted")
    run(f"{train} -read-vocab vocab -output read")
    assert Path("read").read_bytes() == Path("counted").read_bytes()
    assert load_vectors("read").index_to_key == ["café", "thé"]
    Path("vocab").write_text("café 9\nthé 9\n", "cp1252")
    run(f"{train} -read-vocab vocab -output read", 1)
    assert "--vocab-encoding" in capsys.readouterr().err
    run(f"{train} -read-vocab vocab --vocab-encoding cp1252 -output again")
    assert Path("again").read_bytes() == Path("counted").read_bytes()


def test_only_spaces_and_tabs_separate_a_word_from_its_count():
    counts = {"a": 6, "a\xa0": 5, "\u3000": 4, "": 3, " ": 2, "route 66": 1}
    wv = KeyedVectors.from_arrays(list(counts), np.ones((6, 2), "f"), np.array([*counts.values()]))
    wv.save_word2vec_format("vectors", "vocab")
    assert read_counts("vocab") == counts


def test_a_vocabulary_as_a_spreadsheet_saves_it():
    for line in "a,1200", "a;1200.0", '"a"\t"1200"', "a\t1.2E+03\t":
        assert read_counts(io.StringIO(f"{line}\n,\n")) == {"a": 1200}
    for line in "a 1,200", "a\t1 200", "a 1.000", "a":
        with pytest.raises(ValueError, match="line 1"):
            read_counts(io.StringIO(line))


def test_text_that_is_left_out_is_reported(caplog):
    Path("part").mkdir()
    assert len(list(PathLineSentences("."))) == 20
    Phrases([[f"w{n}", "x"] for n in range(99)], max_vocab_size=20)
    KeyedVectors.from_arrays(["a"], np.ones((1, 1))).intersect_word2vec_format(io.BytesIO(b"b 1"))
    causes = ["subfolders", "max_vocab_size=20", "none of the 1 keys"]
    for record, cause in zip(caplog.records, causes, strict=True):
        assert (record.levelname, cause in record.getMessage()) == ("WARNING", True)


def test_projector_labels_stay_with_their_rows():
    keys = ["a", " ", "\xa0", "", "\ufeff", "b\tc\nd", "z"]
    KeyedVectors.from_arrays(keys, np.ones((7, 2), "f")).save_projector_format("rows", "labels")
    labels = Path("labels").read_text("utf-8").split("\n")[:-1]
    assert labels == ["a", *map(repr, keys[1:-1]), "z"]
