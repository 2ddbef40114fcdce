"""How many threads to run."""

import operator
import os

MAX_WORKERS = 4096


def usable_cores() -> int:
    """Count the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def resolve_workers(workers: int | None) -> int:
    """Turn a `workers=` argument into a thread count; None and -1 mean every usable core."""
    if workers is None or workers == -1:
        return usable_cores()
    count = operator.index(workers)
    if not 1 <= count <= MAX_WORKERS:
        raise ValueError(f"workers must be 1 to {MAX_WORKERS}, or -1 for all cores; got {count}")
    return count
