"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress_bar(
    title: str, total: int | None, *, done: int = 0, hidden: bool = False
) -> Iterator[Callable[[int, str | None], None]]:
    """Yields a function that takes an advance and, optionally, a new remark."""
    console = Console(stderr=True, quiet=hidden)
    columns = (TextColumn(title), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    remark = TextColumn("{task.description}", markup=False)
    last_line = time.monotonic()
    with Progress(
        *columns,
        remark,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as progress:
        task = progress.add_task("", total=total, completed=done)

        def advance(amount: int, remark: str | None) -> None:
            nonlocal last_line
            progress.update(task, advance=amount, description=remark)
            if not console.is_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                share = f"{progress.tasks[0].percentage:.0f}% " if total else ""
                console.print(f"{title}: {share}{progress.tasks[0].description}", markup=False)

        yield advance
