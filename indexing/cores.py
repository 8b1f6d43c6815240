"""How many cores this process may use, and how many workers fit in memory."""

import os
from pathlib import Path

_WORKER_BYTES = 1e9  # half of it is torch, which spaCy imports
_SHARED_BYTES = 500e6  # the process that reads and the one that writes
# The one process that writes cannot keep up with more.
_MOST_WORKERS = 16
_CONTAINER = Path("/sys/fs/cgroup")


def _container_limit(name: str) -> list[int]:
    """The numbers in a cgroup's file; none if it is missing or sets no limit."""
    try:
        return list(map(int, (_CONTAINER / name).read_text().split()))
    except (OSError, ValueError):
        return []


def usable_cores() -> int:
    """The number of cores that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota, period = _container_limit("cpu.max") or (cores, 1)
    return min(cores, -(-quota // period))


def default_workers() -> int:
    """The number of workers to index with: one for each core, as far as the free memory goes."""
    import psutil

    free = min([psutil.virtual_memory().available, *_container_limit("memory.max")])
    return max(1, min(usable_cores(), _MOST_WORKERS, int((free - _SHARED_BYTES) / _WORKER_BYTES)))
