from pathlib import Path

import pytest
import typer.main

from tkr_search.commands import app

LINES = [
    line
    for path in sorted(Path(__file__).parent.glob("*/flags.txt"))
    for line in path.read_text().splitlines()
]
NEVER_DOCUMENTED = {"export": {"--json"}, "answer": {"--json"}}


@pytest.mark.parametrize("line", LINES, ids=lambda line: line[:12])
def test_every_released_flag_is_taken(line):
    names, _, flags = line.partition(":")
    command = typer.main.get_command(app)
    for name in names.split():
        command = command.commands[name]
    taken = {each for option in command.params for each in option.opts + option.secondary_opts}
    assert set(flags.split()) - taken == NEVER_DOCUMENTED.get(names, set())
