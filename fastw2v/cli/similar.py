"""`fastw2v similar`: the job of Google's `distance`."""

import argparse

from fastw2v.cli import vector_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    vector_options.add_arguments(parser)
    vector_options.add_words(
        parser, "a word, or several to add up (default: each line of the input)", 10
    )


def run(arguments: argparse.Namespace) -> None:
    """List the neighbours of each query."""
    vector_options.answer(
        arguments, "Words", lambda vectors, keys: vectors.most_similar(keys, topn=arguments.topn)
    )
