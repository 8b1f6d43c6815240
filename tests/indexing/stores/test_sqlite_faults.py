import json
import pickle
import resource
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from subprocess import run

import pytest

from tests.conftest import ROOT
from tests.indexing.stores.brute_force import assert_store_holds, rows
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.sqlite import store as store_module

POSTS = [Post(str(at), f"soup bread{at % 50}x {'crust ' * 40}{at} #all #tag{at % 7}") for at in range(600)]

# Commits every 200 posts, and kills itself at the given SQL statement.
DYING_WRITER = """
import os, pickle, signal, sys
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.sqlite import database, store, writer
path, batch, fatal, count = sys.argv[1], pickle.load(sys.stdin.buffer), sys.argv[2], [int(sys.argv[3])]
writer.POSTS_PER_COMMIT, connect = 200, database.connect
def trace(statement):
    count[0] -= statement.startswith(fatal)
    if not count[0]:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(path):
    db = connect(path)
    db.set_trace_callback(trace)
    return db
store.connect = database.connect = traced
with open_store(path, create=True).writer() as opened:
    for start in range(0, len(batch), 100):
        opened.add(batch[start : start + 100])
"""


def write(path, posts):
    with open_store(path, create=True).writer() as writer:
        writer.add(rows(posts))


@pytest.mark.parametrize(
    ("statement", "occurrence", "survivors"),
    [
        ("INSERT INTO totals", 1, None),
        ("INSERT INTO posts", 150, 0),
        ("COMMIT", 3, 200),
        ("UPDATE totals SET posts", 3, 400),
    ],
)
def test_kill_9_leaves_a_whole_store_and_a_rerun_finishes_it(tmp_path, statement, occurrence, survivors):
    path = tmp_path / "s.db"
    command = [sys.executable, "-c", DYING_WRITER, path, statement, str(occurrence)]
    assert run(command, input=pickle.dumps(rows(POSTS)), cwd=ROOT).returncode == -9
    if survivors is None:
        with pytest.raises(TkrError, match="no store"):
            open_store(path)
    else:
        assert_store_holds(open_store(path), POSTS[:survivors])
    write(path, POSTS)
    assert_store_holds(open_store(path), POSTS)


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch):
    path, connect = tmp_path / "s.db", store_module.connect
    write(path, POSTS[:10])

    def cramped(path):
        db = connect(path)
        db.execute("PRAGMA max_page_count = 40")
        return db

    with monkeypatch.context() as patch, pytest.raises(TkrError, match="free some disk space"):
        patch.setattr(store_module, "connect", cramped)
        write(path, POSTS)
    assert_store_holds(open_store(path), POSTS[:10])
    write(path, POSTS)
    assert_store_holds(open_store(path), POSTS)


def test_the_command_reports_a_disk_that_refuses_writes(tmp_path, spawn_tkr):
    (tmp_path / "p.jsonl").write_text("".join(json.dumps(post.as_json()) + "\n" for post in POSTS))
    process = spawn_tkr(
        "index", "p.jsonl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2)
    )
    _, errors = process.communicate()
    assert process.returncode == 1 and "disk" in errors and "Traceback" not in errors
    assert_store_holds(open_store(tmp_path / "tkr.db"), [])


def test_forgotten_text_is_gone_from_the_file(tmp_path):
    path = tmp_path / "s.db"
    with closing(open_store(path, create=True)) as store:
        with store.writer() as writer:
            writer.add(rows([*POSTS[:50], Post("x", "zzyqvort #zzyqvort #all")]))
        with store.writer() as writer:
            writer.remove(store.find(["x"]))
        assert store.scrub() is None
        assert all(b"zzyqvort" not in file.read_bytes() for file in tmp_path.iterdir())


def test_files_that_are_no_store_of_ours_are_refused_and_left_alone(tmp_path):
    write(newer := tmp_path / "newer.db", [])
    for path, statement in (
        (newer, "PRAGMA user_version = 4"),
        (tmp_path / "other.db", "CREATE TABLE t (x)"),
    ):
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)
    (tmp_path / "posts.csv").write_text("text\n" + "a post\n" * 100)
    for name, cause in (
        ("newer.db", "upgrade"),
        ("other.db", "another program"),
        ("posts.csv", "not a database"),
    ):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(TkrError, match=cause):
            open_store(tmp_path / name, create=True)
        assert (tmp_path / name).read_bytes() == before


def test_a_threads_connection_closes_when_the_thread_ends(example_store):
    store = open_store(example_store)
    with ThreadPoolExecutor(1) as thread:
        db = thread.submit(lambda: store._reader.db).result()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        db.execute("SELECT 1")
    assert store.stats().posts
