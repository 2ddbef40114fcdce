"""What gensim saved and answered when data/gensim-4/make.py ran."""

import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder of gensim's files."""
    folder = tmp_path_factory.mktemp("gensim-4")
    with tarfile.open(Path(__file__).parents[1] / "data/gensim-4/saved.tar.xz") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def recorded(saved):
    """gensim's values, under the name of the function that made them."""
    return json.loads((saved / "values.json").read_text())
