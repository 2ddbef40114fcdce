"""The one way to run work on threads."""

import os
import threading
from types import SimpleNamespace

import pytest
from threadpoolctl import threadpool_info, threadpool_limits
from training_samples import On, run_python, topical

from fastw2v import Word2Vec
from fastw2v.system import blas, threads
from fastw2v.system.quota import cores_in_quota
from fastw2v.system.threads import Crew, map_in_threads


def test_results_keep_their_order_and_jobs_are_read_only_a_little_ahead():
    taken = []
    results = map_in_threads(lambda n: n * n, (taken.append(n) or n for n in range(100)), 3)
    assert (next(results), len(taken)) == (0, 6)
    assert list(results) == [n * n for n in range(1, 100)]


def test_an_error_reaches_the_caller_after_the_threads_have_ended():
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda n: 1 / n, [2, 1, 0, 3], 2))
    assert "fastw2v" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("size", [0, 1, 4])
def test_shared_jobs_are_each_done_once(size):
    done = []
    with Crew(size) as crew, crew.sharing(done.append, range(50)):
        pass
    assert sorted(done) == list(range(50))


@pytest.mark.parametrize(
    "late",
    [
        "atexit.register(work)",
        "threading.Thread(target=lambda: (threading.main_thread().join(), work())).start()",
    ],
)
def test_threads_work_while_the_interpreter_exits(late, tmp_path):
    code = f"""if True:
        import atexit, sys, threading, fastw2v, numpy
        def work():
            model = fastw2v.Word2Vec([list("abcdefgh") * 4000], workers=2)
            wv = fastw2v.KeyedVectors.from_arrays(range(50_000), numpy.ones((50_000, 50), "f"))
            wv.save_word2vec_format(sys.argv[1])
            print(len(model.wv), len(wv.most_similar(0)), len(fastw2v.load_vectors(sys.argv[1])))
        {late}
    """
    two_cores = os.environ | {"PYTHON_CPU_COUNT": "2"}
    assert run_python(code, tmp_path / "vectors", env=two_cores) == "8 10 50000\n"


def test_training_in_a_daemon_thread_does_not_hold_up_the_exit():
    code = """if True:
        import threading, time, fastw2v
        text = fastw2v.Corpus([list("abcdefgh") * 40_000])
        model = fastw2v.Word2Vec(workers=2, sample=0, sg=1, window=10_000)  # An epoch takes hours.
        model.build_vocab(text)
        threading.Thread(target=model.train, args=[text], daemon=True).start()
        while "fastw2v" not in [thread.name for thread in threading.enumerate()]:
            time.sleep(0.01)
        print("leaving")
    """
    assert run_python(code) == "leaving\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_during_a_batch_of_queries_can_ask_its_own():
    code = """if True:
        import os, signal, threading, time, fastw2v, numpy, threadpoolctl
        def blas_threads():
            return [each["num_threads"] for each in threadpoolctl.threadpool_info()]
        vectors = numpy.random.default_rng(0).random((20_000, 100), "f")
        wv, before = fastw2v.KeyedVectors.from_arrays(range(20_000), vectors), blas_threads()
        threading.Thread(target=wv.most_similar_batch, args=[range(8000)], daemon=True).start()
        while "fastw2v" not in [thread.name for thread in threading.enumerate()]:
            time.sleep(0.001)
        if not (child := os.fork()):
            signal.alarm(30)
            print(len(wv.most_similar_batch(range(300))), blas_threads() == before, flush=True)
            os._exit(0)
        os.waitpid(child, 0)
    """
    assert run_python(code, env=os.environ | {"PYTHON_CPU_COUNT": "2"}) == "300 True\n"


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_overlapping_limits_on_blas_leave_it_as_it_was():
    entered, leave = threading.Event(), threading.Event()

    def second():
        with blas.single_threaded_blas():
            entered.set()
            leave.wait()

    with threadpool_limits(2, "blas"), Crew(1, leave.set) as crew:
        with blas.single_threaded_blas():
            done = crew.submit(second)
            entered.wait()
            assert blas_threads() == {1}
        leave.set()
        done.result()
        assert blas_threads() == {2}


def test_two_trainings_on_blas_at_once_restore_it():
    in_step = On(epoch_begin=lambda _, barrier=threading.Barrier(2): barrier.wait(60))  # noqa: B008
    text, options = topical(3000), {"backend": "blas", "callbacks": [in_step], "epochs": 3}
    Word2Vec(backend="blas")  # It loads SciPy's own BLAS.
    with threadpool_limits(2, "blas"):
        list(map_in_threads(lambda _: Word2Vec(text, **options), range(2), 2))
        assert blas_threads() == {2}


def test_a_limit_that_mkl_keeps_for_each_thread_reaches_the_workers(monkeypatch):
    class Mkl(threading.local):
        internal_api, num_threads = "mkl", 8

        def set_num_threads(self, count):
            self.num_threads = count

    libraries = SimpleNamespace(lib_controllers=[mkl := Mkl()])
    controller = SimpleNamespace(select=lambda user_api: libraries)
    monkeypatch.setattr(blas, "ThreadpoolController", lambda: controller)
    with blas.single_threaded_blas():
        assert list(map_in_threads(lambda _: mkl.num_threads, range(4), 2)) == [1] * 4
    assert [mkl.num_threads, *map_in_threads(lambda _: mkl.num_threads, range(2), 2)] == [8] * 3


def test_python_cpu_count_sets_the_default_workers():
    code = "import fastw2v; print(fastw2v.Word2Vec().workers)"
    assert run_python(code, env=os.environ | {"PYTHON_CPU_COUNT": "7"}) == "7\n"


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/box", {"pod/cpu.max": "250000 100000", "pod/box/cpu.max": "max 100000"}, 3),
        ("2:cpu,cpuacct:/host", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("2:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 64),
        ("", {}, 64),
    ],
)
def test_a_containers_quota_bounds_the_default_workers(groups, files, cores, tmp_path, monkeypatch):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.delenv("PYTHON_CPU_COUNT", raising=False)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr(threads, "cores_in_quota", lambda: cores_in_quota(str(tmp_path)))
    assert Word2Vec().workers == cores
