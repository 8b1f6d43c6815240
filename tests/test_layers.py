"""The table of docs/architecture.md is true: every module is in a row, and imports from none below it."""

import ast
import re
import subprocess
import sys

from tests.conftest import ROOT

TABLE = re.findall(r"^\| (`.*?) \| .* \| (yes|no) \|$", (ROOT / "docs" / "architecture.md").read_text(), re.M)
ROWS = [re.findall(r"`(.*?)`", paths) for paths, _ in TABLE]
FILES = {
    path.relative_to(ROOT).as_posix(): path
    for folder in ("indexing", "tkr_search")
    for path in (ROOT / folder).rglob("*.py")
    if not path.is_relative_to(ROOT / "tkr_search" / "indexing")
}
ENTRY_POINTS = {"indexing/__init__.py", "tkr_search/__init__.py", "tkr_search/__main__.py"}
FRONT_ENDS = ("tkr_search/commands/", "tkr_search/web/", "tkr_search/mcp/")
BEHIND_CORPUS = (
    "indexing/stores/",
    *(f"tkr_search/{each}/" for each in ("concepts", "retrieval", "knowledge", "reader")),
)


def module_of(file):
    name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return f"tkr_search.{name}" if file.startswith("indexing") else name


FILE_OF = {module_of(file): file for file in FILES}


def row_of(file):
    [row] = [at for at, paths in enumerate(ROWS) if file.startswith(tuple(paths))]
    return row


def imported_by(file):
    """The project's files that it imports anywhere, within functions too."""
    names = set()
    for node in ast.walk(ast.parse(FILES[file].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = {f"{node.module}.{each.name}" for each in node.names}
            names |= inner if inner <= FILE_OF.keys() else {node.module}
    return {FILE_OF[name] for name in names if name.partition(".")[0] in ("tkr_search", "indexing")}


def test_every_path_in_the_table_exists():
    assert len(ROWS) > 15 and [path for row in ROWS for path in row if not (ROOT / path).exists()] == []


def test_a_module_imports_only_from_its_row_and_those_above():
    pairs = [(file, other) for file in FILES.keys() - ENTRY_POINTS for other in imported_by(file)]
    assert [(file, other) for file, other in pairs if row_of(other) > row_of(file)] == []


def test_no_front_end_reaches_past_corpus_and_answerer():
    for file in (file for file in FILES if file.startswith(FRONT_ENDS)):
        assert [other for other in imported_by(file) if other.startswith(BEHIND_CORPUS)] == [], file
        assert not re.search(r"\.store\b", FILES[file].read_text(encoding="utf-8")), file


def test_the_rows_that_say_so_load_no_torch():
    light = [module_of(file) for file in FILES.keys() - ENTRY_POINTS if TABLE[row_of(file)][1] == "no"]
    code = f"import sys, {', '.join(light)}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).strip() == "False"
