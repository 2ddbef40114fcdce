"""`fastw2v evaluate`: the job of Google's `compute-accuracy`, and word similarity too."""

import argparse
import sys
from typing import Any

from fastw2v.cli import vector_options
from fastw2v.cli.files import check_outputs
from fastw2v.system.places import Place


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    vector_options.add_arguments(parser, reads_text=True)
    add = parser.add_argument
    add("threshold", nargs="?", type=int, default=0, help="search only this many frequent words")
    add("--analogies", metavar="FILE", help="questions (default: standard input, without --pairs)")
    add(
        "--pairs", metavar="FILE", action="append", default=[], help="two words and a rating a line"
    )
    add(
        "--delimiter",
        help="between the fields of --pairs (default: a tab, comma, semicolon or space)",
    )
    add("--rating-column", metavar="NAME", help="of --pairs: its name, or its number from 1")
    add("--encoding", default="utf-8", help="of the analogies and pairs (default: utf-8)")
    add("--case-sensitive", action="store_true", help="tell upper case from lower")


def run(arguments: argparse.Namespace) -> None:
    """Print the accuracy of each section of analogies, and the correlations for pairs."""
    analogies = arguments.analogies
    if not analogies and not arguments.pairs:
        if sys.stdin.isatty():
            raise ValueError("give --analogies FILE or --pairs FILE, or pipe in the questions")
        analogies = "-"
    if arguments.threshold < 0:
        raise ValueError(f"the threshold cannot be negative; got {arguments.threshold}")
    check_outputs([arguments.vectors, analogies, *arguments.pairs], [])
    vectors = vector_options.load(arguments)
    options: dict[str, Any] = {
        "restrict_vocab": arguments.threshold,
        "case_insensitive": not arguments.case_sensitive,
        "encoding": arguments.encoding,
    }
    if analogies:
        for section in vectors.evaluate_word_analogies(analogies, **options)[1]:
            right = len(section["correct"])
            asked = right + len(section["incorrect"])
            accuracy = f"{right / asked:.2%}" if asked else "-"
            skipped = f", {section.skipped} skipped for unknown words" if section.skipped else ""
            print(f"{section['section']:<30} {accuracy:>7}  ({right} of {asked}){skipped}")
    for path in arguments.pairs:
        pearson, spearman, unknown = vectors.evaluate_word_pairs(
            path, arguments.delimiter, rating_column=arguments.rating_column, **options
        )
        scores = f"Spearman {spearman[0]:.4f}, Pearson {pearson[0]:.4f}"
        print(f"{Place(path)}: {scores}, {unknown:.1f}% unknown")
