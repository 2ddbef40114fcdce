"""The `fastw2v` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from fastw2v import __version__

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


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A user's mistake is reported in one line."""
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as with `| head`; Python's last flush must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except _USER_ERRORS as error:
        print(f"fastw2v {arguments.command}: {one_line(error)}", file=sys.stderr)
        return 1
    return 0
