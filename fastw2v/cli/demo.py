"""`fastw2v demo`: word vectors from the English that comes with Python."""

import argparse
import io
import re
import sys
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

from fastw2v.corpus.encoded import Corpus
from fastw2v.word2vec import Word2Vec

_WORDS = ["file", "error", "integer", "thread", "dictionary", "server", "three"]
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_NOT_PROSE = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("words", nargs="*", default=_WORDS, help="the words to look up")


def run(arguments: argparse.Namespace) -> None:
    """Train a small model, and print the neighbours of some words."""
    text = io.BytesIO("\n".join(_paragraphs()).encode(errors="replace"))
    corpus = Corpus.from_file(text, tokenize=True)
    started = time.perf_counter()
    model = Word2Vec(corpus, vector_size=64, window=3, epochs=25, progress=sys.stderr.isatty())
    seconds = time.perf_counter() - started
    print(
        f"Trained {model.epochs} epochs on {model.corpus_total_words:,} words of Python's "
        f"documentation in {seconds:.1f} s ({model.workers} threads, {model.backend}).\n"
    )
    for word in map(str.lower, arguments.words):
        if word in model.wv:
            neighbours = ", ".join(key for key, _ in model.wv.most_similar(word, topn=7))
        else:
            neighbours = "(too rare in this text)"
        print(f"{word:>12}: {neighbours}")


def _paragraphs() -> Iterator[str]:
    """Yield the paragraphs of the help topics and the standard library's docstrings."""
    library = Path(sysconfig.get_path("stdlib"))
    packages = [path for path in library.iterdir() if path.is_dir() and path.name not in _NOT_PROSE]
    modules = [*library.glob("*.py"), *(path for each in packages for path in each.rglob("*.py"))]
    texts = list(topics.values())
    for module in sorted(modules):
        if _NOT_PROSE.isdisjoint(module.relative_to(library).parts):
            texts += _DOCSTRING.findall(module.read_text("utf-8", "replace"))
    for text in texts:
        for paragraph in text.split("\n\n"):
            if ">>>" not in paragraph:
                yield " ".join(paragraph.split())
