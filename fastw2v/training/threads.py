"""The threads that train. They take no locks, and none outlives the call that started it."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from threading import Thread, current_thread
from typing import Any, Generic, TypeVar

from fastw2v.training._walk import Job
from fastw2v.training.backends import Backend, one_thread_a_worker

_POLL_SECONDS = 0.1

T = TypeVar("T")


class Crew(Generic[T]):
    """Runs one job at a time in the background. Leaving the `with` block stops and joins it."""

    def __init__(self, workers: int, backend: Backend) -> None:
        self.workers = workers
        self._backend = backend
        self._job = Job(0, 0)
        self._running: Sequence[Future[T]] = ()
        self._threads: list[Thread] = []

    def __enter__(self) -> "Crew[T]":
        with ExitStack() as stack:
            stack.enter_context(one_thread_a_worker(self._backend))
            self._pool = ThreadPoolExecutor(
                self.workers, "fastw2v", lambda: self._threads.append(current_thread())
            )
            stack.callback(self._dismiss)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._cleanup.close()

    def _dismiss(self) -> None:
        self._job.stop()
        self._pool.shutdown()
        # The pool loses track of a thread if Ctrl-C arrives while it is starting it.
        for thread in self._threads:
            thread.join()

    @property
    def is_idle(self) -> bool:
        """Whether the workers have run out of work."""
        return all(future.done() for future in self._running)

    def start(self, job: Job, work: Callable[[], T], workers: int) -> None:
        """Have `workers` threads each call `work`, which claims its share of the job."""
        self._job = job
        self._running = [self._pool.submit(work) for _ in range(workers)]

    def finish(self, on_wait: Callable[[], None] = lambda: None) -> list[T]:
        """Wait for the job, staying awake for Ctrl-C, and return each worker's result."""
        while True:
            done, waiting = wait(self._running, _POLL_SECONDS, FIRST_EXCEPTION)
            results = [future.result() for future in done]
            on_wait()
            if not waiting:
                self._running = ()
                return results
