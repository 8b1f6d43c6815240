"""A store on the user's machine: read-only, locked, damaged, or under an old SQLite."""

import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.release.stores import released_store
from tkr_search import Corpus, TkrError
from tkr_search.indexing.stores.sqlite import database, store


@pytest.fixture
def path(tmp_path):
    (tmp_path / "folder").mkdir()
    with Corpus(tmp_path / "folder" / "s.db", create=True) as corpus:
        corpus.add([{"text": f"soup {at} #café #東京", "lang": "en"} for at in range(300)])
    return tmp_path / "folder" / "s.db"


def as_a_user(*arguments, **environment):
    """Root may write anywhere, unless it gives up that right."""
    dropping = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    command = [*dropping, sys.executable, ROOT / "cli.py", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)


def test_a_store_in_a_read_only_folder_is_read(path):
    released = released_store(str(path.with_name("released.db")))
    path.parent.chmod(0o555)
    assert as_a_user("export", "--store", path).stdout.count("\n") == 300
    assert "can be written" in as_a_user("forget", "1", "--store", path).stderr
    before = Path(released).read_bytes()
    assert (
        "larkfield school" in as_a_user("concepts", "riverwatch", "--examples=1", "--store", released).stdout
    )
    assert as_a_user("search", "emergency", "--json", "--store", released).stdout.count("\n") == 2
    assert (
        '{"value":"bo","posts":2,' in as_a_user("count", "--by=author", "--json", "--store", released).stdout
    )
    assert [as_a_user(*each, "--store", released).returncode for each in (["reindex"], ["forget", "1"])] == [
        1,
        1,
    ]
    assert Path(released).read_bytes() == before
    path.parent.chmod(0o755)


def test_a_failed_upgrade_is_an_error_and_loses_nothing(tmp_path, tkr, monkeypatch):
    released = released_store(str(tmp_path / "released.db"), "4a51c0e")

    def on_a_full_disk(path):
        (db := database.connect(path)).execute("PRAGMA max_page_count = 1")
        return db

    def fill(self, batch):
        self._db.execute("INSERT INTO notes VALUES ('large', zeroblob(1000000))")

    with monkeypatch.context() as patched:
        patched.setattr(store, "connect", on_a_full_disk)
        patched.setattr(store.SqliteWriter, "add", fill)
        assert "free some disk space" in tkr("stats", "--store", released).error
    assert tkr("stats", "--json", "--store", released).json["posts"] == 6


def test_a_reader_without_locks_sees_what_another_process_writes(path, monkeypatch):
    connect = database.connect

    def in_a_read_only_folder(path, options=""):
        return connect(path, options or "mode=ro&vfs=unix-none")  # which cannot share a log's index

    def write(first):
        with monkeypatch.context() as patched:
            patched.setattr(database, "connect", connect)
            with Corpus(path) as writing:
                writing.forget(authors="ada", for_good=False)
                writing.add(
                    [{"text": f"bread {at} #b{at}", "author": "ada"} for at in range(first, first + 1500)]
                )

    monkeypatch.setattr(database, "connect", in_a_read_only_folder)
    with Corpus(path) as reading:
        assert reading.size().posts == 300
        write(0)
        assert reading.count("author").counts[0].posts == 1500
        next(under_way := iter(reading))
        write(2000)
        with pytest.raises(TkrError, match=r"Another program wrote to .* try again"):
            list(under_way)


def test_a_store_that_was_once_read_only_can_be_written_again(path):
    path.chmod(0o444)
    assert as_a_user("stats", "--store", path).returncode == 0 and path.with_name("s.db-shm").exists()
    path.chmod(0o644)
    assert as_a_user("forget", "1", "--store", path).returncode == 0


def test_a_store_on_a_full_disk_is_read(path, spawn_tkr):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    assert spawn_tkr("export", "--store", path, preexec_fn=no_room).communicate()[0].count("\n") == 300


def test_redirected_output_is_utf_8(path):
    assert "#東京" in as_a_user("hashtags", "--store", path, PYTHONIOENCODING="cp1252").stdout


def test_a_locked_or_damaged_file_gets_a_message(path, tkr, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert "locked" in tkr("stats", "--store", path).error
        other.executescript("DROP TABLE hashtags")
    assert "damaged" in tkr("stats", "--store", path).error
    path.write_bytes(path.read_bytes()[:5000])
    assert "damaged" in tkr("export", "--store", path).error


def test_another_programs_empty_database_and_an_old_sqlite_are_refused(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as db:
        db.execute("PRAGMA application_id = 7")
    with pytest.raises(TkrError, match="another program"):
        Corpus(tmp_path / "theirs.db", create=True)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(TkrError, match=r"needs 3\.35"):
        Corpus(tmp_path / "new.db", create=True)
