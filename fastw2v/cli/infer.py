"""`fastw2v infer`: vectors for new documents, one a line."""

import argparse
import sys

from fastw2v.cli import training_options
from fastw2v.doc2vec import Doc2Vec
from fastw2v.files import is_plain
from fastw2v.text.corpus import Corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("model", help="a model saved by `doc2vec --save-model`, or by gensim")
    parser.add_argument("input", nargs="?", help="a document a line (default: standard input)")
    parser.add_argument(
        "-output",
        "--output",
        metavar="FILE",
        default="/dev/stdout",
        help="a vector for each line: .npy, or else word2vec text (default: standard output)",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="(default: the model's)")
    training_options.add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Embed every line."""
    training_options.check_outputs(
        [arguments.model, arguments.input], [arguments.output], "--output FILE"
    )
    model = training_options.load_model(
        arguments.model, Doc2Vec, mmap="r" if is_plain(arguments.model) else None
    )
    model.workers = -1 if arguments.workers is None else arguments.workers
    documents = Corpus.from_file(
        arguments.input or sys.stdin.buffer,
        workers=model.workers,
        **training_options.reading_options(arguments),
    )
    vectors = model.infer_vectors(documents, epochs=arguments.epochs)
    training_options.write_document_vectors(arguments.output, vectors)
