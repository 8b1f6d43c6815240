import os
from types import SimpleNamespace

import psutil
import pytest

from tkr_search.indexing import cores


@pytest.mark.parametrize(
    ("free", "limits", "workers"),
    [
        (64e9, {"cpu.max": "max 100000", "memory.max": "max"}, 12),
        (3.6e9, {}, 3),
        (0.2e9, {}, 1),
        (64e9, {"cpu.max": "250000 100000"}, 3),
        (64e9, {"memory.max": "2500000000"}, 2),
    ],
)
def test_workers_follow_the_cores_and_the_memory(monkeypatch, tmp_path, free, limits, workers):
    for name, limit in limits.items():
        (tmp_path / name).write_text(limit)
    monkeypatch.setattr(cores, "_CONTAINER", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(12), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    assert cores.default_workers() == workers
