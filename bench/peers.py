"""Another library, or another version of ours, in a child process under any interpreter.

The child lives for the whole session and reads its own clock. So its start-up, a workload's set-up
and the pipes are in no timing, and it sleeps while our side runs. See `workloads` for what it runs.
"""

import itertools
import os
import pickle
import shlex
import subprocess
from pathlib import Path

import threadpoolctl
from harness import python

PROTOCOL = 5  # The newest that every peer's Python reads.


class PeerError(Exception):
    """The child raised an exception, or died."""


class Peer:
    """The module `library`, as the command line `interpreter` imports it."""

    def __init__(self, interpreter, library):
        self._command, self._keys = shlex.split(interpreter), itertools.count()
        # Our PYTHONPATH would give the peer our packages in place of its own.
        self._environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        self._child = subprocess.Popen(
            [*self._command, Path(__file__).with_name("child.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
        )
        try:
            self.ask("load", library)
        except PeerError:
            self.close()
            raise

    def prepare(self, workload, *arguments, **settings):
        """Set up `workload(library, *arguments, **settings)` in the child, and return a handle."""
        key = next(self._keys)
        self.ask("prepare", key, workload, _portable(arguments), settings)
        return Remote(self, key)

    def python(self, *arguments):
        """Return a call that runs the peer's interpreter afresh, to time a whole process."""
        return python(*arguments, command=self._command, env=self._environment)

    def describe(self):
        return self.ask("describe", threadpoolctl.__file__)

    def ask(self, method, *arguments):
        """Return the result of a method of `child.Host`."""
        request = pickle.dumps((method, arguments), PROTOCOL)
        try:
            self._child.stdin.write(request)
            self._child.stdin.flush()
            error, result = pickle.load(self._child.stdout)
        except BrokenPipeError, EOFError:
            error = f"it ended with status {self._child.wait()}"
        except BaseException:
            self.close()  # After an interruption, the next request would get this one's reply.
            raise
        if error:
            raise PeerError(f"{shlex.join(self._command)}: {error}")
        return result

    @property
    def is_alive(self):
        return self._child.poll() is None

    def close(self):
        self._child.kill()
        self._child.wait()


class Remote:
    """A workload in a peer's process. It is called, and its methods are, as if it were here."""

    def __init__(self, peer, key):
        self._peer, self._key = peer, key

    def __getattr__(self, method):
        return lambda *arguments: self._peer.ask("call", self._key, method, _portable(arguments))

    def __call__(self):
        return self._peer.ask("call", self._key, "__call__", ())

    def timed(self):
        return self._peer.ask("time", self._key)


def _portable(arguments):
    """gensim takes a path only as a string."""
    return [str(each) if isinstance(each, Path) else each for each in arguments]
