import gzip
import io
import zipfile
from pathlib import Path

import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import limits

LINE = '{"text": "a"}\n'


def test_post_length(read):
    result = read([{"text": "x" * (limits.MAX_POST_CHARS + extra)} for extra in (0, 1)])
    assert (len(result.posts), result.faults) == (1, [("too_long", 2)])


@pytest.mark.parametrize("before", ["", LINE])
def test_line_length(read, before):
    result = read(f'{before}{{"text": "b", "padding": "{"x" * (limits.MAX_LINE_CHARS + 200_000)}"}}\n{LINE}')
    assert (set(result.texts), result.faults) == ({"a"}, [("too_long", 2 if before else 1)])


@pytest.mark.parametrize("depth", [limits.MAX_NESTING, 100_000])
def test_nesting(read, depth):
    result = read(f'{LINE}{{"text": "b", "deep": {"[" * depth}{"]" * depth}}}\n{LINE}')
    assert (result.texts, result.faults) == (["a", "a"], [("too_deep", 2)])


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped("posts.jsonl", content)])
def test_unpacked_size(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 100_000)
    with pytest.raises(TkrError, match="unpacks to over 200 times"):
        read(pack(LINE.encode() + b" " * 1_000_000))


def test_a_zip_in_a_zip_is_refused(read):
    with pytest.raises(TkrError, match="zip inside a zip"):
        read(zipped("inner.zip", zipped("posts.jsonl", LINE)), "outer.zip")


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[3] / "docs" / "input.md").read_text(encoding="utf-8")
    stated = manual.partition("## Limits")[2]
    assert [
        name for name, value in vars(limits).items() if name.isupper() and f" {value:,} " not in stated
    ] == []
