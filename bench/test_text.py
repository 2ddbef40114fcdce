"""Reading text: speed beside gensim, and memory."""

import pytest
from gensim import models as gensim
from harness import Row, gzipped, run_python

import fastw2v


def test_vocabulary_from_a_file(compare, corpus_path, workers):
    compare(
        "build_vocab from a file",
        lambda: fastw2v.Word2Vec(workers=workers).build_vocab(corpus_file=corpus_path),
        lambda: gensim.Word2Vec(workers=workers).build_vocab(corpus_file=str(corpus_path)),
    )


def test_vocabulary_from_lists(compare, sentences, workers):
    compare(
        "build_vocab from lists",
        lambda: fastw2v.Word2Vec(workers=workers).build_vocab(sentences),
        lambda: gensim.Word2Vec(workers=workers).build_vocab(sentences),
    )


def test_vocabulary_from_a_compressed_file(compare, corpus_path, workers, tmp_path):
    path = gzipped(corpus_path, tmp_path)
    compare(
        "build_vocab from a .gz file",
        lambda: fastw2v.Word2Vec(workers=workers).build_vocab(fastw2v.LineSentence(path)),
        lambda: gensim.Word2Vec(workers=workers).build_vocab(gensim.word2vec.LineSentence(path)),
    )


def test_iterating_lines(compare, corpus_path):
    compare(
        "Iterating a LineSentence",
        lambda: sum(map(len, fastw2v.LineSentence(corpus_path))),
        lambda: sum(map(len, gensim.word2vec.LineSentence(str(corpus_path)))),
    )


@pytest.mark.parametrize(("shape", "line_end"), [("lines", b"\n"), ("one line", b" ")])
def test_memory_of_reading(report, corpus_path, workers, tmp_path, shape, line_end):
    path, text = tmp_path / "text", corpus_path.read_bytes().replace(b"\n", line_end)
    with open(path, "wb") as file:
        file.writelines([text] * 10)
    code = f"import sys, fastw2v; fastw2v.Corpus.from_file(sys.argv[1], workers={workers})"
    report(Row(f"Corpus of ten times the text, as {shape}", "MB", run_python("-c", code, path)))
    path.unlink()
