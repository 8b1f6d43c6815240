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
    cpu_seconds: float = 0.0
    reader_share: float = 0.0  # of the CPU time, what children used that are no workers, which are "nice"


def measure(*command: object) -> Measured:
    with TemporaryFile("w+") as output:
        started, memory = time.perf_counter(), [0.0]
        cpu_by_pid, is_reader, largest_child = {}, {}, 0.0
        process = psutil.Popen(list(map(str, command)), stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = process.children(recursive=True)
                cpu_by_pid |= {each.pid: sum(each.cpu_times()[:2]) for each in (process, *family)}
                is_reader |= {each.pid: each.nice() == process.nice() for each in family}
                children = [each.memory_info().rss / 1e6 for each in family]
                memory.append(process.memory_info().rss / 1e6 + sum(children))
                largest_child = max([largest_child, *children])
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, str(command))
        output.seek(0)
        cpu = sum(cpu_by_pid.values()) or 1
        serial, reading = (
            cpu_by_pid.get(process.pid, 0),
            sum(cpu_by_pid[pid] for pid in is_reader if is_reader[pid]),
        )
        return Measured(
            output.read(), seconds, max(memory), memory, serial / cpu, largest_child, cpu, reading / cpu
        )


def tkr(*arguments: object) -> Measured:
    return measure(sys.executable, "-m", "tkr_search", *arguments)
