"""The one way to run work on threads."""

import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits
from training_samples import run_python

from fastw2v.system.threads import Crew, map_in_threads, single_threaded_blas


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


def test_threads_work_while_the_interpreter_exits():
    code = """if True:
        import atexit, fastw2v
        text = [list("abcdefgh") * 4000]
        atexit.register(lambda: print(len(fastw2v.Word2Vec(text, workers=2).wv)))
    """
    assert run_python(code) == "8\n"


def test_overlapping_limits_on_blas_are_lifted_by_the_last():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        first, second = single_threaded_blas(), single_threaded_blas()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
