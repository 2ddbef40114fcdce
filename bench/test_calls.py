"""Whole calls as users make them, through each interface."""

import subprocess
import sys

import gensim.models
import pytest
from harness import count_words, gzipped, sample_of, write_lines

import fastw2v

SAMPLE_WORDS = 1_000_000


class Restartable:
    def __init__(self, sentences):
        self.sentences = sentences

    def __iter__(self):
        yield from self.sentences


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True)


def test_import(compare):
    statement = "from {} import Word2Vec".format
    ours, peer = (python("-c", statement(module)) for module in ("fastw2v", "gensim.models"))
    compare("start Python and import Word2Vec", ours, peer, rounds=5)


@pytest.mark.parametrize("source", ["lists", "an iterable", "a file", "a gzip file"])
def test_constructor(source, compare, sentences, workers, tmp_path):
    """The default settings: CBOW, for five epochs."""
    sample = sample_of(sentences, SAMPLE_WORDS)
    path = write_lines(tmp_path / "text", sample)
    packed = gzipped(path, tmp_path)

    def construct(library):
        text = {
            "lists": {"sentences": sample},
            "an iterable": {"sentences": Restartable(sample)},
            "a file": {"corpus_file": str(path)},
            "a gzip file": {"sentences": library.word2vec.LineSentence(packed)},
        }[source]
        return lambda: library.Word2Vec(**text, workers=workers)

    name = f"Word2Vec(...) on {count_words(sample) / 1e6:.0f}M words from {source}"
    compare(name, construct(fastw2v), construct(gensim.models))


@pytest.mark.parametrize("sg", [0, 1])
def test_hundred_sentences(sg, compare, sentences, workers):
    def construct(library):
        return lambda: library.Word2Vec(sentences[:100], sg=sg, min_count=1, workers=workers)

    name = f"Word2Vec(...) on 100 sentences, {'skip-gram' if sg else 'CBOW'}"
    compare(name, construct(fastw2v), construct(gensim.models), rounds=15)


def test_command_line(compare, sentences, workers, tmp_path):
    path = write_lines(tmp_path / "text", sample_of(sentences, SAMPLE_WORDS))
    output = tmp_path / "vectors.txt"
    script = (
        "import sys, gensim.models as m; path, workers, output = sys.argv[1:];"
        "m.Word2Vec(corpus_file=path, workers=int(workers)).wv.save_word2vec_format(output)"
    )
    flags = ["-train", path, "-threads", workers, "-output", output, "-debug", 0]
    compare(
        "`fastw2v train` on 1M words, to a text file",
        python("-m", "fastw2v", "train", *flags),
        python("-c", script, path, workers, output),
    )
