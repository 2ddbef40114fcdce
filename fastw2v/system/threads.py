"""The one way in which work is run on threads.

No thread outlives the call that started it, so nothing is left to break at exit or after a fork.
`ThreadPoolExecutor` is not used, as it refuses work once the interpreter has begun to exit. The
threads of a daemon thread are daemons too, so they do not hold up the exit.
"""

import operator
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, Self

from fastw2v.system import blas
from fastw2v.system.quota import cores_in_quota

MAX_WORKERS = 4096
_POLL_SECONDS = 0.1


def resolve_workers(workers: int | None = None) -> int:
    """Turn a `workers=` argument into a thread count; None and -1 mean every usable core."""
    if workers is None or workers == -1:
        cores = min(os.process_cpu_count() or 1, MAX_WORKERS)
        quota = cores_in_quota()
        return cores if quota is None or _is_count_chosen() else min(cores, quota)
    count = operator.index(workers)
    if not 1 <= count <= MAX_WORKERS:
        raise ValueError(f"workers must be 1 to {MAX_WORKERS}, or -1 for all cores; got {count}")
    return count


def _is_count_chosen() -> bool:
    """Tell whether the user has told Python how many cores there are."""
    return str(sys._xoptions.get("cpu_count", os.environ.get("PYTHON_CPU_COUNT"))).isdecimal()


class Crew:
    """Up to `size` threads, started as tasks arrive and joined when the `with` block ends.

    `stop` is called first. It should make the tasks that are still running return soon.
    """

    def __init__(self, size: int, stop: Callable[[], object] = lambda: None) -> None:
        self.size, self._stop, self._is_leaving = size, stop, False
        self._tasks = SimpleQueue[tuple[Future[Any], Callable[..., Any], Any] | None]()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_leaving = True
        self._stop()
        for _thread in self._threads:
            self._tasks.put(None)
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()

    def submit[T](self, work: Callable[..., T], *arguments: object) -> Future[T]:
        """Have a thread call `work(*arguments)`."""
        future = Future[T]()
        self._tasks.put((future, work, arguments))
        if len(self._threads) < self.size:
            # Listed before it starts, in case Ctrl-C arrives meanwhile.
            limited = blas.per_thread_limits.get()
            self._threads.append(threading.Thread(None, self._serve, "fastw2v", [limited]))
            self._threads[-1].start()
        return future

    @contextmanager
    def sharing[J](self, work: Callable[[J], object], jobs: Iterable[J]) -> Iterator[None]:
        """Do short jobs during a `with` block. At its end the caller takes those that are left."""
        futures = [(job, self.submit(work, job)) for job in jobs]
        yield
        for job, future in reversed(futures):
            work(job) if future.cancel() else future.result()

    def map[J, T](
        self,
        work: Callable[[J], T],
        jobs: Iterable[J],
        on_wait: Callable[[], object] = lambda: None,
    ) -> Iterator[T]:
        """Like `map`, but a little ahead of the caller, who stays awake for Ctrl-C."""

        def result(future: Future[T]) -> T:
            while not future.done():
                wait([future], _POLL_SECONDS)
                on_wait()
            return future.result()

        running = deque[Future[T]]()
        for job in jobs:
            running.append(self.submit(work, job))
            if len(running) >= 2 * self.size:
                yield result(running.popleft())
        yield from map(result, running)

    def _serve(self, limited: Iterable[Any]) -> None:
        blas.limit(limited)
        for future, work, arguments in iter(self._tasks.get, None):
            if not self._is_leaving and future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(*arguments))
                except BaseException as error:
                    future.set_exception(error)


def map_in_threads[J, T](work: Callable[[J], T], jobs: Iterable[J], workers: int) -> Iterator[T]:
    """Do as `Crew.map` does, on a crew of its own. A lone job or worker needs no thread."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    with Crew(workers) as crew:
        yield from (map if workers == 1 or len(first) < 2 else crew.map)(work, chain(first, jobs))
