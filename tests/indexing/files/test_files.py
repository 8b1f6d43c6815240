import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
from itertools import islice
from types import SimpleNamespace

import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import total_bytes
from tkr_search.indexing.formats import read_posts

LINE = b'{"text": "a"}\n'


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("content", [LINE, b"id,text\n1,a\n", b"a\n"])
def test_standard_input(monkeypatch, read_path, pack, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(content))))
    assert read_path("-").texts == ["a"]
    assert total_bytes(["-"]) is None


def test_posts_on_a_pipe_come_before_it_closes(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, LINE * 2)
    os.set_blocking(reading, False)  # so that a read which would wait fails
    with os.fdopen(reading, "rb", buffering=0) as pipe, os.fdopen(writing, "wb"):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
        assert [post.text for post in islice(read_posts(["-"]), 2)] == ["a", "a"]


def test_a_missing_path_fails_before_anything_is_read(write, tmp_path):
    with pytest.raises(TkrError, match=r"gone\.csv: no such file"):
        read_posts([write(LINE), tmp_path / "gone.csv"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.jsonl", "", "it is empty"),
        ("other.jsonl", '{"words": "a"}', "'words'.*--text-column"),
        ("latin.csv", b"text\ncaf\xe9 au lait\n", "line 2: not utf-8 text.*--encoding"),
        ("wide.txt", "a\n".encode("utf-16-le"), "--encoding"),
        ("paper.pdf", "%PDF-1.4", "not a kind of file"),
        ("page.html", "<html>", "not a kind of file"),
    ],
)
def test_a_file_without_posts_fails_after_the_others_are_read(write, name, content, cause):
    items = []
    with pytest.raises(TkrError, match=f"{name}.*{cause}"):
        items.extend(read_posts([write(content, name), write(LINE)]))
    assert items[-1].text == "a"


def test_encoding_option(read):
    assert read("text\ncafé\n".encode("cp1252"), "t.csv", encoding="cp1252").texts == ["café"]
    assert read("id\ttext\r\n1\tcafé\r\n".encode("utf-16"), "t.txt", encoding="utf-16").texts == ["café"]
    with pytest.raises(TkrError, match="--encoding klingon is unknown"):
        read(LINE, encoding="klingon")


def test_a_folder_passes_over_other_files_and_reports_every_byte(write, read_path, tmp_path):
    write(gzip.compress(LINE), "a/posts.jsonl.gz")
    write("b\n", "b.txt")
    write("hidden\n", ".git/notes.txt")
    others = ["README.txt", "actor.json", "photo.png"]
    for name in others:
        write('{"name": "ann"}\n{"name": "bo"}', name)
    result = read_path(tmp_path)
    assert result.texts == ["a", "b"]
    assert [skip[:2] for skip in result.skips] == [("other_file", str(tmp_path / name)) for name in others]
    counts = []
    list(read_posts([tmp_path], on_bytes=counts.append))
    assert sum(counts) == total_bytes([tmp_path]) > 0


def test_a_folder_needs_posts_and_does_not_hide_a_broken_file(write, read_path, tmp_path):
    write("x", "photo.png")
    with pytest.raises(TkrError, match="holds no file of posts"):
        read_path(tmp_path)
    write(LINE)
    write('{"text": "a\n', "broken.jsonl")
    with pytest.raises(TkrError, match=r"broken\.jsonl holds no post"):
        read_path(tmp_path)


def test_a_line_end_split_between_chunks_counts_once(read):
    first = '{"text": "%s"}' % ("x" * (65_535 - 12))
    assert read(f"{first}\r\n7\r\n").faults == [("not_an_object", 2)]


def test_heavy_libraries_are_not_imported():
    heavy = {"pandas", "pyarrow", "openpyxl", "dateutil", "lxml"}
    code = f"import sys, tkr_search.indexing.formats; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
