"""`fastw2v infer`: vectors for new documents, one a line."""

import argparse

from fastw2v.cli import training_options
from fastw2v.doc2vec import Doc2Vec
from fastw2v.text.corpus import Corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("model", help="a model saved by `doc2vec --save-model`, or by gensim")
    parser.add_argument(
        "input", nargs="?", default="/dev/stdin", help="a document a line (default: standard input)"
    )
    parser.add_argument(
        "-output",
        "--output",
        metavar="FILE",
        default="/dev/stdout",
        help="where to write a vector for each line: .npy, or else word2vec text (default: standard output)",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="(default: the model's)")
    training_options.add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Embed every line."""
    training_options.check_outputs(arguments.input, [arguments.output], "--output FILE")
    model = Doc2Vec.load(arguments.model, mmap="r")
    if not isinstance(model, Doc2Vec):
        raise ValueError(f"{arguments.model} holds a {type(model).__name__}, not a Doc2Vec model")
    model.workers = -1 if arguments.workers is None else arguments.workers
    documents = Corpus.from_file(
        arguments.input, workers=model.workers, **training_options.reading_options(arguments)
    )
    vectors = model.infer_vectors(documents, epochs=arguments.epochs)
    training_options.write_document_vectors(arguments.output, vectors)
