import json
import random
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from tkr_search import Corpus, TkrError
from tkr_search.indexing.stores.sqlite import database

SECRET = (
    "My home is 12 Quillfeather Lane, by the old grain hall, so please come and help us with the sandbags"
)


def tweet(id, author, text, **more):
    return {
        "id_str": str(id),
        "full_text": text,
        "user": {"screen_name": author, "id_str": f"9{len(author)}{ord(author[0])}"},
        **more,
    }


ORIGINAL = tweet(1, "ada", SECRET)
RETWEETS = [
    tweet(2, "bo", "RT @ada: My home…", retweeted_status=ORIGINAL),
    tweet(3, "cyril", f"RT @ada: {SECRET[:80]}…"),
    tweet(4, "dora", f"Go if you can RT @Ada: {SECRET}"),
]
OTHERS = [tweet(5, "bo", "RT @ada: My home is warm again"), tweet(6, "bo", "Thank you @ada")]


@pytest.fixture
def corpus(location):
    with Corpus(location, create=True) as opened:
        opened.add([ORIGINAL, *RETWEETS, *OTHERS])
        yield opened


def ids(corpus):
    return "".join(sorted(post.id for post in corpus))


def test_retweets_that_carry_the_text_go_with_it(corpus):
    assert corpus.forget("2").as_json() == {"removed": 1, "retweets": 0, "not_found": []}
    corpus.add(RETWEETS)
    assert corpus.forget(["1", "77"]).as_json() == {"removed": 1, "retweets": 3, "not_found": ["77"]}
    assert ids(corpus) == "56" and not corpus.search("quillfeather")
    assert corpus.add([ORIGINAL]).indexed == 1
    assert corpus.forget(authors="\u200e@Ada\u202c").retweets == 1 and ids(corpus) == "6"


@pytest.mark.parametrize(("request_", "left"), [({"ids": "1"}, "56"), ({"authors": "ada"}, "6")])
def test_for_good_outlasts_a_reindex_until_it_is_undone(corpus, request_, left):
    corpus.forget(**request_, for_good=True)
    corpus.reindex()
    late = tweet(7, "eve", f"RT @ada: {SECRET[:75]}…")
    assert corpus.add([ORIGINAL, *RETWEETS, *OTHERS, late]).skipped == {"forgotten": 7 - len(left)}
    assert ids(corpus) == left
    assert corpus.allow_again(**request_) == list(request_.values()) and corpus.allow_again(**request_) == []
    corpus.add([ORIGINAL, *RETWEETS, *OTHERS])
    assert ids(corpus) == "123456"


@pytest.mark.parametrize(
    ("original", "retweet"),
    [
        (SECRET, f"rt @ada {SECRET}"),
        (SECRET, f"Please RT @ada: {SECRET}"),
        (SECRET, f"RT @ada: {SECRET} <- go if you can"),
        (SECRET, f"RT @ada: {SECRET[:30]}…"),
        (f"{SECRET} {SECRET}", f"RT @ada: {SECRET} {SECRET}"[:140]),
        ("https://t.co/quill", "RT @ada: https://t.co/quill"),
    ],
)
def test_each_form_of_a_retweet_goes_and_stays_out(tmp_path, original, retweet):
    records = [tweet(1, "ada", original, lang="en"), tweet(2, "bo", retweet, lang="en")]
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        corpus.add(records, all_languages=True)
        assert corpus.forget("1", for_good=True).retweets == 1
        assert corpus.add(records, all_languages=True).skipped == {"forgotten": 2}


@pytest.mark.parametrize(
    ("gone", "kept"),
    [
        ("The hall is open", "The hall is open until ten"),
        ("Photo of the day https://t.co/a", "Photo of the day https://t.co/b"),
    ],
)
def test_the_retweet_of_a_similar_post_stays(location, gone, kept):
    with Corpus(location, create=True) as corpus:
        corpus.add([tweet(1, "ada", gone), tweet(2, "ada", kept)])
        corpus.add([tweet(3, "bo", f"RT @ada: {gone}"), tweet(4, "bo", f"RT @ada: {kept}")])
        corpus.forget("1", for_good=True)
        corpus.add([tweet(5, "bo", f"RT @cyril: {gone}"), tweet(6, "bo", "Please RT @ada and follow her")])
        assert ids(corpus) == "2456"
        corpus.forget(authors="ada")
        assert ids(corpus) == "56"


def test_two_people_who_show_one_name_are_kept_apart(location):
    def chat(*senders):
        messages = [
            {"id": at, "type": "message", "from": "Alex", "from_id": f"user{at}", "text": "soup"}
            for at in senders
        ]
        return {"id": 9, "type": "public_supergroup", "messages": messages}

    with Corpus(location, create=True) as corpus:
        corpus.add([chat(1, 2)])
        with pytest.raises(TkrError, match="Alex could be user1 or user2"):
            corpus.forget(authors="Alex")
        assert corpus.forget(authors="user1") == corpus.forget(authors="Alex", for_good=True) == 1
        assert corpus.add([chat(1, 2)]).skipped == {"forgotten": 1} and ids(corpus) == "1"


def test_a_row_number_forgotten_for_good_keeps_no_other_files_row_out(corpus):
    corpus.add([{"id": "101.0", "text": "soup"}])
    assert corpus.forget("101", for_good=True) == 1
    report = corpus.add([{"id": "101.0", "text": "soup"}, {"id": "101", "text": "bread"}])
    assert (report.indexed, report.skipped) == (1, {"forgotten": 1})


def test_deletion_notices_apply_on_request(corpus, tmp_path):
    event = {"collection": "app.bsky.feed.post", "rkey": "3k"}
    records = [
        {"did": "did:plc:a", "commit": event | {"record": {"text": "soup"}}},
        {"did": "did:plc:a", "commit": event | {"operation": "delete"}},
        {"delete": {"status": {"id_str": "1"}}},
    ]
    (path := tmp_path / "stream.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert corpus.index(path).skipped == {"not_a_post": 2} and corpus.stats().posts == 7
    assert corpus.index(path, apply_deletions=True).deleted == 5 and ids(corpus) == "56"
    path.write_text("\n".join(map(json.dumps, [*records[:2], records[0]])))
    assert corpus.index(path, apply_deletions=True).deleted == 0 and corpus.stats().posts == 3


def bluesky(rkey, **author):
    return {
        "uri": f"at://did:plc:a/app.bsky.feed.post/{rkey}",
        "record": {"text": f"soup {rkey}"},
        "author": author,
    }


def status(number, acct, host="a.example"):
    uri = f"https://{host}/ap/users/116/statuses/{number}"
    return {"id": number, "uri": uri, "content": f"soup {number}", "account": {"acct": acct}}


NOTE = {
    "id": "https://a.example/n/3",
    "attributedTo": "https://a.example/ap/users/116",
    "content": "soup",
    "to": "Public",
}
PEOPLE = [
    *((name, [bluesky("a", handle="ada.example"), bluesky("b")]) for name in ("ada.example", "did:plc:a")),
    *(
        (name, [status(1, "ilsa"), status(2, "ilsa@a.example"), NOTE])
        for name in ("ilsa", "@ilsa@a.example", "https://a.example/@ilsa", NOTE["attributedTo"])
    ),
]


@pytest.mark.parametrize(("name", "records"), PEOPLE)
def test_any_of_a_persons_names_finds_all_their_posts(location, name, records):
    with Corpus(location, create=True) as corpus:
        corpus.add([*records, status(9, "ilsa@b.example", "b.example")])
        assert len(corpus.search(author=name)) == corpus.forget(authors=name) == len(records)


def test_a_bare_name_on_two_hosts_is_two_people(location):
    with Corpus(location, create=True) as corpus:
        corpus.add([status(1, "ilsa"), status(2, "ilsa", "b.example")])
        with pytest.raises(TkrError, match=r"ilsa@a\.example or ilsa@b\.example"):
            corpus.forget(authors="ilsa")
        assert corpus.forget(authors="ilsa@b.example") == 1 and ids(corpus) == "1"


def bytes_of(folder):
    return b"".join(file.read_bytes() for file in folder.glob("*.db*")).lower()


def test_no_word_of_half_a_store_stays_in_its_files(tmp_path):
    dice = random.Random(0)
    words = ["".join(dice.choices("bcdfgklmnprstvz", k=12)) for _ in range(3000)]
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        for start in range(0, 3000, 500):
            some = enumerate(words[start : start + 500], start)
            corpus.add(
                {"id": at, "text": f"soup #all #{word}", "user": word, "note": word, "lang": "en"}
                for at, word in some
            )
        assert corpus.forget(range(0, 3000, 2), for_good=True) == 1500
        content = bytes_of(tmp_path)
    assert [word.encode() in content for word in words] == [False, True] * 1500


def test_a_reader_that_keeps_the_bytes_alive_is_reported(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
    with (
        Corpus(tmp_path / "s.db", create=True) as corpus,
        closing(sqlite3.connect(tmp_path / "s.db")) as other,
    ):
        corpus.add([ORIGINAL, *OTHERS])
        reading = other.execute("SELECT * FROM posts")
        assert corpus.forget("1") == 1 and "Another program is reading" in caplog.text
        assert b"quillfeather" in bytes_of(tmp_path)
        reading.close()
        corpus.forget("1")
        assert b"quillfeather" not in bytes_of(tmp_path)


def test_an_export_keeps_the_mode_and_follows_a_link(tkr, tmp_path, example_store):
    (tmp_path / "elsewhere").mkdir()
    (target := tmp_path / "elsewhere" / "posts.jsonl").touch(0o600)
    (tmp_path / "link").symlink_to(target)
    said = tkr("export", "-o", "link", "--store", example_store).err
    assert f"Wrote {len(target.read_text().splitlines())} posts" in said
    assert stat.S_IMODE(target.stat().st_mode) == 0o600 and target.read_text().count("\n") > 100
    assert (tmp_path / "link").is_symlink() and list(target.parent.iterdir()) == [target]


def test_a_killed_export_leaves_nothing(tmp_path):
    code = """from tkr_search.output_files import Path, os, whole_or_nothing
with whole_or_nothing(Path("out")) as file:
    file.write(b"x" * 99999)
    os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -9
    assert list(tmp_path.iterdir()) == []
