"""Phrases, the MWE matcher and context sums, each beside what one would use otherwise."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from ahocorasick_rs import AhoCorasick
from gensim import models as gensim
from harness import Row, count_words, run_python, sample_of

import fastw2v

GENSIM_FILE_TO_FILE = """
import sys
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence
text = LineSentence(sys.argv[1])
with open(sys.argv[2], "w", encoding="utf-8") as file:
    file.writelines(" ".join(tokens) + "\\n" for tokens in Phrases(text).freeze()[text])
"""
CALLS = range(20_000)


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
def tables(corpus):
    """Equal vectors for the words that occur five times: ours, and gensim's."""
    keys = [word for word, count in zip(corpus.words, corpus.counts, strict=True) if count >= 5]
    vectors = np.random.default_rng(0).standard_normal((len(keys), 100), np.float32)
    theirs = gensim.KeyedVectors(100)
    theirs.add_vectors(keys, vectors)
    return fastw2v.KeyedVectors.from_arrays(keys, vectors), theirs


def phrases_command(corpus_path, output, workers):
    flags = f"--scoring default -debug 0 -threads {workers}".split()
    return ["-m", "fastw2v", "phrases", "-train", corpus_path, "-output", output, *flags]


def test_phrases_from_lists_to_lists(compare, sentences, workers):
    results = {}
    compare(
        "Phrases learned and applied, lists to lists",
        lambda: results.update(ours=list(fastw2v.Phrases(sentences, workers=workers)[sentences])),
        lambda: results.update(theirs=list(gensim.Phrases(sentences).freeze()[sentences])),
    )
    assert results["ours"] == results["theirs"]


def test_phrases_from_file_to_file(compare, corpus_path, workers, tmp_path):
    ours = [sys.executable, *phrases_command(corpus_path, tmp_path / "ours", workers)]
    theirs = [sys.executable, "-c", GENSIM_FILE_TO_FILE, corpus_path, tmp_path / "theirs"]
    compare(
        "Phrases learned and applied, file to file",
        lambda: subprocess.run(ours, check=True),
        lambda: subprocess.run(theirs, check=True),
    )


def test_memory_of_the_phrases_command(report, corpus_path, workers, tmp_path):
    peak = run_python(*phrases_command(corpus_path, tmp_path / "out", workers))
    report(Row("fastw2v phrases", "MB", peak))


def test_merging_a_corpus(compare, corpus, corpus_path, phrases, workers):
    matcher = fastw2v.MWEMatcher(phrases.phrasegrams)
    # The peer's quickest use: one call on the whole text. The spaces keep it to whole tokens.
    text = " " + corpus_path.read_text("utf-8").replace("\n", " \n ")
    patterns = [f" {key.replace('_', ' ')} " for key in matcher.keys]
    automaton = AhoCorasick(patterns)
    compare(
        "merge_corpus, against finding with ahocorasick-rs",
        lambda: matcher.merge_corpus(corpus, workers=workers),
        lambda: automaton.find_matches_as_indexes(text, overlapping=True),
    ).note = f"{len(matcher):,} expressions"


@pytest.mark.parametrize("scheme", ["window", "pyramid", "fullsent"])
@pytest.mark.parametrize("interface", ["context_vectors", "ContextVectorizer"])
def test_context_vectors(compare, sentences, tables, workers, interface, scheme):
    ours, theirs = tables
    instances = [tokens for tokens in sentences if tokens]
    sample = sample_of(instances, 400_000)  # The peer's time is in proportion to the text.
    foci = [len(tokens) // 2 for tokens in instances]
    pyramid = 1 - 0.1 * np.abs(np.arange(-9, 10))

    def one(tokens):
        focus = len(tokens) // 2
        if scheme == "fullsent":
            return theirs.get_mean_vector(tokens, pre_normalize=False)
        reach = 3 if scheme == "window" else 9
        start = max(focus - reach, 0)
        near = tokens[start : focus + reach + 1]
        weights = pyramid[9 - focus + start :][: len(near)] if scheme == "pyramid" else None
        return theirs.get_mean_vector(near, weights, pre_normalize=False)

    options = {"scheme": scheme, "mean": True, "workers": workers}
    all_at_once = {
        "context_vectors": partial(fastw2v.context_vectors, ours, instances, foci, **options),
        "ContextVectorizer": partial(
            fastw2v.ContextVectorizer(ours, **options).transform,
            list(zip(instances, foci, strict=True)),
        ),
    }[interface]
    compare(
        f"{interface}, {scheme}, against get_mean_vector",
        all_at_once,
        lambda: np.array(list(map(one, sample))),
        words=count_words(instances),
        peer_words=count_words(sample),
    )
    expected = list(map(one, instances[:1000]))
    np.testing.assert_allclose(all_at_once()[:1000], expected, atol=1e-5)


@pytest.mark.parametrize("call", ["phrases[tokens]", "merge", "context_vectors"])
def test_one_short_sentence(compare, sentences, phrases, tables, call):
    tokens = next(tokens for tokens in sentences if len(tokens) >= 8)[:8]
    wv, matcher = tables[0], fastw2v.MWEMatcher(phrases.phrasegrams)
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
        f"{call} on 8 tokens, {len(CALLS):,} times, against plain Python",
        lambda: [ours() for _ in CALLS],
        lambda: [plain() for _ in CALLS],
    )
