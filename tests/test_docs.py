import re

import pytest
import typer.main

from tests.conftest import ROOT
from tkr_search.commands import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def commands(group, prefix="tkr"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@pytest.mark.parametrize(("name", "command"), list(commands(typer.main.get_command(app))))
def test_every_command_and_option_is_documented(name, command):
    assert name in MANUAL
    options = [each.opts + each.secondary_opts for each in command.params if each.opts[0].startswith("-")]
    assert [names for names in options if not any(re.search(rf"{each}\b", MANUAL) for each in names)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_every_page(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text()


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_paths_that_guide_a_newcomer_exist(page):
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.md))`", (ROOT / page).read_text())
    roots = [ROOT, ROOT / "indexing", ROOT / "tkr_search"]
    assert paths and [path for path in paths if not any((root / path).exists() for root in roots)] == []
