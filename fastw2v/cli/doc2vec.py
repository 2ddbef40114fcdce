"""`fastw2v doc2vec`: document vectors from a file of one document a line."""

import argparse
from typing import Any

from fastw2v.cli import training_options
from fastw2v.cli.files import check_outputs
from fastw2v.doc2vec import Doc2Vec, TaggedCorpus, TaggedLineDocument

_MODES: dict[str, dict[str, Any]] = {
    "dm": {"dm": 1},
    "dm-sum": {"dm": 1, "dm_mean": 0},
    "dm-concat": {"dm": 1, "dm_concat": 1},
    "dbow": {"dm": 0},
    "dbow-words": {"dm": 0, "dbow_words": 1},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "-train", "--train", "--input", required=True, metavar="FILE", help="a document a line"
    )
    parser.add_argument(
        "-output",
        "--output",
        metavar="FILE",
        help="where to write a vector for each line: .npy, or else word2vec text",
    )
    parser.add_argument("--save-model", metavar="FILE", help="save the whole model, for `infer`")
    parser.add_argument("--mode", choices=_MODES, default="dm", help="(default: dm)")
    training_options.add_model_arguments(parser, Doc2Vec())
    training_options.add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Train, and write the results."""
    outputs = [arguments.output, arguments.save_model]
    training_options.require_output(outputs, "--output FILE or --save-model FILE")
    check_outputs([arguments.train], outputs)
    settings = training_options.given_settings(arguments) | _MODES[arguments.mode]
    model = Doc2Vec(**settings, workers=arguments.workers, compute_loss=arguments.loss)
    reading = training_options.reading_options(arguments, model.wv)
    lines = TaggedLineDocument(arguments.train, **reading)
    documents = TaggedCorpus(lines, workers=model.workers)
    model.build_vocab(documents)
    training_options.report_vocabulary(arguments, model)
    model.train(documents, progress=training_options.shows_progress(arguments))
    if arguments.save_model:
        model.save(arguments.save_model)
    if arguments.output:
        training_options.write_document_vectors(arguments.output, model.dv.vectors)
