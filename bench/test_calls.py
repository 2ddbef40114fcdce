"""Whole calls as users make them, through each interface."""

import pytest
from harness import count_words, gzipped, python, sample_of, write_lines
from modes import vocabulary_size, word_counts
from workloads.text import constructor

from fastw2v import load_vectors

GENSIM_COMMAND = """
import sys
from gensim.models import Word2Vec
path, workers, output = sys.argv[1:]
Word2Vec(corpus_file=path, workers=int(workers)).wv.save_word2vec_format(output)
"""


@pytest.fixture(scope="module")
def sample(sentences, scaled):
    return sample_of(sentences, scaled(1_000_000))


@pytest.fixture(scope="module")
def sample_path(sample, tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("sample") / "text", sample)


def test_import(compare, gensim):
    code = "from {} import Word2Vec; print(Word2Vec.__name__)".format
    ours, theirs = (
        python("-c", code("fastw2v")),
        gensim and gensim.python("-c", code("gensim.models")),
    )
    row = compare("start Python and import Word2Vec", ours, theirs, rounds=5, expect="Word2Vec\n")
    assert not row.is_slower


@pytest.mark.parametrize("source", ["lists", "an iterable", "a file", "a gzip file"])
def test_constructor(source, compare, both, sample, sample_path, workers, tmp_path):
    """The default settings: CBOW, for five epochs."""
    path = gzipped(sample_path, tmp_path) if source == "a gzip file" else sample_path
    compare(
        f"Word2Vec(...) on {count_words(sample) / 1e6:.2g}M words from {source}",
        *both(constructor, source, path, workers=workers),
        expect=vocabulary_size(word_counts(sample)),
    )


@pytest.mark.parametrize("sg", [0, 1])
def test_hundred_sentences(sg, compare, both, sentences, workers, tmp_path):
    path = write_lines(tmp_path / "text", sentences[:100])
    compare(
        f"Word2Vec(...) on 100 sentences, {'skip-gram' if sg else 'CBOW'}",
        *both(constructor, "lists", path, sg=sg, min_count=1, workers=workers),
        rounds=15,
        expect=len(word_counts(sentences[:100])),
    )


def test_command_line(compare, gensim, sample, sample_path, workers, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    flags = ["-train", sample_path, "-threads", workers, "-output", ours, "-debug", 0]
    compare(
        f"`fastw2v train` on {count_words(sample) / 1e6:.2g}M words, to a text file",
        python("-m", "fastw2v", "train", *flags),
        gensim and gensim.python("-c", GENSIM_COMMAND, sample_path, workers, theirs),
    )
    for output in [ours, theirs] if gensim else [ours]:
        assert load_vectors(output).vectors.shape == (vocabulary_size(word_counts(sample)), 100)
