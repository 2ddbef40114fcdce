"""The commands `train`, `demo`, `doc2vec` and `infer`."""

import io
import os
import re
import struct
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from training_samples import knows_topics, tagged, topical, weights

from fastw2v import Checkpoint, Doc2Vec, KeyedVectors, Word2Vec
from fastw2v.cli import demo, main

TEXT = topical(600)
TRAIN = "train -train text -size 16 -threads 1 -sample 0"


@pytest.fixture(autouse=True)
def _in_a_folder_with_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("".join(" ".join(words) + "\n" for words in TEXT))


def run(command):
    assert main(command.split()) == 0


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", {"alpha": 0.05}),
        ("-hs 1 -negative 0", {"alpha": 0.025, "min_alpha": 0.05 * 1e-4, "hs": 1, "negative": 0}),
        ("-cbow 0", {"alpha": 0.025, "sg": 1}),
        (
            "--sg --vector-size 9 --epochs 1",
            {"alpha": 0.025, "sg": 1, "vector_size": 9, "epochs": 1},
        ),
        (
            "-size 9 -window 2 -sample 1e-2 -iter 2 -min-count 120 -alpha 0.01 --seed 3",
            {"vector_size": 9, "window": 2, "sample": 1e-2, "epochs": 2, "min_count": 120}
            | {"alpha": 0.01, "seed": 3},
        ),
    ],
)
def test_flags_and_defaults_are_the_c_tools(flags, settings):
    run(f"train -train text -threads 1 --save-model model {flags}")
    wanted = Word2Vec(TEXT, **{"min_alpha": settings["alpha"] * 1e-4} | settings, workers=1)
    assert weights(Word2Vec.load("model")) == weights(wanted)


def test_the_c_tools_formats(capsys):
    run(f"{TRAIN} -output vectors.txt -save-vocab vocab --save-model model")
    assert capsys.readouterr() == ("", "6,000 words, a vocabulary of 48\n")
    run(f"{TRAIN} -output vectors.bin -binary 1 -debug 0")
    assert capsys.readouterr() == ("", "")
    wv = Word2Vec.load("model").wv
    rows = list(zip(wv.index_to_key, wv.vectors, strict=True))
    assert Path("vectors.txt").read_text() == "48 16\n" + "".join(
        f"{word} {''.join(f'{value:f} ' for value in row)}\n" for word, row in rows
    )
    assert Path("vectors.bin").read_bytes() == b"48 16\n" + b"".join(
        word.encode() + b" " + struct.pack("<16f", *row) + b"\n" for word, row in rows
    )
    assert Path("vocab").read_text() == "".join(
        f"{word} {sum(words.count(word) for words in TEXT)}\n" for word, _ in rows
    )


def test_a_saved_vocabulary_reads_back():
    run(f"{TRAIN} -save-vocab vocab")
    Path("vocab").write_text("</s> 600\n" + Path("vocab").read_text())
    run(f"{TRAIN} -output counted")
    run(f"{TRAIN} -output read -read-vocab vocab")
    assert Path("read").read_bytes() == Path("counted").read_bytes()


def test_classes_hold_one_topic_each():
    run(f"{TRAIN} -output classes -classes 12")
    rows = [line.split() for line in Path("classes").read_text().splitlines()]
    assert len(rows) == 48
    assert len({(word[0], label) for word, label in rows}) == len({label for _, label in rows})


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_folder_a_pipe_and_raw_prose_read_as_the_file_does():
    text = Path("text").read_text()
    Path("folder").mkdir()
    Path("folder/part").write_text(text.upper().replace(" ", ", "), "utf-16")
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_text, args=[text], daemon=True).start()
    run(f"{TRAIN} -output wanted")
    for flags in "-train pipe", "-train folder --tokenize --encoding utf-16":
        run(f"{TRAIN} -output got {flags}")
        assert Path("got").read_bytes() == Path("wanted").read_bytes()


def test_going_on_from_a_saved_model():
    run(f"{TRAIN} --save-model model")
    Path("more").write_text("\n".join(map(" ".join, topical(300, topics="de"))))
    run("train -train more --load-model model --checkpoint model -iter 7 --loss -output vectors")
    assert len(Word2Vec.load("model").loss_history) == 7
    vectors = KeyedVectors.load_word2vec_format("vectors")
    assert len(vectors) == 60
    assert knows_topics(vectors)


def test_an_interrupted_run_resumes(monkeypatch):
    def save_and_interrupt(self, model):
        model.save(self.path)
        raise KeyboardInterrupt

    run(f"{TRAIN} -output unbroken")
    command = f"{TRAIN} -output resumed --checkpoint checkpoint --resume"
    monkeypatch.setattr(Checkpoint, "on_epoch_end", save_and_interrupt)
    assert [main(command.split()) for _ in range(6)] == [130] * 5 + [0]
    assert Path("resumed").read_bytes() == Path("unbroken").read_bytes()
    assert main([*command.split(), "-window", "9"]) == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train -train missing -output out", "missing"),
        ("train -train missing -output no/folder", "no/folder"),
        ("train -train missing -output out -window 0", "window"),
        ("train -train text", "nothing would be written"),
        ("train -train text -output ./text", "is being read"),
        ("train -train text -output out --save-model out", "two results"),
        ("train -train text -output out -threads 0", "workers"),
        ("train -train text -output out -classes -1", "classes"),
        ("train -train text -output out -min-count 999", "min_count=999"),
        ("train -train text -output out -alpha 99", "diverged"),
        ("train -train text -output out --encoding martian", "martian"),
        ("train -train text -output out -read-vocab text", "line 1"),
        ("train -train text -output out --resume", "--checkpoint"),
        ("train -train text -output out --load-model text", "text"),
        ("train -train text -output out --load-model vectors", "holds a KeyedVectors"),
        ("train -train text -output out --load-model words -size 7", "vector_size=100"),
        ("doc2vec -train missing -output no/folder", "no/folder"),
        ("doc2vec -train text -output out -negative -1", "negative"),
        ("infer words text -output out", "holds a Word2Vec"),
        ("infer words text -output words", "is being read"),
    ],
)
def test_a_mistake_is_one_line_and_spoils_no_file(command, cause, capsys):
    Word2Vec().save("words")
    KeyedVectors(3).save("vectors")
    Path("out").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split() + ["-debug", "0"] * ("-train" in command)) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        ("dm", {}),
        ("dm-sum", {"dm_mean": 0}),
        ("dm-concat", {"dm_concat": 1}),
        ("dbow", {"dm": 0}),
        ("dbow-words", {"dm": 0, "dbow_words": 1}),
    ],
)
def test_doc2vec_and_infer(mode, settings, monkeypatch, capfd):
    Path("text").write_text("\n" + Path("text").read_text())
    run(f"doc2vec -train text -size 8 -threads 1 --mode {mode} -output out.npy --save-model model")
    model = Doc2Vec(tagged([[], *TEXT]), vector_size=8, workers=1, **settings)
    assert (np.load("out.npy") == model.dv.vectors).all()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a1 a2\n\nb1")))
    run("infer model --epochs 3")
    header, *rows = capfd.readouterr().out.splitlines()
    table = np.float32([row.split() for row in rows])
    assert (header, table[:, 0].tolist()) == ("3 8", [0, 1, 2])
    assert (table[:, 1:] == model.infer_vectors([["a1", "a2"], [], ["b1"]], epochs=3)).all()


def test_demo(capsys, monkeypatch):
    paragraphs = list(demo._paragraphs())
    assert sum(len(paragraph.split()) for paragraph in paragraphs) > 100_000
    monkeypatch.setattr(demo, "_paragraphs", lambda: paragraphs[:1000])
    run("demo Class qqq")
    assert re.search(r"class: ([\w']+, ){6}[\w']+\n +qqq: \(too rare", capsys.readouterr().out)
