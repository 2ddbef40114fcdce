import runpy
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("sklearn")

SCRIPT = Path(__file__).parents[2] / "examples" / "wsd.py"


def test_the_example_prints_every_row(tmp_path, monkeypatch, capsys):
    random = np.random.default_rng(0)
    topics = {"shore": ["river", "mud", "reed"], "firm": ["loan", "cash", "debt"]}
    rows = [(sense, " ".join(random.choice(topics[sense], 6))) for sense in [*topics] * 200]
    (tmp_path / "text").write_text("".join(f"bank {text}\n" for _, text in rows))
    (tmp_path / "tsv").write_text("".join(f"bank\t{s}\t0\tbank {text}\n" for s, text in rows[:20]))
    monkeypatch.chdir(tmp_path)
    flags = "wsd.py text tsv --sizes 8 --doc2vec-sizes 8 --sample 0 --epochs 20 --workers 1"
    monkeypatch.setattr("sys.argv", flags.split())
    runpy.run_path(str(SCRIPT), run_name="__main__")

    table = [line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines()[2:]]
    scores = {name.strip(): [float(c) for c in cells if c.strip()] for name, *cells in table}
    assert scores["Most frequent sense"] == [0.5] * 3
    assert scores["Bag of words"] == scores["TF-IDF"] == [1, 1]
    assert scores["CBOW 8"] == scores["Skip-gram 8"] == [1] * 6
    assert len(scores["doc2vec DBOW 8"]) == len(scores["doc2vec DM 8"]) == 4
    assert min(scores["doc2vec DBOW 8"]) > 0.8
