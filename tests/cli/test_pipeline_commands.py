import gzip
import io

import numpy as np
import pytest

from fastw2v import KeyedVectors
from fastw2v.cli import main

TEXT = "new york city\n" * 8 + "\nthe  end\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(TEXT)
    KeyedVectors.from_arrays(["a", "b", "a_b", '"'], np.eye(4, dtype="f")).save("vectors")
    return tmp_path


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        # word2phrase's score is (8 - 5) / (8 x 8) x 26 = 1.22, and then 0.84 among 18 tokens.
        ("", "new york city"),
        ("-threshold 1.25", "new york city"),
        ("-threshold 1.2 -debug 0", "new_york city"),
        ("-threshold 1.2 -min-count 6", "new york city"),
        ("-threshold 1.2 --passes 2", "new_york city"),
        ("--threshold 1.2 0.8", "new_york_city"),
        ("--scoring npmi --connector-words york --delimiter +", "new+york+city"),
    ],
)
def test_phrases_keeps_the_lines(folder, flags, line):
    assert main(f"phrases -train in.txt -output out.txt {flags}".split()) == 0
    assert (folder / "out.txt").read_text() == f"{line}\n" * 8 + "\nthe end\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-train absent.txt -output in.txt", "absent.txt"),
        ("-train absent.txt -output no/out.txt", "no/out.txt"),
        ("-train in.txt -output in.txt -threshold 3 2 --passes 3", "each of 3 passes"),
        ("-train in.txt -output in.txt -threshold 3 0", "positive"),
        ("-train in.txt -output out.txt --encoding klingon", "klingon"),
    ],
)
def test_a_mistake_in_phrases_is_one_line(folder, capsys, flags, cause):
    assert main(f"phrases {flags}".split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (folder / "in.txt").read_text() == TEXT


@pytest.mark.parametrize(
    ("table", "flags", "rows"),
    [
        ("x\t0\ta b\ny\t1\tz b\n", "", [[1, 0.9, 0, 0], [0, 1, 0, 0]]),
        ("\ufeffat\ttext\r\n1\ta b\r\n\r\n", "--header --mwe", [[0, 0, 1, 0]]),
        ("a b b\t0\tx\n", "--text-column 1 --focus-column 2 --weights 2 3", [[2, 3, 0, 0]]),
        ("a b b b\n", "--scheme fullsent --mean", [[0.25, 0.75, 0, 0]]),
        ('0\t" a "\n"0"\t""" a """\n', "--scheme window", [[1, 0, 0, 2]] * 2),
        ("0\ta\t\n1e0\tz b\t\n0\t\t\n", "", [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]),
        ("Text\tFocus\tnote\na b\t1\tx\n", "--header", [[0.9, 1, 0, 0]]),
        ("", "", np.zeros((0, 4))),
    ],
)
def test_features(folder, table, flags, rows):
    (folder / "in.tsv").write_bytes(table.encode())
    assert main(f"features vectors in.tsv out.npy.gz {flags}".split()) == 0
    written = np.load(io.BytesIO(gzip.decompress((folder / "out.npy.gz").read_bytes())))
    assert written.dtype == np.float32
    np.testing.assert_allclose(written, rows)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("0\ta\n\n2\ta b\n", "line 3: focus 2 is outside"),
        ("focus\ttext\n", "--header"),
        ("0\ta\n3\t\n", "line 2: focus 3 is outside"),
        ("0,a b\n", "tab"),
        ("0\ta\n0\t0\tb\n", "line 2: it has 3 columns"),
    ],
)
def test_a_bad_instance_names_its_line(folder, capsys, table, cause):
    (folder / "in.tsv").write_text(table)
    assert main(["features", "vectors", "in.tsv", "out.npy"]) == 1
    assert cause in capsys.readouterr().err
    assert not (folder / "out.npy").exists()
