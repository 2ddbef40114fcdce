"""The manual's examples run, and the package offers what the manual says."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fastw2v

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
NAMES = [*fastw2v.__all__, "ContextVectorizer"]
MAIN = "Word2Vec Doc2Vec KeyedVectors Corpus Phrases MWEMatcher context_vectors".split()  # noqa: SIM905


def examples(page):
    return EXAMPLE.findall(page.read_text("utf-8"))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    code = f"import os; os.chdir({str(tmp_path)!r})\n" + "\n".join(examples(page))
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def public_callables(name):
    """List a function, or a class with those of its methods that fastw2v defines."""
    value = getattr(fastw2v, name)
    members = inspect.getmembers(value, inspect.isroutine) if inspect.isclass(value) else []
    return [value] * callable(value) + [
        member
        for key, member in members
        if key[0] != "_"
        and callable(member)
        and getattr(member, "__module__", "").startswith("fastw2v")
    ]


@pytest.mark.parametrize("name", NAMES)
def test_docstrings_give_arguments_and_results(name):
    for member in public_callables(name):
        text = inspect.getdoc(member)
        if inspect.isclass(member) and issubclass(member, Exception):
            assert text
            continue
        signature = inspect.signature(member)
        if not re.search(r"See\s+`\w+`", text):  # It shares its arguments with the one it names.
            named = set(re.findall(r"`(\w+)|^ +(\w+):", text, re.MULTILINE))
            missing = set(signature.parameters) - {"self"} - {a or b for a, b in named}
            assert not missing, member
        if inspect.isroutine(member) and signature.return_annotation is not None:
            assert re.search("return|yield", text, re.IGNORECASE), member


@pytest.mark.parametrize("name", NAMES)
def test_docstring_examples_run(name):
    runner, names = doctest.DocTestRunner(), {name: getattr(fastw2v, name) for name in NAMES}
    for member in public_callables(name):
        text = inspect.getdoc(member)
        runner.run(doctest.DocTestParser().get_doctest(text, names | {"np": np}, name, None, None))
    assert not runner.failures
    assert runner.tries or name not in MAIN


def test_training_imports_only_what_it_uses():
    code = (
        "import sys; from fastw2v import Word2Vec; Word2Vec([['a', 'b']], min_count=1);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {
        "fastw2v.parallel.mpi",
        "gensim",
        "matplotlib",
        "mpi4py",
        "sklearn",
        "smart_open",
        "tqdm",
    }
    if fastw2v.Word2Vec().backend != "blas":
        heavy.add("scipy")
    assert heavy.intersection(loaded) == set()
