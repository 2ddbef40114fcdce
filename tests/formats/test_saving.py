"""Native files, atomic writing, and the refusal to run a file's code."""

import os
import pickle
import signal
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

from fastw2v import KeyedVectors, Word2Vec
from fastw2v.system.places import Place

DATA = Path(__file__).parents[1] / "data"
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, links and limits")


class Mine(KeyedVectors):
    pass


def table(value=0, cls=KeyedVectors):
    vectors = np.arange(6, dtype=np.float32).reshape(3, 2) + value
    return cls.from_arrays(["a b", 7, "ü\n"], vectors, np.array([5, 4, 3]))


@pytest.mark.parametrize("name", ["model", "model.gz"])
def test_a_subclass_keeps_plain_attributes_and_hears_of_the_rest(tmp_path, name):
    wv = table(cls=Mine)
    wv.notes = notes = [
        {1: (2, b"x"), "$": {3}},
        Counter("aab"),
        np.array(["x", "yz"]),
        np.eye(2).T,
    ]
    wv.hook = print
    with pytest.warns(UserWarning, match="Mine.hook"):
        wv.save(tmp_path / name)
    loaded = Mine.load(tmp_path / name)
    assert (type(loaded), loaded.index_to_key) == (Mine, wv.index_to_key)
    assert_equal([loaded.vectors, loaded.notes], [wv.vectors, notes])


def test_format_1_still_loads_and_a_newer_one_is_refused_by_name(tmp_path):
    wv = KeyedVectors.load(DATA / "format-1/vectors.kv")
    assert (wv.index_to_key, wv.get_vecattr(7, "count")) == (["a b", 7, "ü\n"], 4)
    assert_array_equal(wv.vectors, table().vectors)
    newer = (DATA / "format-1/vectors.kv").read_bytes().replace(b'"version":"1"', b'"version":"9"')
    (tmp_path / "newer").write_bytes(newer)
    with pytest.raises(ValueError, match="format 9"):
        KeyedVectors.load(tmp_path / "newer")


def test_the_safetensors_package_reads_a_native_file(tmp_path):
    table().save(tmp_path / "model")
    tensors = pytest.importorskip("safetensors.numpy").load_file(tmp_path / "model")
    assert_array_equal(tensors["vectors"], table().vectors)


def test_load_refuses_an_instance_and_another_kind():
    with pytest.raises(AttributeError, match="does not change"):
        table().load(DATA / "format-1/vectors.kv")
    with pytest.raises(AttributeError, match=r"KeyedVectors\.load"):
        Word2Vec.load(DATA / "format-1/vectors.kv")


@posix
def test_saving_onto_its_own_memory_map_through_a_link(tmp_path):
    path, link = tmp_path / "model", tmp_path / "link"
    table().save(path)
    path.chmod(0o640)
    link.symlink_to(path)
    mapped = KeyedVectors.load(link, mmap="r")
    assert isinstance(mapped.vectors, np.memmap)
    assert not mapped.vectors.flags.writeable
    mapped.save(link)
    assert_array_equal(KeyedVectors.load(path).vectors, mapped.vectors)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o640)


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_killed_save_leaves_a_whole_file(tmp_path):
    path = tmp_path / "model"
    old, new = (KeyedVectors.from_arrays([0], np.full((1, 50_000), n, "f")) for n in (1, 2))
    old.save(path)
    for delay in np.random.default_rng(0).uniform(0, 0.02, 100):
        if not (child := os.fork()):
            try:
                while True:
                    new.save(path)
                    old.save(path)
            finally:
                os._exit(1)
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        assert np.unique(KeyedVectors.load(path).vectors).tolist() in ([1], [2])


@posix
@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
def test_a_save_that_runs_out_of_room_leaves_the_old_file(tmp_path, method):
    import resource

    path = tmp_path / "model"
    path.write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            getattr(KeyedVectors.from_arrays([0], np.ones((1, 500), "f")), method)(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@posix
def test_streams_are_written_directly_and_bad_paths_are_found_early(tmp_path, capfd):
    with Place("/dev/stdout").write() as file:
        file.write(b"hello")
    assert capfd.readouterr().out == "hello"
    for path in tmp_path, tmp_path / "missing" / "file":
        with pytest.raises(OSError, match=path.name):
            Place(path).check_writable()


def test_loading_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    (tmp_path / "model").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ValueError, match="mkdir"):
        KeyedVectors.load(tmp_path / "model")
    assert not (tmp_path / "sprung").exists()
