"""The CPU time that a container is allowed, which Python's count of cores does not see."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache


@cache
def cores_in_quota(root: str = "/") -> int | None:
    """Return the cores that Linux's control groups pay for, rounded up; None if unlimited."""
    cores = []
    for folder in _groups(root):
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:  # Version 2, and 1.
            with suppress(OSError, ValueError):  # No limit is spelled "max", or -1.
                quota, period = (int(field) for name in names for field in _fields(folder, name))
                if quota > 0 and period > 0:
                    cores.append(math.ceil(quota / period))
    return min(cores, default=None)


def _groups(root: str) -> Iterator[str]:
    """Yield the folders of this process's groups and of those above, whose limits bind it too."""
    with suppress(OSError, ValueError):
        for line in _fields(root, "proc/self/cgroup"):
            controllers, _, path = line.partition(":")[2].partition(":")
            if not controllers or "cpu" in controllers.split(","):
                parts = path.split("/")
                for depth in range(len(parts)):
                    mount = "sys/fs/cgroup/cpu" if controllers else "sys/fs/cgroup"
                    yield os.path.join(root, mount, *parts[: depth + 1])


def _fields(folder: str, name: str) -> list[str]:
    with open(os.path.join(folder, name), encoding="utf-8") as file:
        return file.read().split()
