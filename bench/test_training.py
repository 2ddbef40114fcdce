"""A call to `train` after `build_vocab`, beside gensim's faster input."""

import functools

import numpy as np
import pytest
from harness import count_words, sample_of, seconds, write_lines, zipf_sentences
from modes import MODES, word_counts
from workloads.training import Epoch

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
ASSUMED_SPEED = 1_000_000  # Words a second, from which the text is sized if there is no peer.


@pytest.fixture(scope="module")
def peer_input(gensim, counts, sentences, workers, scaled, tmp_path_factory):
    """Find the input that gensim trains faster from, once for each mode."""

    @functools.cache
    def find(mode):
        trial = sample_of(sentences, scaled(500_000))
        path = write_lines(tmp_path_factory.mktemp("trial") / "text", trial)
        epoch, times = gensim.prepare(Epoch, counts, workers=workers, **MODES[mode]), []
        for source in "list", "corpus_file", "corpus_file", "list":
            epoch.feed(count_words(trial), source, trial if source == "list" else path)
            times.append((seconds(epoch), source))
        return min(times)[1]

    return find


@pytest.fixture
def headline(compare, quality, counts, corpus_path, workers):
    """Each round is one whole epoch, so the quality is that after `--rounds` of them."""

    def run(name, mode, peer, source):
        words, settings = sum(counts.values()), {"workers": workers, **MODES[mode]}
        ours = Epoch(fastw2v, corpus_path, **settings)
        ours.feed(words, "corpus_file", corpus_path)
        if theirs := peer and peer.prepare(Epoch, corpus_path, **settings):
            theirs.feed(words, source, corpus_path)
        row = compare(name, ours, theirs, words)
        row.note = row.note or f"(the peer given a {source})"
        quality.hold(row, words, [ours.table()], theirs and [theirs.table()])
        return row

    return run


@pytest.mark.parametrize("mode", MODES)
def test_headline(mode, headline, gensim, peer_input):
    assert not headline(mode, mode, gensim, gensim and peer_input(mode)).is_slower


@pytest.mark.parametrize("mode", MODES)
def test_headline_beside_the_baseline(mode, headline, baseline):
    if not baseline:
        pytest.skip("needs --baseline-python")
    assert not headline(f"{mode}, against the baseline", mode, baseline, "corpus_file").is_slower


@pytest.fixture
def compare_samples(compare, gensim, peer_input, workers, scaled, tmp_path):
    """Compare speeds on samples of a text, with the vocabulary of all of it."""

    def peers_side(mode, counts, sentences, reshape, settings):
        """Return gensim's epoch or None, the words that suit its speed, and those that it got."""
        if not gensim:
            return None, scaled(ASSUMED_SPEED * PEER_SECONDS), None
        epoch = gensim.prepare(Epoch, counts, **settings)
        trial = sample_of(sentences, scaled(60_000))
        epoch.feed(count_words(trial), "list", trial)
        words = scaled(count_words(trial) * PEER_SECONDS / min(seconds(epoch) for _ in range(2)))
        text, source = sample_of(sentences, words), peer_input(mode)
        given = text if source == "list" else write_lines(tmp_path / "text", reshape(text))
        epoch.feed(count_words(text), source, given)
        return epoch, words, count_words(text)

    def run(name, mode, counts, sentences, reshape=lambda text: text, corpus=None, **settings):
        settings = {"workers": workers, **MODES[mode], **settings}
        ours = Epoch(fastw2v, counts, **settings)
        settings.pop("backend", None)
        theirs, words, peer_words = peers_side(mode, counts, sentences, reshape, settings)
        if is_sample := corpus is None:
            corpus = fastw2v.Corpus(reshape(sample_of(sentences, words * TEXT_RATIO)))
        ours.feed(len(corpus.tokens), "list", corpus)
        if is_sample:
            ours()  # In so short a run, the first touch of each page would count.
        row = compare(f"{mode}, {name}", ours, theirs, len(corpus.tokens), peer_words)
        assert not row.is_slower

    return run


@pytest.mark.parametrize(
    ("mode", "name"),
    [(mode, name) for mode in MODES for name in (HS_SETTINGS if "hs" in mode else SETTINGS)],
)
def test_setting(mode, name, compare_samples, counts, sentences):
    compare_samples(name, mode, counts, sentences, **SETTINGS[name])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("mode", ["skip-gram", "CBOW"])
def test_shape(mode, shape, compare_samples, counts, sentences, scaled):
    if shape == "one line":  # gensim's lists keep their lines: it drops all past a 10,000th word.
        compare_samples(shape, mode, counts, sentences, lambda text: [[w for s in text for w in s]])
    elif shape == "3-token sentences":
        text = sample_of(sentences, scaled(6_000_000))
        text = [s[at : at + 3] for s in text for at in range(0, len(s), 3)]
        compare_samples(shape, mode, counts, text)
    elif shape == "graph walks":
        walks = random_walks(nodes=1000, walks=scaled(75_000), length=80)
        compare_samples("walks over 1,000 nodes", mode, word_counts(walks), walks)
    else:
        text = zipf_sentences(scaled(6_000_000), vocabulary=scaled(1_000_000))
        frequent = {f"w{rank}": 5_000_000 // (rank + 1) for rank in range(scaled(1_000_000))}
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
