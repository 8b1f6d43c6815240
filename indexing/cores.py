"""How many processes analyse posts."""

import os

# Each worker takes about 300 MB, and with more than this the command would pass 1 GB.
MOST_WORKERS = 2


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)
