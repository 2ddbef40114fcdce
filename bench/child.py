"""The process of a peer: it imports one library, and keeps and times workloads for `peers.Peer`."""

import importlib
import os
import pickle
import runpy
import sys
import traceback
from pathlib import Path

from harness import describe, timed


class Host:
    """Each method answers one kind of request."""

    def __init__(self):
        self.library, self.workloads = None, {}

    def load(self, name):
        self.library = importlib.import_module(name)

    def describe(self, threadpoolctl_path):
        """Borrow the parent's threadpoolctl, which is one file, so that no peer need install it."""
        return describe(self.library, runpy.run_path(threadpoolctl_path)["threadpool_info"]())

    def prepare(self, key, workload, arguments, settings):
        self.workloads[key] = workload(self.library, *arguments, **settings)

    def call(self, key, method, arguments):
        return getattr(self.workloads[key], method)(*arguments)

    def time(self, key):
        return timed(self.workloads[key])

    def clear(self):
        self.workloads.clear()


def serve():
    """Answer each pickled request on stdin with a pickled (traceback or None, result)."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for planted.py
    host, replies = Host(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    while sys.stdin.buffer.peek(1):
        method, arguments = pickle.load(sys.stdin.buffer)
        try:
            reply = None, getattr(host, method)(*arguments)
        except Exception:
            reply = traceback.format_exc(), None
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    serve()
