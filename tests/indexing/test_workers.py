import json
import sys

import pytest

from tkr_search import Corpus, Post
from tkr_search.indexing import workers
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.report import BadInput
from tkr_search.indexing.streams import Batch
from tkr_search.indexing.workers import analyze_batches

TEXTS = ["Mr. Orr's mill isn't shut #MillRace", "Hoy el molino no está cerrado para los vecinos", "w/ J. Orr"]


def test_workers_give_what_this_process_gives_in_the_same_order():
    batches = [
        Batch.from_items([Post(str(at), f"{text} {at}") for text in TEXTS])._replace(is_full=is_full)
        for at, is_full in enumerate([False, True, True, False, True])
    ]
    here = list(analyze_batches(batches, False, 0))
    assert [row.post().text for row in here[0][1]] == [f"{TEXTS[0]} 0", f"{TEXTS[2]} 0"]
    assert list(analyze_batches(batches, False, 2)) == here


def test_files_that_another_process_reads_give_the_same_posts_report_warnings_and_error(
    tmp_path, write, monkeypatch, caplog
):
    monkeypatch.setattr(workers, "FEWEST_BYTES_FOR_A_READER", 0)
    quoting = {"id": "2", "text": TEXTS[0], "created_at": "soon", "quoted_text": TEXTS[2], "likes": 1.5}
    files = [write(json.dumps(quoting) + "\n{broken\n"), write(b"text\nsoup\n\xff\n", "bad.csv")]

    def indexed(count):
        caplog.clear()
        sizes = []
        with Corpus(tmp_path / f"{count}.db", create=True) as corpus:
            with pytest.raises(BadInput) as failure:
                corpus.index(*files, workers=count, on_bytes=sizes.append)
            return list(corpus), failure.value.report, str(failure.value), caplog.messages, sum(sizes)

    here = indexed(0)
    assert all(here) and here[0][0].quote and here[1].columns and here[1].skipped_at
    monkeypatch.setattr(workers.PostFiles, "__iter__", None)  # in this process
    assert indexed(1) == here


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/fd")
def test_a_link_to_a_descriptor_is_read_by_the_process_that_has_it(tmp_path, write, monkeypatch):
    monkeypatch.setattr(workers, "FEWEST_BYTES_FOR_A_READER", 0)
    path, link = write(json.dumps({"id": "1", "text": TEXTS[0]})), tmp_path / "link.jsonl"
    with path.open() as opened, Corpus(tmp_path / "tkr.db", create=True) as corpus:
        link.symlink_to(f"/dev/fd/{opened.fileno()}")
        assert not workers.is_worth_a_reader(read_posts([link]))
        corpus.index(link, workers=1)
        assert [post.text for post in corpus] == TEXTS[:1]
    link.unlink()
    link.symlink_to(path)
    assert workers.is_worth_a_reader(read_posts([link]))


def test_another_process_keeps_the_fields_that_a_dicts_keys_name(tmp_path, write, monkeypatch):
    monkeypatch.setattr(workers, "FEWEST_BYTES_FOR_A_READER", 0)
    path = write(json.dumps({"id": "1", "text": TEXTS[0], "town": "Marl", "likes": 2}))
    with Corpus(tmp_path / "tkr.db", create=True) as corpus:
        corpus.index(path, workers=1, fields={"town": str}.keys())
        assert [post.fields for post in corpus] == [{"town": "Marl"}]
