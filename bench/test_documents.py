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
    unseen = texts[: len(texts) * 150_000 // words]
    compare(
        f"doc2vec {mode} inference, {length}",
        lambda: ours.infer_vectors(unseen),
        lambda: [theirs.infer_vector(text) for text in unseen],
        count_words(unseen) * ours.epochs,
    )


@pytest.mark.parametrize("mode", MODES)
def test_quality(mode, labelled, compare, workers):
    """A classifier is fitted on the first four fifths of the vectors and tested on the rest."""
    labels, texts = labelled
    if labels is None:
        pytest.skip("needs --documents")
    documents, split = tagged(texts), len(texts) * 4 // 5
    ours, theirs = built(documents, workers=workers, **MODES[mode])

    def error(vectors):
        classifier = LogisticRegression(max_iter=1000).fit(vectors[:split], labels[:split])
        return 1 - classifier.score(vectors[split:], labels[split:])

    row = compare(
        f"doc2vec {mode}, 10 epochs from a list",
        lambda: ours.train(documents),
        lambda: theirs.train(documents, total_examples=len(texts), epochs=theirs.epochs),
        count_words(texts) * ours.epochs,
        rounds=1,
    )
    row.note = f"error {error(ours.dv.vectors):.3f} against {error(theirs.dv.vectors):.3f}"
