"""What a model promises gensim's users, and what it refuses to pass off as a result."""

import gc
import logging
import pickle
import weakref
from pathlib import Path

import numpy as np
import pytest
from training_samples import SMALL, On, Reiterable, tagged, topical, weights

from fastw2v import (
    RULE_DISCARD,
    Corpus,
    Doc2Vec,
    KeyedVectors,
    LineSentence,
    Phrases,
    TaggedDocument,
    Word2Vec,
)
from fastw2v.model import feeding

TEXT = topical(3000)


def built(text=TEXT, **settings):
    model = Word2Vec(**SMALL | settings)
    model.build_vocab(text)
    return model


@pytest.mark.parametrize("totals", [{"total_examples": 1}, {"total_words": 900}])
@pytest.mark.parametrize("kind", [list, Corpus, iter, Reiterable])
def test_the_rate_falls_over_the_real_length(kind, totals, caplog):
    model = built(text := kind(TEXT))
    model.train(text, **totals)
    assert weights(model) == weights(Word2Vec(TEXT, **SMALL))
    assert not caplog.records


@pytest.mark.parametrize("totals", [{"total_examples": 1}, {"total_words": 900}])
def test_an_uncounted_stream_that_runs_long_is_reported_once(totals, caplog):
    built().train(Reiterable(TEXT), epochs=3, **totals)
    [record] = caplog.records
    assert record.levelno == logging.WARNING
    assert "30000 words" in record.getMessage()


def test_any_object_with_one_method_is_a_callback():
    class Counting:
        epochs = 0

        def on_epoch_end(self, model):
            self.epochs += 1

    model = Word2Vec(TEXT, **SMALL, callbacks=[counting := Counting()])
    assert counting.epochs == 2
    with pytest.raises(TypeError, match="on_epoch_end"):
        model.train(TEXT, callbacks=[print])


@pytest.mark.parametrize(("kind", "text"), [(Word2Vec, TEXT), (Doc2Vec, tagged(TEXT))])
def test_callbacks_may_be_none(kind, text):
    model = kind(**SMALL, callbacks=None)
    model.build_vocab(text)
    model.train(text, callbacks=None)
    assert weights(model) == weights(kind(text, **SMALL, callbacks=None))


def test_callbacks_are_the_eleventh_argument_of_doc2vec_train():
    model, calls = Doc2Vec(tagged(TEXT[:50]), **SMALL), []
    model.train(
        tagged(TEXT[:50]), None, 50, None, 3, None, None, 0, 2, 1, [On(epoch_end=calls.append)]
    )
    assert calls == [model] * 3


@pytest.mark.parametrize(
    ("use", "error", "replacement"),
    [
        (lambda: Word2Vec(size=5), TypeError, "vector_size="),
        (lambda: Word2Vec(iter=5), TypeError, "epochs="),
        (lambda: Doc2Vec(size=5, iter=5), TypeError, "vector_size=.*epochs="),
        (lambda: Doc2Vec(sentences=[]), TypeError, "documents="),
        (lambda: Word2Vec().train(sentences=[]), TypeError, "corpus_iterable="),
        (lambda: Doc2Vec().infer_vector([], steps=5), TypeError, "epochs="),
        (lambda: KeyedVectors(2).vocab, AttributeError, "key_to_index"),
        (lambda: KeyedVectors(2).index2word, AttributeError, "index_to_key"),
        (lambda: Word2Vec().most_similar, AttributeError, r"wv\.most_similar"),
    ],
)
def test_gensim_3s_names_lead_to_their_replacements(use, error, replacement):
    with pytest.raises(error, match=replacement):
        use()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_final_vocab": 1}, "max_final_vocab"),
        ({"min_count": 99, "max_final_vocab": 1}, "min_count=99"),
        ({"trim_rule": lambda *_: RULE_DISCARD}, "trim_rule"),
    ],
)
def test_an_empty_vocabulary_names_its_cause(settings, cause):
    with pytest.raises(RuntimeError, match=cause):
        Word2Vec([["a", "b"]] * 9, **settings)


def test_default_workers_are_those_of_the_machine_that_loads(tmp_path, monkeypatch):
    models = [Word2Vec(), Word2Vec(workers=3)]
    for number, model in enumerate(models):
        model.save(tmp_path / str(number))
    pickled = pickle.dumps(models)
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)
    assert [Word2Vec.load(tmp_path / name).workers for name in "01"] == [1, 3]
    assert [model.workers for model in pickle.loads(pickled)] == [1, 3]


@pytest.mark.parametrize(
    "text",
    [
        lambda path: {"corpus_file": path},
        lambda path: {"sentences": Reiterable(TEXT)},
        lambda path: {"sentences": (words for words in TEXT)},
    ],
)
def test_the_constructor_frees_the_text_that_it_encoded(text, tmp_path, monkeypatch):
    def encode(*arguments, **options):
        corpus = original(*arguments, **options)
        encodings.append(weakref.ref(corpus))
        return corpus

    encodings, original = [], feeding.TextCache.encode
    monkeypatch.setattr(feeding.TextCache, "encode", encode)
    (tmp_path / "text").write_text("\n".join(map(" ".join, TEXT)))
    model = Word2Vec(**text(tmp_path / "text"), **SMALL)
    gc.collect()
    assert {encoding() for encoding in encodings} == {None}
    assert len(model.wv) == 48


def test_a_generator_that_the_constructor_used_up_still_trains():
    model = Word2Vec(text := (words for words in TEXT), **SMALL)
    assert model.train(text, epochs=1) == (30_000, 30_000)


def test_a_files_numbers_are_the_keys_of_a_model_of_integers(tmp_path):
    sessions = [[49, 7, 12], [7, 49, 3]] * 20
    (path := tmp_path / "text").write_text("49 7 100 007\n" * 10)
    from_file, from_lists = (Word2Vec(sessions, **SMALL) for _ in range(2))
    for model, text in (from_file, LineSentence(path)), (from_lists, [[49, 7, 100, "007"]] * 10):
        model.build_vocab(text, update=True)
        model.train(text)
    assert from_file.wv.index_to_key == [49, 7, 12, 3, 100, "007"]
    assert weights(from_file) == weights(from_lists)
    documents = Doc2Vec(tagged(sessions), **SMALL)
    assert (documents.infer_vector(["49", "7"]) == documents.infer_vector([49, 7])).all()


def test_integers_do_not_join_a_model_that_spells_them():
    with pytest.raises(KeyError, match="key_type=int"):
        Word2Vec([["49", "7"]] * 9, **SMALL).build_vocab([[49, 7]] * 9, update=True)


@pytest.mark.parametrize("wrap", [lambda text: text, Corpus, lambda text: Phrases()[text]])
def test_a_model_remembers_that_its_text_was_tokenised(wrap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prose").write_text("Cats, Dogs!\n" * 9)
    Word2Vec(wrap(LineSentence("prose", tokenize=True)), **SMALL).save("model")
    model = Word2Vec.load("model")
    model.build_vocab(corpus_file="prose", update=True)
    assert model.wv.index_to_key == ["cats", "dogs"]
    assert model.train(corpus_file="prose", epochs=1) == (18, 18)


def test_a_document_without_a_known_word_is_zero():
    odd = [TaggedDocument([], ["blank"]), TaggedDocument(["rare"], ["unknown", "shared"])]
    late = TaggedDocument(["rarer", "a1"], ["late", "shared"])
    dv = Doc2Vec([*odd, *tagged(TEXT[:200]), late], **SMALL | {"min_count": 2}).dv
    assert [tag for tag in dv.index_to_key if not dv[tag].any()] == ["blank", "unknown"]


def test_an_untrained_model_infers_nothing():
    model = Doc2Vec(**SMALL)
    model.build_vocab(tagged(TEXT[:50]))
    with pytest.raises(RuntimeError, match=r"untrained.*train\(\)"):
        model.infer_vector(TEXT[0])


@pytest.mark.parametrize("setting", [{"alpha": -0.1}, {"hs": 2}, {"negative": -1}])
def test_a_bad_setting_is_refused_by_train_and_not_by_load(setting, tmp_path):
    model = Word2Vec(TEXT[:50], **SMALL)
    vars(model).update(setting)
    model.save(tmp_path / "model")
    loaded = Word2Vec.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.wv.vectors, model.wv.vectors)
    with pytest.raises(ValueError, match=next(iter(setting))):
        loaded.train(TEXT)
