"""Doc2Vec: tags, files, updates and inference."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from training_samples import SMALL, Reiterable, agreement, tagged, topical, weights

from fastw2v import (
    RULE_DISCARD,
    Corpus,
    Doc2Vec,
    TaggedCorpus,
    TaggedDocument,
    TaggedLineDocument,
)
from fastw2v.model import feeding
from fastw2v.parallel import inference

TEXT = topical(200, 20)
DOCUMENTS = tagged(TEXT)
MODES = [
    {"dm": 0, "window": 0},
    {"dm": 0, "dbow_words": 1},
    {"dm": 0, "hs": 1, "negative": 0},
    {"window": 1},
    {"window": 1, "dm_mean": 0},
    {"window": 1, "dm_concat": 1},
]


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_trained_and_inferred_vectors_find_their_topics(mode):
    def spaced(text):  # No window then gives away the topic, so PV-DM's tag has to.
        return [" and ".join(words).split() for words in text]

    order = np.random.default_rng(0).permutation(200)
    documents = tagged(spaced(TEXT[at] for at in order))
    model = Doc2Vec(documents, **SMALL | mode | {"epochs": 25}, compute_loss=True)
    assert model.loss_history[-1] < model.loss_history[0]
    topics = order % 4
    assert agreement(model.dv.vectors, topics) > 0.95
    inferred = model.infer_vectors(spaced(topical(40, 20, seed=1)))
    nearest = [model.dv.most_similar([vector], topn=1)[0][0] for vector in inferred]
    assert (topics[nearest] == np.arange(40) % 4).mean() > 0.9


def test_every_option_acts():
    def trained(**options):
        return weights(Doc2Vec(DOCUMENTS, **SMALL, **options))

    assert trained() == trained(dm_mean=1) != trained(dm_mean=0)
    assert trained(dm=0) != trained(dm=0, dbow_words=1)
    words, _ = trained(trim_rule=lambda word, *_: RULE_DISCARD if word < "d" else None)
    assert {word[0] for word in words} == {"d"}


def test_every_kind_of_input_trains_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr(feeding, "STREAMED_TOKENS", 3_000)
    text = [[], *topical(500, 20), [], [], *topical(1, 12_345), *TEXT, []]
    path = tmp_path / "documents.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in text))
    documents = tagged(text)
    assert list(TaggedLineDocument(path)) == documents
    wanted = weights(Doc2Vec(documents, **SMALL))
    for kind in iter, Reiterable, TaggedCorpus:
        assert weights(Doc2Vec(kind(documents), **SMALL)) == wanted
    for kind in Corpus(text), TaggedLineDocument(path):
        assert weights(Doc2Vec(kind, **SMALL)) == wanted
    assert weights(Doc2Vec(corpus_file=path, **SMALL)) == wanted


def test_workers_train_each_document_once_an_epoch():
    documents = tagged(topical(3_000, 17))
    changes = []
    for workers in 1, 4:
        model = Doc2Vec(**SMALL | {"workers": workers}, dm=0, hs=1, negative=0)
        model.build_vocab(documents)
        model.dv.vectors[:], model.syn1[:] = 0, 1
        model.train(documents, epochs=1, start_alpha=1e-7, end_alpha=1e-7)
        changes.append(model.dv.vectors * 1e7)
    assert np.abs(changes[0]).mean() > 1
    np.testing.assert_allclose(*changes, atol=0.01)


def test_only_real_tags_have_rows():
    tags = [[10**6, "x"], [np.int64(3)], [], ["x", 0]]
    model = Doc2Vec(list(map(TaggedDocument, TEXT, tags, strict=False)), **SMALL)
    assert model.dv.index_to_key == [0, 3, 10**6, "x"]
    assert {tag for tag, _ in model.dv.most_similar(10**6)} == {0, 3, "x"}
    assert (model[[3, "a0"]] == [model.dv.vectors[1], model.wv["a0"]]).all()
    with pytest.raises(KeyError):
        model[1]
    assert Doc2Vec(DOCUMENTS[::-1], **SMALL).dv.index_to_key == list(range(200))


@pytest.mark.parametrize(
    ("document", "fix"),
    [
        (TaggedDocument(["a"], "tag"), r"pass \['tag'\]"),
        (TaggedDocument(["a"], 5), r"pass \[5\]"),
        (TaggedDocument("a text", [0]), r"split\(\)"),
        (["a", "b"], r"TaggedDocument\(words"),
    ],
)
def test_wrong_types_show_the_fix(document, fix):
    with pytest.raises(TypeError, match=fix):
        Doc2Vec([document])


@pytest.mark.parametrize("kind", [list, Reiterable])
def test_dm_concat_names_a_document_that_it_cannot_take(kind):
    documents = [*DOCUMENTS[:7], TaggedDocument(["a0"], ["x", "y"])]
    with pytest.raises(ValueError, match=r"document 7 has \['x', 'y'\]"):
        Doc2Vec(kind(documents), **SMALL, dm_concat=1)


def test_rows_too_wide_are_refused():
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        Doc2Vec(dm_concat=1, window=5_000)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_new_documents_and_words(mode, caplog):
    model = Doc2Vec(DOCUMENTS, **SMALL | mode)
    old, new = model.dv.vectors.copy(), tagged(topical(20, topics="de"), 200)
    if not model.dm_concat:
        model.train(new)
        assert "update=True" in caplog.text
    model.build_vocab(new, update=True)
    start = model.dv.vectors[200:].copy()
    model.train(new)
    assert (len(model.dv), len(model.wv)) == (220, 60)
    assert (model.dv.vectors[:200] == old).all()
    assert (model.dv.vectors[200:] != start).any(axis=1).all()


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_an_inferred_vector_depends_on_model_text_and_seed_alone(mode, tmp_path, monkeypatch):
    model = Doc2Vec(DOCUMENTS, **SMALL | mode | {"sample": 5e-3})
    text = [*topical(20, seed=1), [], ["unknown"], *topical(1, 10_500), ["a1", "unknown", "b1"]]
    wanted = np.array([model.infer_vector(words) for words in text])
    assert np.flatnonzero(~wanted.any(axis=1)).tolist() == [20, 21]
    monkeypatch.setattr(inference, "_SMALL_JOB", 0)
    model.workers = 3
    assert (model.infer_vectors(text[::-1]) == wanted[::-1]).all()
    model.save(tmp_path / "model")
    mapped = Doc2Vec.load(tmp_path / "model", mmap="r")
    with ThreadPoolExecutor(3) as pool:
        for vectors in pool.map(mapped.infer_vectors, [text, iter(text), Corpus(text)]):
            assert (vectors == wanted).all()
    assert not mapped.wv.vectors.flags.writeable
    model.seed += 1
    assert (model.infer_vector(text[0]) != wanted[0]).all()


def test_what_inference_refuses():
    model = Doc2Vec(DOCUMENTS, **SMALL)
    assert model.infer_vectors([]).shape == (0, 16)
    assert model.similarity_unseen_docs(TEXT[0], TEXT[0]) == pytest.approx(1)
    assert model.similarity_unseen_docs(TEXT[0], []) == 0
    with pytest.raises(TypeError, match=r"split\(\)"):
        model.infer_vector("a text")
    with pytest.raises(ValueError, match="epochs"):
        model.infer_vector(TEXT[0], epochs=0)
    with pytest.raises(RuntimeError, match="build_vocab"):
        Doc2Vec().infer_vector(TEXT[0])
    model.syn1neg = None
    with pytest.raises(ValueError, match="negative sampling weights"):
        model.infer_vector(TEXT[0])


def test_edited_tags_are_refused():
    model = Doc2Vec(corpus := TaggedCorpus(DOCUMENTS), **SMALL)
    corpus.tags.keys.pop()
    with pytest.raises(ValueError, match="offsets"):
        model.train(corpus)


def test_words_and_documents_in_one_file(tmp_path):
    model = Doc2Vec(DOCUMENTS, **SMALL)
    model.save_word2vec_format(tmp_path / "both.bin", doctag_vec=True, binary=True)
    both = model.wv.load_word2vec_format(tmp_path / "both.bin", binary=True)
    assert len(both) == 248
    assert (both[["a0", "*dt_7"]] == model[["a0", 7]]).all()
