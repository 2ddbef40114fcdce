"""doc2vec's training and inference beside gensim's, with the error of a classifier on each."""

import gensim.models.doc2vec
import numpy as np
import pytest
from harness import count_words, write_lines
from sklearn.linear_model import LogisticRegression

import fastw2v

MODES = {"DBOW": {"dm": 0}, "DM": {"dm": 1}}
LENGTHS = {"whole documents": None, "10-word documents": 10}


@pytest.fixture(scope="module")
def labelled(pytestconfig, request):
    """Labels, or None, and documents."""
    if path := pytestconfig.getoption("documents"):
        with open(path, encoding="utf-8") as file:
            rows = [line.split("\t", 1) for line in file]
        return np.array([label for label, _ in rows]), [text.split() for _, text in rows]
    lines = request.getfixturevalue("sentences")[:100_000]
    return None, [
        [w for line in lines[at : at + 10] for w in line] for at in range(0, len(lines), 10)
    ]


def cut(documents, length):
    if length is None:
        return documents
    pieces = (
        d[at : at + length] for d in documents for at in range(0, len(d) - length + 1, length)
    )
    return [piece for piece, _ in zip(pieces, range(200_000), strict=False)]


def tagged(documents):
    return [fastw2v.TaggedDocument(words, [tag]) for tag, words in enumerate(documents)]


def built(documents, **settings):
    """Make our model and gensim's, with the same vocabulary."""
    models = [library.Doc2Vec(min_count=2, **settings) for library in (fastw2v, gensim.models)]
    for model in models:
        model.build_vocab(documents)
    return models


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("mode", MODES)
def test_speed(mode, length, labelled, compare, workers, tmp_path):
    texts = cut(labelled[1], LENGTHS[length])
    documents, words = tagged(texts), count_words(texts)
    ours, theirs = built(documents, workers=workers, **MODES[mode])
    path = str(write_lines(tmp_path / "documents", texts))
    ours.train(corpus_file=path, epochs=1)
    compare(
        f"doc2vec {mode}, {length}",
        lambda: ours.train(corpus_file=path, epochs=1),
        lambda: theirs.train(
            corpus_file=path, total_words=words, total_examples=len(texts), epochs=1
        ),
        words,
    )


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("mode", MODES)
def test_inference(mode, length, labelled, compare, workers):
    """How well a model is trained makes little difference to the time, so one epoch will do."""
    texts = cut(labelled[1], LENGTHS[length])
    documents = tagged(texts[: len(texts) // 4])
    ours, theirs = built(documents, workers=workers, **MODES[mode])
    for model in ours, theirs:
        model.train(documents, total_examples=len(documents), epochs=1)
    unseen = texts[-len(texts) * 120_000 // count_words(texts) :]
    compare(
        f"doc2vec {mode} inference, {length}",
        lambda: ours.infer_vectors(unseen, epochs=10),
        lambda: [theirs.infer_vector(text, epochs=10) for text in unseen],
        count_words(unseen) * 10,
    )


@pytest.mark.parametrize("last_fifth", ["trained", "inferred"])
@pytest.mark.parametrize("mode", MODES)
def test_quality(mode, last_fifth, labelled, compare, workers):
    """A classifier is fitted on the first four fifths of the vectors and tested on the rest."""
    labels, texts = labelled
    if labels is None:
        pytest.skip("needs --documents")
    split = len(texts) * 4 // 5
    seen = texts if last_fifth == "trained" else texts[:split]
    documents = tagged(seen)
    ours, theirs = built(documents, workers=workers, **MODES[mode])

    def error(model):
        vectors = [*model.dv.vectors, *map(model.infer_vector, texts[len(seen) :])]
        classifier = LogisticRegression(max_iter=1000).fit(vectors[:split], labels[:split])
        return 1 - classifier.score(vectors[split:], labels[split:])

    row = compare(
        f"doc2vec {mode}, 10 epochs from a list, the last fifth {last_fifth}",
        lambda: ours.train(documents),
        lambda: theirs.train(documents, total_examples=len(seen), epochs=theirs.epochs),
        count_words(seen) * ours.epochs,
        rounds=1,
    )
    row.note = f"error {error(ours):.3f} against {error(theirs):.3f}"
