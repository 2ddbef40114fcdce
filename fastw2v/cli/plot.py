"""`fastw2v plot`: a map of words, or a model's loss by epoch."""

import argparse
from typing import Any

from fastw2v.cli import vector_options
from fastw2v.cli.files import check_outputs
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.plotting import plot_loss, plot_words
from fastw2v.system.places import Place


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    vector_options.add_arguments(parser)
    vector_options.add_words(parser, "the words to draw with their neighbours", 8)
    parser.add_argument("--loss", action="store_true", help="draw a model's loss by epoch instead")
    parser.add_argument("-o", "--output", required=True, help="a .png, .svg or .pdf file")


def run(arguments: argparse.Namespace) -> None:
    """Draw one picture."""
    if bool(arguments.words) == arguments.loss:
        raise ValueError("give either the words to draw, or --loss")
    check_outputs([arguments.vectors], [arguments.output])
    if arguments.loss:
        model = Place(arguments.vectors)
        mmap = "r" if model.is_plain and model.is_file else None
        axes = plot_loss(KeyedVectors.load(arguments.vectors, mmap))
    else:
        vectors = vector_options.load(arguments)
        keys = [vector_options.find_key(vectors, word) for word in arguments.words]
        axes = plot_words(vectors, keys, arguments.topn)
    figure: Any = axes.figure
    with (output := Place(arguments.output)).write() as file:
        figure.savefig(file, format=output.suffix[1:] or "png")
