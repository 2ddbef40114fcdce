"""The manual's examples run, and the package offers what the manual says."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fastw2v

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
NAMES = [name for name in dir(fastw2v) if name in fastw2v._HOME]


def examples(page):
    return EXAMPLE.findall(page.read_text("utf-8"))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    code = f"import os; os.chdir({str(tmp_path)!r})\n" + "\n".join(examples(page))
    if "gensim" in code:
        pytest.importorskip("gensim")
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", NAMES)
def test_public_names_have_docstrings(name):
    value = getattr(fastw2v, name)
    members = [value] if callable(value) else []
    if inspect.isclass(value):
        members += [
            member
            for key, member in inspect.getmembers(value)
            if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))
        ]
    assert [member for member in members if not inspect.getdoc(member)] == []


def test_type_checkers_see_every_export():
    stub = ast.parse(Path(fastw2v.__file__).with_suffix(".pyi").read_text())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    declared = {alias.name: node.module for node in imports for alias in node.names}
    assert declared == {name: f"fastw2v.{home}" for name, home in fastw2v._HOME.items()}


def test_training_imports_only_what_it_uses():
    code = (
        "import sys; from fastw2v import Word2Vec; Word2Vec([['a', 'b']], min_count=1);"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"gensim", "matplotlib", "mpi4py", "sklearn", "smart_open", "tqdm"}
    if fastw2v.Word2Vec().backend != "blas":
        heavy.add("scipy")
    assert heavy.intersection(loaded) == set()
