"""`fastw2v phrases`: join frequent word pairs, with the flags of Google's word2phrase."""

import argparse
import sys

from fastw2v.cli.files import check_outputs
from fastw2v.corpus.encoded import Corpus
from fastw2v.phrases import Phrases
from fastw2v.phrases.scoring import SCORERS
from fastw2v.system.places import Place

_DEFAULT_THRESHOLDS = {"word2phrase": 100.0, "default": 10.0, "npmi": 0.5}
_MAX_PASSES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's flags."""
    add = parser.add_argument
    add("-train", "--train", required=True, metavar="FILE", help="text, one sentence a line")
    add("-output", "--output", required=True, metavar="FILE", help="the text with phrases joined")
    add("-min-count", "--min-count", type=int, default=5, help="ignore rarer pairs (default 5)")
    add(
        "-threshold",
        "--threshold",
        type=float,
        nargs="+",
        metavar="SCORE",
        help="the score to exceed, or one for each pass (default 100 for the word2phrase score)",
    )
    add("-debug", "--debug", type=int, default=2, help="0 prints nothing (default 2)")
    add("--passes", type=int, help="each can double a phrase's length (default: one a threshold)")
    add("--scoring", choices=SCORERS, default="word2phrase", help="default: word2phrase")
    add("--connector-words", nargs="+", default=(), metavar="WORD", help="may stand in a phrase")
    add("--delimiter", default="_", help="what joins the words (default _)")
    add("--encoding", default="utf-8", help="of the input (default utf-8); the output is UTF-8")
    add("--tokenize", action="store_true", help="lower-case raw prose and split it into words")
    add("-threads", "--threads", "--workers", type=int, help="default: all usable cores")


def run(arguments: argparse.Namespace) -> None:
    """Learn and join phrases, pass after pass, and write the result."""
    if any(map(str.isspace, arguments.delimiter)):
        raise ValueError("--delimiter cannot hold whitespace, which separates the output's tokens")
    # Made first, so that a bad setting is reported before any work.
    models = [
        Phrases(
            min_count=arguments.min_count,
            threshold=threshold,
            delimiter=arguments.delimiter,
            scoring=arguments.scoring,
            connector_words=" ".join(arguments.connector_words).split(),
            workers=arguments.threads,
        )
        for threshold in _thresholds(arguments)
    ]
    check_outputs([arguments.train], [arguments.output])
    corpus = Corpus.from_file(
        arguments.train,
        encoding=arguments.encoding,
        tokenize=arguments.tokenize,
        workers=arguments.threads,
    )
    for number in range(1, len(models) + 1):
        models[0].add_vocab(corpus)
        frozen = models.pop(0).freeze()  # Only one pass's counts are held at a time.
        before, corpus = len(corpus.tokens), frozen.merge_corpus(corpus, workers=arguments.threads)
        if arguments.debug > 0:
            print(
                f"pass {number}: {len(frozen.phrasegrams):,} phrases; "
                f"{before:,} tokens became {len(corpus.tokens):,}",
                file=sys.stderr,
            )
    with Place(arguments.output).write() as file:
        corpus.write(file, workers=arguments.threads)


def _thresholds(arguments: argparse.Namespace) -> list[float]:
    thresholds: list[float] = arguments.threshold or [_DEFAULT_THRESHOLDS[arguments.scoring]]
    passes: int = len(thresholds) if arguments.passes is None else arguments.passes
    if not 1 <= passes <= _MAX_PASSES:
        raise ValueError(f"--passes must be 1 to {_MAX_PASSES}; got {passes}")
    if len(thresholds) not in (1, passes):
        raise ValueError(f"give one threshold, or one for each of {passes} passes")
    return thresholds if len(thresholds) == passes else thresholds * passes
