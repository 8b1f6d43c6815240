"""Runs a command as a process of its own, and measures its time and memory."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    output: str
    seconds: float
    megabytes: float  # the peak of the process and all its children together
    memory: list[float]  # in megabytes, five times a second
    serial_share: float  # of the CPU time, what the first process used itself
    largest_child: float  # the peak of any one of them, in megabytes


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def measure(*command: object) -> Measured:
    with TemporaryFile("w+") as output:
        started, memory = time.perf_counter(), [0.0]
        cpu_before, own_cpu, largest_child = _cpu_of_children(), 0.0, 0.0
        process = psutil.Popen(list(map(str, command)), stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                children = [child.memory_info().rss / 1e6 for child in process.children(recursive=True)]
                memory.append(process.memory_info().rss / 1e6 + sum(children))
                largest_child = max([largest_child, *children])
                own_cpu = sum(process.cpu_times()[:2])
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, str(command))
        output.seek(0)
        serial_share = own_cpu / (_cpu_of_children() - cpu_before)
        return Measured(output.read(), seconds, max(memory), memory, serial_share, largest_child)


def tkr(*arguments: object) -> Measured:
    return measure(sys.executable, "-m", "tkr_search", *arguments)
