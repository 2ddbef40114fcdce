"""The `fastw2v` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from fastw2v import __version__
from fastw2v.system.urls import without_secrets

COMMANDS = {
    "train": "train word vectors, with the flags of Google's word2vec",
    "demo": "train on Python's own documentation and print neighbours",
    "phrases": "join frequent word pairs, with the flags of Google's word2phrase",
    "features": "turn a TSV of instances into a .npy file of context sums",
    "doc2vec": "train document vectors from a file of one document a line",
    "infer": "embed new documents with a doc2vec model",
    "similar": "list the neighbours of words",
    "analogy": "answer 'a is to b as c is to what?'",
    "evaluate": "score vectors on analogies or word pairs",
    "convert": "write vectors in another format",
    "plot": "draw a map of words, or a model's loss by epoch",
}

_USER_ERRORS = (ArithmeticError, ImportError, MemoryError, OSError, RuntimeError, ValueError)
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = re.sub(r"\w+://[^\s'\"]+", lambda url: without_secrets(url[0]), message)
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="fastw2v", description="Fast word2vec and doc2vec.")
    parser.add_argument("--version", action="version", version=f"fastw2v {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:  # Only the chosen command pays for its imports.
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv or ["--help"])


def one_line(error: BaseException) -> str:
    """Describe an error for the terminal."""
    return " ".join(str(error).splitlines()) or type(error).__name__


def _fill_closed_streams() -> None:
    """Take the numbers of closed standard streams, which the next files would otherwise get.

    Input and output are opened the wrong way round, so that using them still fails.
    """
    streams = (
        ("stdin", "r", os.O_WRONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    )
    for name, mode, access in streams:
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)  # The lowest free number is its own.
            setattr(sys, name, open(descriptor, mode, encoding="utf-8", closefd=False))  # noqa: SIM115


def _drop_unwritten_output() -> None:
    """Flush standard output or, if it cannot be written, see that Python does not try again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A user's mistake is reported in one line."""
    _fill_closed_streams()
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader has gone, as with `| head`.
        return _PIPE_CLOSED
    except _USER_ERRORS as error:
        print(f"fastw2v {arguments.command}: {one_line(error)}", file=sys.stderr)
        return 1
    finally:
        _drop_unwritten_output()
    return 0
