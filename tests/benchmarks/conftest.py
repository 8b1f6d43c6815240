import importlib
import inspect
import io
import sys
from contextlib import redirect_stdout

import pytest

from benchmarks import processes


def call(name, arguments):
    """What `python -m NAME ARGUMENTS` would print, by calling the module's `main`."""
    module, arguments = importlib.import_module(name), list(map(str, arguments))
    main = getattr(module, "main", None) or importlib.import_module(f"{name}.__main__").main
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(output):
        patch.setattr(sys, "argv", [name, *arguments])
        try:
            main(*arguments) if inspect.signature(main).parameters else main()
        except SystemExit as stop:
            assert not stop.code
    return output.buffer.getvalue().decode()


@pytest.fixture
def run():
    """Runs a benchmark within this process, and gives its lines with single spaces between words."""

    def run(name, *arguments):
        return [" ".join(line.split()) for line in call(f"benchmarks.{name}", arguments).splitlines()]

    return run


@pytest.fixture
def without_processes(monkeypatch):
    """The commands that a benchmark times run within this process, which saves loading torch for each.
    A release's command is today's."""

    def measure(*command):
        words = list(map(str, command))
        at = next(at for at, word in enumerate(words) if word == "-m" or word.endswith("cli.py"))
        name, *arguments = words[at + 1 :] if words[at] == "-m" else ["tkr_search", *words[at + 1 :]]
        output = call("tkr_search.commands" if name == "tkr_search" else name, arguments)
        return processes.Measured(output, 1.0, 1.0, [1.0], 1.0, 1.0)

    for module in ("themes", "speed.answers", "speed.release", "processes"):  # the others import the last
        monkeypatch.setattr(f"benchmarks.{module}.measure", measure)
