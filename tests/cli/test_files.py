"""What every command does with its files and standard streams."""

import argparse
import gzip
import io
import os
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from training_samples import SMALL, tagged, topical

from fastw2v import Checkpoint, Corpus, Doc2Vec, Word2Vec, load_vectors
from fastw2v.cli import COMMANDS, main

TEXT = topical(120)
# A run of each command that names all its files. Inputs are in <>, and outputs in [].
RUNS = {
    "train": "-train <text> -read-vocab <vocab> --load-model <words> -output [a] -save-vocab [b] "
    "--save-model [c] --checkpoint [d]",
    "doc2vec": "-train <text> -output [a] --save-model [b]",
    "infer": "<documents> <text> -output [a]",
    "phrases": "-train <text> -output [a]",
    "features": "<words> <instances> [a]",
    "convert": "<words> [a] --to projector --metadata [b]",
    "plot": "<words> a1 -o [a]",
    "similar": "<words> a1",
    "analogy": "<words> a1 a2 a3",
    "evaluate": "<words> --pairs <pairs> --analogies <analogies>",
    "demo": "",
}
MAY_REPLACE = {("train", "<words>", "[c]"), ("train", "<words>", "[d]")}
# The options whose value is free text, but no file's name.
NOT_FILES = {"words", "delimiter", "connector_words", "backend", "rating_column"}
SPELLINGS = {
    "plain": lambda name: name,
    "dotted": lambda name: f"./folder/../{name}",
    "home": lambda name: f"~/{name}",
    "URL": lambda name: Path(name).absolute().as_uri(),
    "symbolic link": lambda name: os.symlink(name, f"{name}.soft") or f"{name}.soft",
    "hard link": lambda name: os.link(name, f"{name}.hard") or f"{name}.hard",
    "linked folder": lambda name: f"here/{name}",
}


@pytest.fixture(autouse=True)
def _in_a_home_with_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("text").write_text("".join(" ".join(words) + "\n" for words in TEXT))
    Path("vocab").write_text("a1 9\na2 9\n")
    Path("instances").write_text("0\ta1 a2\n")
    Path("pairs").write_text("a1 a2 9\na1 b1 1\n")
    Path("analogies").write_text("a1 a2 b1 b2\n")
    Word2Vec(TEXT, **SMALL, compute_loss=True).save("words")
    Doc2Vec(tagged(TEXT), **SMALL).save("documents")
    Path("folder").mkdir()
    os.symlink(".", "here")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def arguments_of(command, names=()):
    return [command, *(dict(names).get(word, word.strip("<>[]")) for word in RUNS[command].split())]


def files_of(command, mark):
    return [word for word in RUNS[command].split() if word[0] == mark]


def shell(line):
    command = line.replace("fastw2v", f"{shlex.quote(sys.executable)} -m fastw2v")
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_runs_name_every_file_and_write_only_their_outputs(command):
    parser = argparse.ArgumentParser()
    import_module(f"fastw2v.cli.{command}").add_arguments(parser)
    given = parser.parse_args(arguments_of(command)[1:])
    free_text = {a.dest for a in parser._actions if not (a.type or a.choices or a.nargs == 0)}
    files = {name for name in free_text - NOT_FILES if not name.endswith("encoding")}
    assert [name for name in files if not getattr(given, name)] == []
    if command != "demo":
        before = contents()
        assert main(arguments_of(command)) == 0
        changed = {str(path) for path, data in contents().items() if data != before.get(path)}
        assert changed == {word[1:-1] for word in files_of(command, "[")}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("command", [name for name in COMMANDS if "[" in RUNS[name]])
def test_no_command_overwrites_an_input(command, spelling, capsys):
    spelled = {source: SPELLINGS[spelling](source[1:-1]) for source in files_of(command, "<")}
    before = contents()
    for source, other in spelled.items():
        for output in files_of(command, "["):
            for names in {output: other}, {source: other, output: source[1:-1]}:
                if (command, source, output) not in MAY_REPLACE:
                    assert main(arguments_of(command, names)) == 1
                    assert "is being read" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "fastw2v phrases -train - -output text < text",
        "fastw2v phrases -train text -output - >> text",
        "fastw2v infer documents -output text < text",
        "fastw2v train -train . -output text",
        "cp words w.metadata.tsv && fastw2v convert w.metadata.tsv w.tsv",
        "fastw2v train -train text --load-model words --save-model words -output words",
    ],
)
def test_nor_one_that_it_does_not_name(line):
    before = contents()
    done = shell(line)
    assert (done.returncode, "write to another file" in done.stderr) == (1, True)
    assert before.items() <= contents().items()


def test_nor_a_side_file_of_gensims(capsys):
    for path in (Path(__file__).parents[1] / "data/gensim-4/tiny").glob("vectors.kv*"):
        path.copy_into(".")
    assert main(["features", "vectors.kv", "instances", "vectors.kv.vectors.npy"]) == 1
    assert "is being read" in capsys.readouterr().err


def test_a_model_may_replace_the_one_that_it_goes_on_from():
    assert main("train -train text --load-model words --save-model ~/words".split()) == 0  # noqa: SIM905
    assert Word2Vec.load("words").train_count == 2


@pytest.mark.parametrize("checkpoint", ["~/c.model", "file://c.model", "bucket://c.model"])
def test_a_checkpoint_resumes_wherever_it_is(checkpoint, bucket, monkeypatch):
    def save_and_interrupt(self, model):
        model.save(self.path)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "on_epoch_end", save_and_interrupt)
    command = f"train -train text -iter 2 --checkpoint={checkpoint} --resume".split()
    assert [main(command) for _ in range(3)] == [130, 130, 0]


def test_a_checkpoint_that_cannot_be_reached_is_not_started_afresh(bucket, capsys):
    bucket["c"] = failure = TimeoutError("timed out")
    assert main(["train", "-train", "text", "--checkpoint", "bucket://c", "--resume"]) == 1
    assert "timed out" in capsys.readouterr().err
    assert bucket["c"] is failure


def test_a_dash_is_standard_input_or_output():
    done = shell(
        "cat text | fastw2v phrases -train - -output - | fastw2v train -train - -output - "
        "| fastw2v convert - - > out && fastw2v convert - piped.kv < words"
    )
    assert done.returncode == 0, done.stderr
    assert len(load_vectors("out")) == len(load_vectors("piped.kv")) == 48
    assert not Path("-").exists()


def test_a_compressed_name_keeps_its_format():
    assert main(["doc2vec", "-train", "text", "-output", "d.NPY.gz", "-size", "4"]) == 0
    assert np.load(io.BytesIO(gzip.decompress(Path("d.NPY.gz").read_bytes()))).shape == (120, 4)
    Word2Vec.load("words").save("m.gz")
    assert main(["plot", "m.gz", "--loss", "-o", "loss.svg.gz"]) == 0
    assert b"<svg" in gzip.decompress(Path("loss.svg.gz").read_bytes())


def test_standard_input_is_read_from_where_it_stands():
    assert shell("(read header; fastw2v infer documents) < text").stdout.startswith("119 16\n")


@pytest.mark.parametrize(
    "line",
    [
        "fastw2v infer documents <&-",
        "fastw2v similar words <&-",
        "fastw2v similar words a1 >&-",
        "fastw2v train -train text -output - >&-",
    ],
)
def test_a_closed_stream_is_an_error_of_one_line(line):
    done = shell(line)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "Bad file descriptor" in done.stderr


def test_closed_streams_that_are_not_needed_do_no_harm():
    done = shell("fastw2v train -train text -output - 2>&- && fastw2v convert words w.txt <&- >&-")
    assert done.returncode == 0
    assert len(load_vectors(io.BytesIO(done.stdout.encode()))) == len(load_vectors("w.txt")) == 48


@pytest.mark.parametrize("source", ["pipe", "-"])
def test_ranks_cannot_share_a_stream(source, capsys):
    os.mkfifo("pipe")
    assert main(["train", "--mpi", "-train", source, "-output", "out"]) == 1
    assert "cannot share" in capsys.readouterr().err
    with pytest.raises(ValueError, match="cannot share"):
        Corpus.from_file(source, share=(0, 2))
