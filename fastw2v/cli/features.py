"""`fastw2v features`: turn a TSV of instances into a .npy file of context sums."""

import argparse
from itertools import islice

from fastw2v.cli import vector_options
from fastw2v.cli.coverage import Coverage
from fastw2v.cli.files import check_outputs
from fastw2v.corpus.encoded import Corpus
from fastw2v.features.context_sums import context_vectors
from fastw2v.features.instances import read_instances
from fastw2v.features.weighting import SCHEMES, weighting
from fastw2v.formats.arrays import write_npy
from fastw2v.phrases.mwe import MWEMatcher
from fastw2v.system.places import Place

_BATCH = 1 << 14


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    vector_options.add_arguments(parser, reads_text=True)
    add("instances", help="a TSV whose last columns are the focus's position and the tokens")
    add("output", help="the .npy file to write: one float32 row an instance")
    scheme = parser.add_mutually_exclusive_group().add_argument
    scheme("--scheme", choices=SCHEMES, default="pyramid", help="default: pyramid")
    scheme("--weights", type=float, nargs="+", metavar="W", help="for distances 0, 1, 2 ...")
    add("--radius", type=int, default=3, help="of the window (default 3)")
    add("--slope", type=float, default=0.1, help="of the pyramid (default 0.1)")
    add("--mean", action="store_true", help="divide each sum by its total weight")
    add("--mwe", action="store_true", help="first merge the expressions that have vectors")
    add("--delimiter", default="_", help="what joins an expression's words (default _)")
    add("--focus-column", type=_column, default=-2, metavar="N", help="default: the last but one")
    add("--text-column", type=_column, default=-1, metavar="N", help="default: the last")
    add("--header", action="store_true", help="the first line names the columns")
    add("--encoding", default="utf-8", help="of the instances (default utf-8)")
    add(
        "--tokenize",
        action=argparse.BooleanOptionalAction,
        help="lower-case raw prose and split it into words (default: as the model's text was)",
    )
    add("--threads", "--workers", type=int, help="default: all usable cores")


def run(arguments: argparse.Namespace) -> None:
    """Write a row of features for each instance."""
    scheme = arguments.weights or arguments.scheme
    weighting(scheme, arguments.radius, arguments.slope)
    check_outputs([arguments.vectors, arguments.instances], [arguments.output])
    instances = read_instances(
        arguments.instances,
        text_column=arguments.text_column,
        focus_column=None if scheme == "fullsent" else arguments.focus_column,
        header=arguments.header,
        encoding=arguments.encoding,
    )
    batch = list(islice(instances, _BATCH))  # A wrong file shows before the vectors are loaded.
    wv = vector_options.load(arguments)
    matcher = MWEMatcher.from_vectors(wv, arguments.delimiter) if arguments.mwe else None
    tokenize = wv._tokenized if arguments.tokenize is None else arguments.tokenize
    parts, coverage = [], Coverage(wv)
    while batch:
        if tokenize:
            batch = [instance.tokenized() for instance in batch]
        text = Corpus([instance.tokens for instance in batch])
        coverage.add(text if matcher is None else matcher.merge_corpus(text))
        parts.append(
            context_vectors(
                wv,
                text,
                None if scheme == "fullsent" else [instance.focus or 0 for instance in batch],
                scheme,
                matcher,
                radius=arguments.radius,
                slope=arguments.slope,
                mean=arguments.mean,
                workers=arguments.threads,
            )
        )
        batch = list(islice(instances, _BATCH))
    coverage.report()
    with Place(arguments.output).write() as file:
        write_npy(file, parts, wv.vector_size)


def _column(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"columns are numbered from 1; got {text!r}")
    return int(text) - 1
