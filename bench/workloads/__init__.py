"""The work that is timed, written once for fastw2v and its peers.

A workload is a function or a class that takes a library and plain arguments, does its set-up, and
gives a callable, which is what is timed. That returns something small, by which to check the work.

A peer imports these modules, `harness` and `modes` under its own Python, from 3.10 on. So they
import only NumPy and the standard library.
"""

from importlib import import_module


def module(library, name):
    """Return a module that gensim.models and fastw2v both have, such as "word2vec"."""
    return import_module(f"{library.__name__}.{name}")
