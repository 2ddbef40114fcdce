"""`fastw2v infer`: vectors for new documents, one a line."""

import argparse

from fastw2v.cli import training_options
from fastw2v.cli.coverage import Coverage
from fastw2v.cli.files import check_outputs
from fastw2v.corpus.encoded import Corpus
from fastw2v.doc2vec import Doc2Vec
from fastw2v.system.places import Place


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("model", help="a model saved by `doc2vec --save-model`, or by gensim")
    parser.add_argument(
        "input", nargs="?", default="-", help="a document a line (default: standard input)"
    )
    parser.add_argument(
        "-output",
        "--output",
        metavar="FILE",
        default="-",
        help="a vector for each line: .npy, or else word2vec text (default: standard output)",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="(default: the model's)")
    training_options.add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Embed every line."""
    check_outputs([arguments.model, arguments.input], [arguments.output])
    model = training_options.load_model(
        arguments.model, Doc2Vec, mmap="r" if Place(arguments.model).is_plain else None
    )
    model.workers = arguments.workers
    documents = Corpus.from_file(
        arguments.input,
        workers=model.workers,
        **training_options.reading_options(arguments, model.wv),
    )
    coverage = Coverage(model.wv)
    coverage.add(documents)
    coverage.report()
    vectors = model.infer_vectors(documents, epochs=arguments.epochs)
    training_options.write_document_vectors(arguments.output, vectors)
