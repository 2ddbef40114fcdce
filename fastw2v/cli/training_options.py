"""The flags, checks and outputs that the training commands share."""

import argparse
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.formats.arrays import write_npy
from fastw2v.formats.saving import Saveable
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.system.places import Place


class Flag(NamedTuple):
    """A flag that sets one argument of a model."""

    names: tuple[str, ...]
    type: type
    help: str


FLAGS = {
    "vector_size": Flag(("-size", "--size", "--vector-size"), int, "length of each vector"),
    "window": Flag(("-window", "--window"), int, "greatest distance between words"),
    "sample": Flag(("-sample", "--sample"), float, "randomly skip words more frequent than this"),
    "hs": Flag(("-hs", "--hs"), int, "1 for hierarchical softmax"),
    "negative": Flag(("-negative", "--negative"), int, "negative samples; 0 for none"),
    "epochs": Flag(("-iter", "--iter", "--epochs"), int, "passes over the text"),
    "min_count": Flag(("-min-count", "--min-count"), int, "ignore words rarer than this"),
    "alpha": Flag(("-alpha", "--alpha"), float, "first learning rate"),
    "seed": Flag(("--seed",), int, "makes a run repeatable, on one thread or with --deterministic"),
    "backend": Flag(("--backend",), str, "auto, simd or blas"),
}


def add_model_arguments(parser: argparse.ArgumentParser, model: object, **shown: str) -> None:
    """Add a flag for each setting. One that is not given is None; the help shows `model`'s."""
    for name, flag in FLAGS.items():
        metavar = "NAME" if flag.type is str else "N"
        text = f"{flag.help} (default: {(vars(model) | shown)[name]})"
        parser.add_argument(*flag.names, dest=name, type=flag.type, metavar=metavar, help=text)
    parser.add_argument(
        "--deterministic",
        action=argparse.BooleanOptionalAction,
        help="give the same bits on any number of threads",
    )
    parser.add_argument("--loss", action="store_true", help="keep each epoch's loss in the model")
    parser.add_argument(
        "-debug",
        "--debug",
        type=int,
        default=2,
        metavar="N",
        help="0 is silent, 1 reports the vocabulary, 2 also shows progress on a terminal (default)",
    )


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags for how text is read, and by how many threads."""
    parser.add_argument(
        "-threads",
        "--threads",
        "--workers",
        dest="workers",
        type=int,
        metavar="N",
        help="threads (default: the usable cores)",
    )
    parser.add_argument("--encoding", default="utf-8", help="of the text (default: utf-8)")
    parser.add_argument(
        "--tokenize",
        action=argparse.BooleanOptionalAction,
        help="lower-case raw prose and split it into words (default: as a saved model's text was)",
    )


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Collect the settings that the command line names."""
    return {
        name: value
        for name in (*FLAGS, "deterministic")
        if (value := getattr(arguments, name)) is not None
    }


def reading_options(arguments: argparse.Namespace, words: KeyedVectors) -> dict[str, Any]:
    """Collect a file reader's arguments. By default, text is split as that of `words` was."""
    tokenize = words._tokenized if arguments.tokenize is None else arguments.tokenize
    return {"encoding": arguments.encoding, "tokenize": tokenize}


def shows_progress(arguments: argparse.Namespace) -> bool:
    """Tell whether a progress bar is wanted."""
    return bool(arguments.debug > 1 and sys.stderr.isatty())


def report_vocabulary(arguments: argparse.Namespace, model: Any) -> None:
    """Say how much text there is."""
    if arguments.debug > 0:
        words = f"{model.corpus_total_words:,} words"
        print(f"{words}, a vocabulary of {len(model.wv):,}", file=sys.stderr)


def require_output(outputs: Iterable[str | None], wanted: str) -> None:
    """Refuse to work for nothing."""
    if not any(outputs):
        raise ValueError(f"nothing would be written: give {wanted}")


def load_model[Model: Saveable](path: str, kind: type[Model], mmap: str | None = None) -> Model:
    """Load a model, and refuse one of another kind."""
    model = Saveable.load(path, mmap)
    if type(model) is not kind:
        found = type(model).__name__
        raise ValueError(f"{Place(path)} holds a {found}, not a {kind.__name__} model")
    return model


def write_document_vectors(path: str, vectors: NDArray[np.float32]) -> None:
    """Write a row for each line: as a .npy file, or as word2vec text keyed by line from 0."""
    if Place(path).suffix == ".npy":
        with Place(path).write() as file:
            write_npy(file, [vectors], vectors.shape[1])
    else:
        KeyedVectors.from_arrays(list(range(len(vectors))), vectors).save_word2vec_format(path)
