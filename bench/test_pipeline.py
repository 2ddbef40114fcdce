"""Phrases, the MWE matcher and context sums, each beside what one would use otherwise."""

from functools import partial

import numpy as np
import pytest
from harness import Row, count_words, peak_megabytes, python, sample_of
from workloads.pipeline import Phrasing, digest, finding, mean_vectors

import fastw2v

GENSIM_FILE_TO_FILE = """
import sys
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence
text = LineSentence(sys.argv[1])
with open(sys.argv[2], "w", encoding="utf-8") as file:
    file.writelines(" ".join(tokens) + "\\n" for tokens in Phrases(text).freeze()[text])
"""


@pytest.fixture(scope="module")
def corpus(corpus_path):
    return fastw2v.Corpus.from_file(corpus_path)


@pytest.fixture(scope="module")
def phrases(corpus):
    """The corpus's phrases, with a threshold low enough that random text has some too."""
    model = fastw2v.Phrases(corpus)
    if len(model.export_phrases()) < 100:
        model.threshold = 0.5
    return model.freeze()


@pytest.fixture(scope="module")
def wv(corpus):
    """Random vectors for the words that occur five times."""
    keys = [word for word, count in zip(corpus.words, corpus.counts, strict=True) if count >= 5]
    vectors = np.random.default_rng(0).standard_normal((len(keys), 100), np.float32)
    return fastw2v.KeyedVectors.from_arrays(keys, vectors)


@pytest.fixture(scope="module")
def phrased(corpus):
    """The corpus with its phrases joined under the default settings."""
    return fastw2v.Phrases(corpus)[corpus]


def digest_of_file(path):
    with open(path, encoding="utf-8") as file:
        return digest(map(str.split, file))


def phrases_command(corpus_path, output, workers):
    flags = f"--scoring default -debug 0 -threads {workers}".split()
    return ["-m", "fastw2v", "phrases", "-train", corpus_path, "-output", output, *flags]


def test_phrases_from_lists_to_lists(compare, gensim, corpus_path, phrased, workers):
    ours = Phrasing(fastw2v, corpus_path, workers=workers)
    theirs = gensim and gensim.prepare(Phrasing, corpus_path)
    compare("Phrases learned and applied, lists to lists", ours, theirs, expect=len(phrased.tokens))
    assert {side.digest() for side in (ours, theirs) if side} == {digest(phrased)}


def test_phrases_from_file_to_file(compare, gensim, corpus_path, phrased, workers, tmp_path):
    compare(
        "Phrases learned and applied, file to file",
        python(*phrases_command(corpus_path, tmp_path / "ours", workers)),
        gensim and gensim.python("-c", GENSIM_FILE_TO_FILE, corpus_path, tmp_path / "theirs"),
    )
    assert set(map(digest_of_file, tmp_path.iterdir())) == {digest(phrased)}


def test_memory_of_the_phrases_command(report, corpus_path, phrased, workers, tmp_path):
    peak = peak_megabytes(*phrases_command(corpus_path, tmp_path / "out", workers))
    report(Row("fastw2v phrases", "MB", peak))
    assert digest_of_file(tmp_path / "out") == digest(phrased)


def test_merging_a_corpus(compare, ahocorasick, corpus, corpus_path, phrases, workers):
    matcher = fastw2v.MWEMatcher(phrases.phrasegrams)
    theirs = ahocorasick and ahocorasick.prepare(finding, corpus_path, list(matcher.keys))
    ours = partial(matcher.merge_corpus, corpus, workers=workers)
    row = compare("merge_corpus, against finding with ahocorasick-rs", ours, theirs)
    row.note = f"{len(matcher):,} expressions {row.note}".strip()
    merges = len(corpus.tokens) - len(ours().tokens)
    assert merges > 0
    if theirs:  # It finds overlapping pairs too, and a merged pair overlaps at most two others.
        assert merges == pytest.approx(theirs(), rel=2 / 3)


@pytest.mark.parametrize("scheme", ["window", "pyramid", "fullsent"])
@pytest.mark.parametrize("interface", ["context_vectors", "ContextVectorizer"])
def test_context_vectors(compare, gensim, both, sentences, wv, workers, scaled, interface, scheme):
    instances = [tokens for tokens in sentences if tokens]
    sample = sample_of(instances, scaled(400_000))  # The peer's time is in proportion to the text.
    foci = [len(tokens) // 2 for tokens in instances]
    table = wv.vectors, list(wv.index_to_key)
    options = {"scheme": scheme, "mean": True, "workers": workers}
    all_at_once = {
        "context_vectors": partial(fastw2v.context_vectors, wv, instances, foci, **options),
        "ContextVectorizer": partial(
            fastw2v.ContextVectorizer(wv, **options).transform,
            list(zip(instances, foci, strict=True)),
        ),
    }[interface]
    compare(
        f"{interface}, {scheme}, against get_mean_vector",
        all_at_once,
        gensim and gensim.prepare(mean_vectors, *table, sample, scheme),
        words=count_words(instances),
        peer_words=count_words(sample),
    )
    for loop in filter(None, both(mean_vectors, *table, instances[:1000], scheme)):
        np.testing.assert_allclose(all_at_once()[:1000], loop(), atol=1e-5)


@pytest.mark.parametrize("call", ["phrases[tokens]", "merge", "context_vectors"])
def test_one_short_sentence(compare, sentences, phrases, wv, scaled, call):
    """Plain Python is no library, so it runs in this process."""
    tokens = next(tokens for tokens in sentences if len(tokens) >= 8)[:8]
    matcher, calls = fastw2v.MWEMatcher(phrases.phrasegrams), range(scaled(20_000))
    pairs = {tuple(key.split("_")): key for key in matcher.keys}
    index, vectors = wv.key_to_index, wv.vectors

    def plain_join():
        joined, at = [], 0
        while at < len(tokens):
            key = pairs.get(tuple(tokens[at : at + 2]))
            joined.append(key or tokens[at])
            at += 2 if key else 1
        return joined

    def plain_sum():
        known = [(at, index[token]) for at, token in enumerate(tokens) if token in index]
        weights = np.array([1 - 0.1 * abs(at - 3) for at, _ in known], np.float32)
        return weights @ vectors[[row for _, row in known]]

    ours, plain = {
        "phrases[tokens]": (lambda: phrases[tokens], plain_join),
        "merge": (lambda: matcher.merge(tokens), plain_join),
        "context_vectors": (lambda: fastw2v.context_vectors(wv, [tokens], [3]), plain_sum),
    }[call]
    compare(
        f"{call} on 8 tokens, {len(calls):,} times, against plain Python",
        lambda: [ours() for _ in calls],
        lambda: [plain() for _ in calls],
    )
    if call == "context_vectors":
        np.testing.assert_allclose(ours()[0], plain(), atol=1e-5)
    elif call == "merge":  # Of two pairs that overlap, the matcher may take the later.
        assert "_".join(ours()) == "_".join(tokens)
        assert (ours() == tokens) == (plain() == tokens)
    else:
        assert ours() == plain()
