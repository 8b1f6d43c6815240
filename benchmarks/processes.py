"""Runs a command as a process of its own, and measures its time and memory."""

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


def _megabytes(child: psutil.Process) -> float:
    """A child's memory. On Linux, where workers share pages, each has only its part of those."""
    return (child.memory_full_info().pss if sys.platform == "linux" else child.memory_info().rss) / 1e6


def measure(*command: object) -> Measured:
    with TemporaryFile("w+") as output:
        started, memory = time.perf_counter(), [0.0]
        cpu_by_pid, largest_child = {}, 0.0
        process = psutil.Popen(list(map(str, command)), stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = process.children(recursive=True)
                cpu_by_pid |= {each.pid: sum(each.cpu_times()[:2]) for each in (process, *family)}
                children = list(map(_megabytes, family))
                memory.append(process.memory_info().rss / 1e6 + sum(children))
                largest_child = max([largest_child, *children])
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, str(command))
        output.seek(0)
        serial_share = cpu_by_pid.get(process.pid, 0) / (sum(cpu_by_pid.values()) or 1)
        return Measured(output.read(), seconds, max(memory), memory, serial_share, largest_child)


def tkr(*arguments: object) -> Measured:
    return measure(sys.executable, "-m", "tkr_search", *arguments)
