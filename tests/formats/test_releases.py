"""What earlier releases stored opens whole, and what this one pickles names nothing internal."""

import json
import pickle
import pickletools
import runpy
from pathlib import Path

import joblib
import pytest

import fastw2v
from fastw2v.formats.saving import Saveable
from fastw2v.system import pickling

DATA = Path(__file__).parents[1] / "data"
SAMPLES = runpy.run_path(str(DATA / "make_release_samples.py"))
describe, TEXT = SAMPLES["describe"], SAMPLES["TEXT"]
PUBLIC = {"", ".callbacks", ".doc2vec", ".gensim_compat", ".keyedvectors", ".word2vec"}


@pytest.fixture(params=sorted(DATA.glob("format-*")), ids=lambda path: path.name, autouse=True)
def described(request, monkeypatch):
    monkeypatch.chdir(request.param)
    return json.loads(Path("described.json").read_text())


def unpickled():
    return pickle.loads(Path("all.pickle").read_bytes())


def descriptions(samples):
    return json.loads(json.dumps({name: describe(each) for name, each in samples.items()}))


@pytest.mark.parametrize("load", [unpickled, lambda: joblib.load("all.joblib", mmap_mode="r")])
def test_pickles_open_whole_and_pickle_again(load, described):
    samples = load()
    assert descriptions(samples) == described
    again = pickle.loads(pickle.dumps(samples))
    assert descriptions(again) == described
    assert again["KeyedVectors"] is again["Word2Vec"].wv


def test_native_files_open_whole(described):
    names = [name for name, sample in unpickled().items() if isinstance(sample, Saveable)]
    loaded = {name: Saveable.load(f"{name.replace(', ', '-')}.model") for name in names}
    assert descriptions(loaded) == {name: described[name] for name in names}


def test_a_pickled_model_goes_on_as_its_saved_twin_does():
    samples = unpickled()
    words, saved = samples["Word2Vec"], fastw2v.Word2Vec.load("Word2Vec.model")
    assert words.train(TEXT, resume=True) == saved.train(TEXT, resume=True) == (132, 132)
    assert describe(words) == describe(saved)
    documents, saved = samples["Doc2Vec"], fastw2v.Doc2Vec.load("Doc2Vec.model")
    assert (documents.infer_vector(TEXT[0]) == saved.infer_vector(TEXT[0])).all()
    scanned = samples["Doc2Vec, scanned"]
    scanned.prepare_vocab()
    scanned.prepare_weights()
    assert scanned.dv.index_to_key == [0, 1, 2, "all"]


def test_a_new_pickle_holds_no_internal_name():
    data = pickle.dumps(unpickled())
    strings = {argument for _, argument, _ in pickletools.genops(data) if isinstance(argument, str)}
    modules = {text[7:] for text in strings if text.startswith("fastw2v") and " " not in text}
    assert modules <= PUBLIC
    assert {text for text in strings if text[:1] == "_"} <= {"_frombuffer", "_operator", "_"}


def test_every_moved_module_is_one_that_the_samples_need():
    data = (DATA / "format-1/all.pickle").read_bytes()
    assert [name for name in pickling._MOVED if f"fastw2v.{name}".encode() not in data] == []


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    monkeypatch.setattr(pickling, "FORMAT", 99)
    data = pickle.dumps(fastw2v.Corpus(TEXT))
    monkeypatch.undo()
    with pytest.raises(ValueError, match="format 99"):
        pickle.loads(data)
