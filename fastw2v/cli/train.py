"""`fastw2v train`: Google's `word2vec` command, with saved models and MPI besides."""

import argparse
import sys
from importlib.util import find_spec
from typing import Any

lazy from mpi4py import MPI
lazy from mpi4py.run import set_abort_status

from fastw2v.callbacks import Checkpoint
from fastw2v.cli import one_line, training_options
from fastw2v.cli.files import check_outputs, encoding_flag, same_file
from fastw2v.corpus.decoding import check_shareable
from fastw2v.corpus.encoded import Corpus
from fastw2v.corpus.readers import LineSentence, PathLineSentences
from fastw2v.formats.counts import read_counts, write_counts
from fastw2v.formats.spelling import spell_keys
from fastw2v.system.places import Place
from fastw2v.vectors.kmeans import classes_of
from fastw2v.word2vec import Word2Vec

_LAST_SHARE_OF_RATE = 1e-4
_FIXED_ONCE_BUILT = ("vector_size", "sg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""

    def file(*names: str, help: str, required: bool = False) -> None:
        parser.add_argument(*names, metavar="FILE", help=help, required=required)

    def switch(*names: str, help: str) -> None:
        parser.add_argument(*names, type=int, choices=(0, 1), nargs="?", const=1, help=help)

    file("-train", "--train", "--input", help="text, a sentence a line, or a folder", required=True)
    file("-output", "--output", help="where to write the vectors")
    switch("-binary", "--binary", help="1 writes binary vectors, 0 text (default)")
    switch("-cbow", "--cbow", help="1 for CBOW (default), 0 for skip-gram")
    parser.add_argument(
        "--sg", "--skip-gram", dest="cbow", action="store_const", const=0, help="same as -cbow 0"
    )
    parser.add_argument(
        "-classes",
        "--classes",
        type=int,
        default=0,
        metavar="N",
        help="write each word's class among N, by k-means, instead of its vector",
    )
    training_options.add_model_arguments(parser, Word2Vec(), alpha="0.025, or up to 0.05 for CBOW")
    training_options.add_reading_arguments(parser)
    file("-save-vocab", "--save-vocab", help="write the words and their counts")
    file("-read-vocab", "--read-vocab", help="take words and counts from here, not from the text")
    parser.add_argument(
        "--vocab-encoding",
        default="utf-8",
        metavar="NAME",
        help="of -read-vocab's file (default: utf-8, as -save-vocab writes)",
    )
    file("--save-model", help="save the whole model")
    file("--load-model", help="go on from a saved model, adding the text's new words")
    file("--checkpoint", help="save the whole model here after each epoch")
    parser.add_argument("--resume", action="store_true", help="finish the checkpoint's run, if any")
    parser.add_argument("--mpi", action="store_true", help="share the work among mpiexec's ranks")


def run(arguments: argparse.Namespace) -> None:
    """Train, alone or as one of MPI's ranks."""
    if not arguments.mpi:
        _train(arguments, None)
        return
    check_shareable(Place(arguments.train))
    if find_spec("mpi4py") is None:
        raise ImportError("--mpi needs mpi4py: install fastw2v's `mpi` extra")
    comm = MPI.COMM_WORLD
    sys.excepthook = lambda _, error, __: print(
        f"fastw2v train: rank {comm.rank}: {one_line(error)}", file=sys.stderr
    )
    try:
        _train(arguments, comm)
    except BaseException:
        set_abort_status(1)  # A rank that exits early must not leave the others waiting.
        raise


def _train(arguments: argparse.Namespace, comm: Any) -> None:
    writes = comm is None or comm.rank == 0
    _check_flags(arguments, writes)
    resumes = arguments.resume and Place(arguments.checkpoint).has_data()
    model = _model(arguments, resumes, comm)
    reader = PathLineSentences if Place(arguments.train).is_folder else LineSentence
    share = comm and (comm.rank, comm.size)
    reading = training_options.reading_options(arguments, model.wv)
    lines = reader(arguments.train, share=share, **reading)
    text = Corpus(lines, workers=model.workers)  # Once, as it may be a pipe or a download.
    if not resumes:
        update = arguments.load_model is not None
        if arguments.read_vocab:
            with encoding_flag("--vocab-encoding"):
                counts = read_counts(arguments.read_vocab, arguments.vocab_encoding)
            counts.pop("</s>", None)  # The C tool's count of lines.
            model.build_vocab_from_freq(counts, update=update)
        else:
            model.build_vocab(text, update=update)
    if writes:
        training_options.report_vocabulary(arguments, model)
        if arguments.output:  # A saved model may have keys that the format cannot hold.
            spell_keys(model.wv.index_to_key, binary=bool(arguments.binary))
        if arguments.save_vocab:
            write_counts(arguments.save_vocab, model.wv.index_to_key, model.wv.expandos["count"])
    if not (arguments.output or arguments.save_model or arguments.checkpoint):
        return
    model.train(
        text,
        callbacks=[Checkpoint(arguments.checkpoint)] if arguments.checkpoint else [],
        progress=training_options.shows_progress(arguments),
        resume=resumes,
    )
    if writes:
        _write_results(arguments, model)


def _check_flags(arguments: argparse.Namespace, writes: bool) -> None:
    if arguments.classes < 0:
        raise ValueError(f"-classes must not be negative; got {arguments.classes}")
    if arguments.resume and not arguments.checkpoint:
        raise ValueError("--resume needs --checkpoint FILE")
    if writes:
        _check_files(arguments)


def _check_files(arguments: argparse.Namespace) -> None:
    """Let a model replace the one that it goes on from, and let nothing else be overwritten."""
    texts, results = (
        [arguments.train, arguments.read_vocab],
        [arguments.output, arguments.save_vocab],
    )
    models = [arguments.save_model, arguments.checkpoint]
    training_options.require_output([*results, *models], "-output FILE or --save-model FILE")
    if same_file(*models):
        models.pop()
    replaces = any(same_file(arguments.load_model, model) for model in models)
    check_outputs(texts if replaces else [*texts, arguments.load_model], [*results, *models])


def _model(arguments: argparse.Namespace, resumes: bool, comm: Any) -> Word2Vec:
    """Make a model with the C tool's defaults, or load one and apply the flags that were given."""
    saved = arguments.checkpoint if resumes else arguments.load_model
    settings = training_options.given_settings(arguments)
    if arguments.cbow is not None:
        settings["sg"] = 1 - arguments.cbow
    if saved is None:  # The C tool's rate ends here, for its default of 0.05 or 0.025.
        settings["min_alpha"] = (0.025 if settings.get("sg") else 0.05) * _LAST_SHARE_OF_RATE
    if "alpha" in settings:
        settings["min_alpha"] = settings["alpha"] * _LAST_SHARE_OF_RATE
    fresh = Word2Vec(**settings, workers=arguments.workers, comm=comm)
    model = fresh if saved is None else training_options.load_model(saved, Word2Vec)
    for name, value in settings.items():
        is_fixed = name in _FIXED_ONCE_BUILT or (resumes and name != "backend")
        if is_fixed and getattr(model, name) != value:
            raise ValueError(
                f"{Place(saved)} has {name}={getattr(model, name)}, which cannot become {value}"
            )
        setattr(model, name, value)
    model.workers, model.comm, model._cores = arguments.workers, comm, fresh._cores
    model.compute_loss |= arguments.loss
    return model


def _write_results(arguments: argparse.Namespace, model: Word2Vec) -> None:
    if arguments.save_model:
        model.save(arguments.save_model)
    if arguments.output and arguments.classes:
        classes = classes_of(model.wv.vectors, arguments.classes)
        write_counts(arguments.output, model.wv.index_to_key, classes)
    elif arguments.output:
        model.wv.save_word2vec_format(arguments.output, binary=bool(arguments.binary), dialect="c")
