"""A call to `train` after `build_vocab`, beside gensim's faster input."""

import gensim.models
import numpy as np
import pytest
from harness import count_words, sample_of, seconds, write_lines, zipf_sentences
from modes import MODES, built, faster_gensim_input, gensim_epochs, word_counts

import fastw2v

DISSERTATION = {"vector_size": 200, "window": 8, "negative": 25, "sample": 1e-4}
SETTINGS = {
    **{f"size {size}": {"vector_size": size} for size in (16, 50, 128, 300, 400)},
    **{f"window {window}": {"window": window} for window in (2, 15)},
    **{f"negative {negative}": {"negative": negative} for negative in (1, 25)},
    "sample 0": {"sample": 0},
    "size 200, window 8, negative 25, sample 1e-4": DISSERTATION,
    "1 worker": {"workers": 1},
    "BLAS backend": {"backend": "blas"},
}
HS_SETTINGS = ("size 16", "size 300", "window 15", "1 worker", "BLAS backend")
SHAPES = ("3-token sentences", "one line", "graph walks", "million words")
# Away from the headline, gensim gets about this long a round, and fastw2v this many times its text.
PEER_SECONDS = 1.2
TEXT_RATIO = 8


@pytest.fixture(scope="module")
def peer_input(counts, sentences, workers, tmp_path_factory):
    """Find gensim's faster input once for each mode."""
    found = {}

    def find(mode):
        if mode not in found:
            model = built(gensim.models, counts, workers=workers, **MODES[mode])
            found[mode] = faster_gensim_input(
                model, sentences, tmp_path_factory.mktemp("in"), 500_000
            )
        return found[mode]

    return find


@pytest.mark.parametrize("mode", MODES)
def test_headline(mode, compare, quality, peer_input, counts, sentences, corpus_path, workers):
    """Each round is one whole epoch, so the quality is that after `--rounds` of them."""
    theirs = built(gensim.models, counts, workers=workers, **MODES[mode])
    ours = fastw2v.Word2Vec(alpha=theirs.alpha, workers=workers, **MODES[mode])
    ours.build_vocab(corpus_file=corpus_path)
    row = compare(
        mode,
        lambda: ours.train(corpus_file=corpus_path, epochs=1),
        gensim_epochs(theirs, sentences, corpus_path)[peer_input(mode)],
        count_words(sentences),
    )
    scores = " against ".join(filter(None, map(quality, (ours.wv, theirs.wv))))
    row.note = f"{scores} (gensim given a {peer_input(mode)})".strip()


@pytest.fixture
def compare_samples(compare, peer_input, workers, tmp_path):
    """Compare speeds on samples of a text, with the vocabulary of all of it."""

    def run(name, mode, counts, sentences, reshape=lambda text: text, corpus=None, **settings):
        settings = {"workers": workers, **MODES[mode], **settings}
        ours = built(fastw2v, counts, **settings)
        settings.pop("backend", None)
        theirs = built(gensim.models, counts, **settings)
        trial = sample_of(sentences, 60_000)
        gensim_epoch = gensim_epochs(theirs, trial, None)["list"]
        words = count_words(trial) * PEER_SECONDS / min(seconds(gensim_epoch) for _ in range(2))
        text = sample_of(sentences, words)
        if corpus is None:
            corpus = fastw2v.Corpus(reshape(sample_of(sentences, words * TEXT_RATIO)))
            ours.train(corpus, epochs=1)
        path = write_lines(tmp_path / "text", reshape(text))
        compare(
            f"{mode}, {name}",
            lambda: ours.train(corpus, epochs=1),
            gensim_epochs(theirs, text, path)[peer_input(mode)],
            len(corpus.tokens),
            count_words(text),
        )

    return run


@pytest.mark.parametrize(
    ("mode", "name"),
    [(mode, name) for mode in MODES for name in (HS_SETTINGS if "hs" in mode else SETTINGS)],
)
def test_setting(mode, name, compare_samples, counts, sentences):
    compare_samples(name, mode, counts, sentences, **SETTINGS[name])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("mode", ["skip-gram", "CBOW"])
def test_shape(mode, shape, compare_samples, counts, sentences):
    if shape == "one line":  # gensim's lists keep their lines: it drops all past a 10,000th word.
        compare_samples(shape, mode, counts, sentences, lambda text: [[w for s in text for w in s]])
    elif shape == "3-token sentences":
        text = sample_of(sentences, 6_000_000)
        text = [s[at : at + 3] for s in text for at in range(0, len(s), 3)]
        compare_samples(shape, mode, counts, text)
    elif shape == "graph walks":
        walks = random_walks(nodes=1000, walks=75_000, length=80)
        compare_samples("walks over 1,000 nodes", mode, word_counts(walks), walks)
    else:
        text = zipf_sentences(6_000_000, vocabulary=1_000_000)
        frequent = {f"w{rank}": 5_000_000 // (rank + 1) for rank in range(1_000_000)}
        compare_samples("a million-word vocabulary", mode, frequent, text)


@pytest.mark.parametrize("mode", ["skip-gram", "CBOW"])
def test_ten_times_the_corpus(mode, compare_samples, counts, sentences, tenfold_path):
    """Every word is then frequent enough for the vocabulary. gensim is timed on a sample."""
    tenfold = {word: 10 * count for word, count in counts.items()}
    corpus = fastw2v.Corpus.from_file(tenfold_path)
    compare_samples("ten times the text", mode, tenfold, sentences, corpus=corpus)


def random_walks(nodes, walks, length, degree=10):
    rng = np.random.default_rng(0)
    neighbours = rng.integers(nodes, size=(nodes, degree))
    steps = [rng.integers(nodes, size=walks)]
    for _ in range(length - 1):
        steps.append(neighbours[steps[-1], rng.integers(degree, size=walks)])
    return np.arange(nodes).astype(str).astype(object)[np.transpose(steps)].tolist()
