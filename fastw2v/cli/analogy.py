"""`fastw2v analogy`: the job of Google's `word-analogy`."""

import argparse
from typing import Any

from fastw2v.cli import vector_options
from fastw2v.keyedvectors import KeyedVectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    vector_options.add_arguments(parser)
    vector_options.add_words(
        parser, "three words: man king woman (default: each line of the input)", 10
    )


def run(arguments: argparse.Namespace) -> None:
    """List the best answers to each question."""

    def solve(vectors: KeyedVectors, keys: list[Any]) -> Any:
        if len(keys) != 3:
            raise ValueError(f"an analogy takes three words, as in 'man king woman'; got {keys}")
        return vectors.most_similar(keys[1:], keys[:1], topn=arguments.topn)

    vector_options.answer(arguments, "Three words", solve)
