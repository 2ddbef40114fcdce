"""The commands that query, score, convert and draw vectors."""

import io
from types import SimpleNamespace

import numpy as np
import pytest

from fastw2v import load_vectors, plot_loss, plot_words
from fastw2v.cli import main

TEXT = """5 3
man 1.0 0.0 0.0
woman 0.0 1.0 0.0
king 1.0 0.0 1.0
queen 0.0 1.0 1.0
$x$ -1.0 0.0 0.0
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.txt").write_text(TEXT)
    return tmp_path


@pytest.mark.parametrize(("terminal", "status"), [(False, 1), (True, 0)])
def test_similar_goes_on_after_an_unknown_word(monkeypatch, capsys, terminal, status):
    stdin = io.StringIO("King\n\nman\r\n")
    stdin.isatty = lambda: terminal
    monkeypatch.setattr("sys.stdin", stdin)
    assert main(["similar", "v.txt", "-n", "1"]) == status
    out, err = capsys.readouterr()
    assert out == "man\tking\t0.707107\n"
    assert "try 'king'" in err


@pytest.mark.parametrize("words", ["man king woman -n 1", "-n 1 man king woman"])
def test_analogy(capsys, words):
    assert main(["analogy", "v.txt", *words.split()]) == 0
    assert capsys.readouterr().out.split("\t")[:2] == ["man king woman", "queen"]


def test_evaluate(folder, capsys):
    (folder / "q").write_text(": royal\nman king woman queen\nman king woman $x$\n")
    (folder / "p").write_text('"man" "king" "9"\nman woman 5\nman $x$ 1\n')
    assert main(["evaluate", "v.txt", "--analogies", "q", "--pairs", "p"]) == 0
    out = capsys.readouterr().out
    assert "50.00%  (1 of 2)" in out
    assert "Spearman 1.0000" in out


def test_convert_goes_through_every_format(folder):
    for step in "v.txt v.bin.gz", "v.bin.gz v.kv", "v.kv g --to glove", "g out.vec", "g p.tsv":
        assert main(["convert", *step.split()]) == 0
    assert (folder / "out.vec").read_text() == TEXT
    assert (folder / "p.metadata.tsv").read_text() == "man\nwoman\nking\nqueen\n$x$\n"
    assert np.loadtxt("p.tsv", delimiter="\t").tolist() == load_vectors("g").vectors.tolist()


@pytest.mark.parametrize(
    "command",
    ["similar none man", "analogy v.txt man", "convert v.txt no/v.bin", "plot v.txt --loss -o p"],
)
def test_a_mistake_is_one_line(capsys, command):
    assert main(command.split()) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_pictures(folder):
    matplotlib = pytest.importorskip("matplotlib")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert main(["plot", "v.txt", "$x$", "king", "-o", "map.svg"]) == 0
    assert ">$x$</text>" in (folder / "map.svg").read_text()
    at = {t.get_text(): np.array(t.xy) for t in plot_words(load_vectors("v.txt"), "man").texts}
    assert np.linalg.norm(at["man"] - at["king"]) < np.linalg.norm(at["man"] - at["$x$"])
    line = plot_loss(SimpleNamespace(loss_history=[3.0, 2.0])).lines[0]
    assert line.get_xydata().tolist() == [[1, 3], [2, 2]]
