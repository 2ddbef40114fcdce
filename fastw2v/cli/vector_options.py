"""What the commands that read vectors share: their flags, and answering questions."""

import argparse
import sys
from collections.abc import Callable, Iterator
from typing import Any

from fastw2v.cli.files import encoding_flag
from fastw2v.keyedvectors import KeyedVectors, load_vectors


def add_arguments(parser: argparse.ArgumentParser, reads_text: bool = False) -> None:
    """Declare the file of vectors. If the command `reads_text` too, `--encoding` is for that."""
    add = parser.add_argument
    add("vectors", help="word2vec text or binary, GloVe, .vec, or a model of fastw2v or gensim")
    add("--limit", type=int, metavar="N", help="use only the first N vectors")
    add("--documents", action="store_true", help="use a doc2vec model's document vectors")
    flags = ["--vectors-encoding"] + ["--encoding"] * (not reads_text)
    add(*flags, default="utf-8", metavar="NAME", help="of the vectors' keys (default: utf-8)")
    add(
        "--unicode-errors",
        choices=["strict", "replace", "ignore"],
        default="strict",
        help="what to do with a key that cannot be decoded (default: strict)",
    )


def add_words(parser: argparse.ArgumentParser, meaning: str, topn: int) -> None:
    """Declare the words to ask about, and the number of neighbours."""
    parser.add_argument("words", nargs="*", help=meaning)
    parser.add_argument(
        "-n", "--topn", type=int, default=topn, help=f"neighbours to show (default: {topn})"
    )


def load(arguments: argparse.Namespace) -> KeyedVectors:
    """Load the vectors that the flags name."""
    with encoding_flag("--vectors-encoding"):
        vectors = load_vectors(
            arguments.vectors,
            documents=arguments.documents,
            limit=arguments.limit,
            mmap="r",
            encoding=arguments.vectors_encoding,
            unicode_errors=arguments.unicode_errors,
        )
    vectors._check_trained()
    return vectors


def find_key(vectors: KeyedVectors, word: str) -> Any:
    """Return the key that a typed word stands for: itself, or such as an integer tag."""
    if word in vectors.key_to_index:
        return word
    [key] = vectors._as_keys([word])
    if key in vectors.key_to_index:
        return key
    hint = f"; try {word.lower()!r}" if word.lower() in vectors.key_to_index else ""
    raise ValueError(f"{word!r} is not in the vocabulary{hint}")


def answer(
    arguments: argparse.Namespace,
    prompt: str,
    search: Callable[[KeyedVectors, list[Any]], list[tuple[Any, float]]],
) -> None:
    """Answer the words on the command line, or else each line of standard input.

    A terminal gets a table. A pipe gets the question, a neighbour and its similarity on each line.
    """
    if arguments.topn < 1:
        raise ValueError(f"--topn must be at least 1; got {arguments.topn}")
    if arguments.vectors == "-" and not arguments.words:
        raise ValueError("standard input cannot hold both the vectors and the questions")
    vectors = load(arguments)

    def respond(words: list[str]) -> None:
        found = search(vectors, [find_key(vectors, word) for word in words])
        for key, score in found:
            if sys.stdout.isatty():
                print(f"{score:9.4f}  {key if str(key).isprintable() else repr(key)}")
            else:
                print(" ".join(words), " ".join(str(key).split()), f"{score:.6f}", sep="\t")
        sys.stdout.flush()

    if arguments.words:
        respond(arguments.words)
        return
    failures = 0
    for line in _typed_lines(prompt) if sys.stdin.isatty() else sys.stdin:
        try:
            if words := line.removeprefix("\ufeff").split():
                respond(words)
        except ValueError as error:
            failures += 1
            print(error, file=sys.stderr)
    if failures and not sys.stdin.isatty():
        raise ValueError(f"{failures} of the lines had no answer")


def _typed_lines(prompt: str) -> Iterator[str]:
    while True:
        print(f"{prompt} (EXIT to leave): ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line or line.strip() == "EXIT":
            return
        yield line
