"""doc2vec's training and inference beside gensim's, with the error of a classifier on each."""

import numpy as np
import pytest
from harness import count_words, write_lines
from sklearn.linear_model import LogisticRegression
from workloads.documents import Documents, inference

MODES = {"DBOW": {"dm": 0}, "DM": {"dm": 1}}
LENGTHS = {"whole documents": None, "10-word documents": 10}
INFERENCE_EPOCHS = 10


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


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("mode", MODES)
def test_speed(mode, length, labelled, compare, both, workers, tmp_path):
    texts = cut(labelled[1], LENGTHS[length])
    path = write_lines(tmp_path / "documents", texts)
    ours, theirs = both(Documents, texts, path, epochs=1, workers=workers, **MODES[mode])
    for side in filter(None, (ours, theirs)):
        side()  # The first touch of each page is no part of the speed.
    assert not compare(f"doc2vec {mode}, {length}", ours, theirs, count_words(texts)).is_slower


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("mode", MODES)
def test_inference(mode, length, labelled, compare, both, workers, scaled):
    texts = cut(labelled[1], LENGTHS[length])
    seen = texts[: len(texts) // 4]
    unseen = texts[-len(texts) * scaled(120_000) // count_words(texts) :]
    compare(
        f"doc2vec {mode} inference, {length}",
        *both(inference, seen, unseen, INFERENCE_EPOCHS, workers=workers, **MODES[mode]),
        count_words(unseen) * INFERENCE_EPOCHS,
        expect=len(unseen),
    )


@pytest.mark.parametrize("last_fifth", ["trained", "inferred"])
@pytest.mark.parametrize("mode", MODES)
def test_quality(mode, last_fifth, labelled, compare, both, workers):
    """A classifier is fitted on the first four fifths of the vectors and tested on the rest."""
    labels, texts = labelled
    if labels is None:
        pytest.skip("needs --documents")
    split = len(texts) * 4 // 5
    seen = texts if last_fifth == "trained" else texts[:split]
    ours, theirs = both(Documents, seen, epochs=10, workers=workers, **MODES[mode])

    def error(side):
        vectors = side.vectors(texts[len(seen) :])
        classifier = LogisticRegression(max_iter=1000).fit(vectors[:split], labels[:split])
        return 1 - classifier.score(vectors[split:], labels[split:])

    name = f"doc2vec {mode}, 10 epochs from a list, the last fifth {last_fifth}"
    row = compare(name, ours, theirs, count_words(seen) * 10, rounds=1)
    errors = [error(side) for side in (ours, theirs) if side]
    row.note = f"error {' against '.join(f'{each:.3f}' for each in errors)} {row.note}".strip()
    _, sizes = np.unique(labels[split:], return_counts=True)
    assert errors[0] < 1 - sizes.max() / sizes.sum(), "no better than guessing one label"
    if theirs:
        standard_error = np.sqrt(errors[1] * (1 - errors[1]) / sizes.sum())
        assert errors[0] <= errors[1] + 3 * standard_error
