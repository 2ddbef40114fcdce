"""Reading text: speed beside gensim, and memory."""

import pytest
from harness import Row, count_words, gzipped, peak_megabytes
from modes import vocabulary_size
from workloads.text import iteration, vocabulary

# What reading may take: Python, NumPy and buffers, and then each distinct word.
FIXED_MB, WORD_BYTES = 150, 200


@pytest.mark.parametrize("source", ["a file", "lists", "a gzip file"])
def test_vocabulary(source, compare, both, corpus_path, counts, workers, tmp_path):
    path = gzipped(corpus_path, tmp_path) if source == "a gzip file" else corpus_path
    sides = both(vocabulary, source, path, workers=workers)
    compare(f"build_vocab from {source}", *sides, expect=vocabulary_size(counts))


def test_iterating_lines(compare, both, corpus_path, sentences):
    compare(
        "Iterating a LineSentence", *both(iteration, corpus_path), expect=count_words(sentences)
    )


@pytest.mark.parametrize(("shape", "line_end"), [("lines", b"\n"), ("one line", b" ")])
def test_memory_of_reading(report, corpus_path, counts, workers, tmp_path, shape, line_end):
    path, text = tmp_path / "text", corpus_path.read_bytes().replace(b"\n", line_end)
    with open(path, "wb") as file:
        file.writelines([text] * 10)
    code = f"import sys, fastw2v; fastw2v.Corpus.from_file(sys.argv[1], workers={workers})"
    peak = peak_megabytes("-c", code, path)
    path.unlink()
    report(Row(f"Corpus of ten times the text, as {shape}", "MB", peak))
    assert peak < FIXED_MB + WORD_BYTES * len(counts) / 1e6
