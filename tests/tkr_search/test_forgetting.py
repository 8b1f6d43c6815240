import cProfile
import json
import pstats
import random
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest

from tests.indexing.stores.brute_force import assert_store_holds
from tkr_search import Corpus, Post, TkrError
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
    assert vars(corpus.forget("2", for_good=False)) == {"removed": 1, "retweets": 0, "not_found": []}
    corpus.add(RETWEETS)
    assert vars(corpus.forget(["1", "77"], for_good=False)) == {
        "removed": 1,
        "retweets": 3,
        "not_found": ["77"],
    }
    assert ids(corpus) == "56" and not corpus.search("quillfeather")
    assert corpus.add([ORIGINAL]).indexed == 1
    assert corpus.forget(authors="\u200e@Ada\u202c").retweets == 1 and ids(corpus) == "6"


@pytest.mark.parametrize(("request_", "left"), [({"ids": "1"}, "56"), ({"authors": "ada"}, "6")])
def test_for_good_outlasts_a_reindex_until_it_is_undone(corpus, request_, left):
    corpus.forget(**request_)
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
        assert corpus.forget("1").retweets == 1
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
        corpus.forget("1")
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
        assert (
            corpus.forget(authors="user1", for_good=False).removed
            == corpus.forget(authors="Alex").removed
            == 1
        )
        assert corpus.add([chat(1, 2)]).skipped == {"forgotten": 1} and ids(corpus) == "1"


def test_a_row_number_forgotten_for_good_keeps_no_other_files_row_out(corpus):
    corpus.add([{"id": "101.0", "text": "soup"}])
    assert corpus.forget("101").removed == 1
    report = corpus.add([{"id": "101.0", "text": "soup"}, {"id": "101", "text": "bread"}])
    assert (report.indexed, report.skipped) == (1, {"forgotten": 1})


def notice(id):
    return {"delete": {"status": {"id_str": str(id)}}}


def said(corpus):
    return repr(list(corpus)).lower()


@pytest.mark.parametrize("order", ["prn", "npr", "rnp", "nrp"])
@pytest.mark.parametrize("is_one_run", [True, False])
def test_a_notice_takes_its_post_in_any_order(location, order, is_one_run):
    reply = {"id": "8", "text": "On my way", "parent_body": SECRET}
    parts = [{"p": [ORIGINAL], "r": [*RETWEETS, *OTHERS, reply], "n": [notice(1)]}[each] for each in order]
    with Corpus(location, create=True) as corpus:
        for records in [[each for part in parts for each in part]] if is_one_run else parts:
            corpus.add(records)
        assert ids(corpus) == "568" and "quillfeather" not in said(corpus)
        assert corpus.add([ORIGINAL, *RETWEETS]).skipped == {"deleted": 4}


def test_deleted_posts_can_be_kept_or_let_in_again(corpus):
    assert corpus.add([notice(1), OTHERS[0]], apply_deletions=False).deleted == 0 and ids(corpus) == "123456"
    assert corpus.add([notice(1), notice(6)]).deleted == 5
    assert corpus.add([ORIGINAL], apply_deletions=False).indexed == 1
    assert corpus.allow_again("6") == ["6"] and corpus.add(OTHERS).indexed == 1


def test_a_notice_may_name_any_version_of_an_edited_post_and_a_post_on_bluesky(corpus):
    event = {"did": "did:plc:a", "commit": {"collection": "app.bsky.feed.post", "rkey": "3k"}}
    corpus.add([{"id": "20", "text": "Tuesday", "edit_history_tweet_ids": ["19", "20"]}, bluesky("3k")])
    event["commit"]["operation"] = "delete"
    assert corpus.add([notice(20), event]).deleted == 2 and ids(corpus) == "123456"


def test_a_notice_in_a_pipe_wipes_the_bytes_while_the_pipe_is_still_open(spawn_tkr, tmp_path):
    process = spawn_tkr("index", "-", "--workers", 1, stdin=subprocess.PIPE)
    for records, is_there in (([ORIGINAL, *OTHERS], True), ([notice(1)], False)):
        print(*map(json.dumps, records), sep="\n", file=process.stdin, flush=True)
        deadline = time.monotonic() + 90
        while (b"quillfeather" in bytes_of(tmp_path)) != is_there:
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.1)
    assert "holds 2 posts" in process.communicate()[0]


def rows(*texts, first=1, **more):
    return [{"id": at, "text": text, **more} for at, text in enumerate(texts, first)]


@pytest.mark.parametrize("first_for_now", [None, {"ids": "2"}, {"authors": "bo"}])
def test_a_forgotten_row_stays_out_when_its_file_is_renumbered(location, first_for_now):
    def file(first):
        return [*rows("soup", first=first, author="ada"), *rows("bread", first=first + 1, author="bo")]

    with Corpus(location, create=True) as corpus:
        corpus.add(file(1))
        if first_for_now:
            assert corpus.forget(**first_for_now, for_good=False).removed == 1
        corpus.forget("2")
        assert corpus.add(file(1)).skipped == corpus.add(file(2)).skipped == {"forgotten": 1}
        assert {post.text for post in corpus} == {"soup"}


def test_the_command_forgets_for_good_unless_told_otherwise(tkr, tmp_path):
    (tmp_path / "p.csv").write_text("id,text\n1,soup\n2,bread\n")
    tkr("index", "p.csv", "--workers", 1)
    assert tkr("forget", "1", "--json").json == {"removed": 1, "retweets": 0, "not_found": []}
    tkr("forget", "2", "--for-now")
    assert tkr("index", "p.csv", "--workers", 1, "--json").json["skipped"] == {"forgotten": 1}
    assert tkr("export").json["text"] == "bread"


def test_an_id_forgotten_before_its_post_comes_keeps_it_out(corpus):
    assert corpus.forget("mf0zq1a").not_found == ["mf0zq1a"]
    assert corpus.add([{"id": "mf0zq1a", "text": "soup"}]).skipped == {"forgotten": 1}


def test_a_row_number_of_two_files_removes_nothing_and_a_key_decides(location):
    with Corpus(location, create=True) as corpus:
        corpus.add([*rows("soup", "tea"), *rows("bread")])
        [bread] = corpus.search("bread")
        with pytest.raises(TkrError, match=f"2 different posts have the id 1.*{bread.key} .no author: bread"):
            corpus.forget(["2", "1"])
        assert corpus.forget(bread.key).removed == 1
        assert sorted(post.text for post in corpus) == ["soup", "tea"]


@pytest.mark.parametrize("named", ["x12", "12", "1.0", "1"])
def test_an_id_removes_no_other_that_looks_like_it(location, named):
    every = {"x12", "12", "1.0", "1"}
    with Corpus(location, create=True) as corpus:
        corpus.add([{"id": id, "text": f"soup {id}"} for id in every])
        assert [corpus.forget(named).removed for _ in range(2)] == [1, 0]
        assert {post.id for post in corpus} == every - {named}


HANDLES = ["ann", "ann.bsky.social", "ann@example.social", "ann-marie"]


@pytest.mark.parametrize("gone", HANDLES)
@pytest.mark.parametrize("colon", [":", ""])
def test_a_handle_takes_its_own_retweets_and_no_others(location, gone, colon):
    text = "Soup is served at the old grain hall from six tonight"
    records = [{"id": f"by {name}", "author": name, "text": text} for name in HANDLES]
    records += [{"id": f"of {name}", "author": "bo", "text": f"RT @{name}{colon} {text}"} for name in HANDLES]
    with Corpus(location, create=True) as corpus:
        corpus.add(records)
        assert corpus.size().texts == 1
        assert [corpus.forget(authors=gone).removed for _ in range(2)] == [1, 0]
        assert corpus.add(records).skipped == {"forgotten": 2}
        assert sorted(post.id[3:] for post in corpus) == sorted([*set(HANDLES) - {gone}] * 2)


def test_a_local_mastodon_name_is_not_another_platforms(location):
    with Corpus(location, create=True) as corpus:
        corpus.add([status(1, "ann"), *rows("bread", "RT @ann: bread", first=2, author="ann")])
        assert corpus.forget(authors="ann@a.example").removed == 1 and ids(corpus) == "23"


QUOTING = {
    "parent_body": SECRET,
    "quote_body": f"{SECRET[:28]}…",
    "quotedTweet": repr({"id": 1, "content": SECRET.replace(", by", ",\nby"), "likes": 3}),
    "notes": f"Replying to ada: {SECRET.upper()} (2 likes)",
}
KEPT = {"parent_title": "My home is dry again", "about": "Please come and help us", "ward": "North"}


@pytest.mark.parametrize("request_", [{"ids": "1"}, {"authors": "ada"}])
def test_the_words_leave_other_posts_fields_and_stay_out(corpus, tmp_path, request_):
    reply = {"id": "8", "text": "On my way", **QUOTING, **KEPT}
    corpus.add([reply])
    corpus.forget(**request_)
    for _ in range(2):
        assert corpus.search("way")[0].fields == KEPT and not corpus.size(where="ward=North").notes
        assert "quil" not in said(corpus) and b"quil" not in bytes_of(tmp_path)
        corpus.add([reply])


def test_an_authors_words_go_from_a_field_though_their_post_was_never_stored(corpus):
    replies = [
        {"text": f"Hi {name}", "parent_author": name, "parent_body": "Quill"} for name in ("ada", "bo")
    ]
    corpus.add(replies)
    corpus.forget(authors="ada")
    assert [post.text for post in corpus if "parent_body" in post.fields] == ["Hi bo"]


def test_a_stored_themes_name_loses_the_words_that_no_post_holds(corpus, tmp_path):
    theme = {"t": 1, "t_name": "quillfeather lane, home, sandbags", "mood": "quiet"}
    corpus.set_fields([(post, theme) for post in corpus], computed=True)
    corpus.set_fields([(post, {"own": 1, "own_name": "crews, boats"}) for post in corpus])
    corpus.forget("1")
    assert {(post.fields["t_name"], post.fields["mood"], post.fields["own_name"]) for post in corpus} == {
        ("home", "quiet", "crews, boats")
    }
    assert b"quillfeather" not in bytes_of(tmp_path)


def test_the_work_of_forgetting_a_bots_copies_follows_their_number(tmp_path):
    def calls(copies):
        with Corpus(tmp_path / f"{copies}.db", create=True) as corpus:
            texts = [f"{SECRET} https://t.co/{at}" for at in range(copies)]
            corpus.add([tweet(at + 1, "bot", text) for at, text in enumerate(texts)])
            corpus.add([tweet(at + 9000, "bo", f"RT @bot: {text}") for at, text in enumerate(texts)])
            with cProfile.Profile() as profile:
                assert corpus.forget(authors="bot").retweets == copies
            return pstats.Stats(profile).total_calls

    assert calls(400) < 11 * calls(40)


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_indexing_notices_and_forgetting_agrees_with_a_model(location, tmp_path, seed):
    dice, authors = random.Random(seed), ["ann", "ann.b.example", "bo"]
    words = {n: f"zq{n}xv" for n in range(10, 19)}
    texts = {n: f"{word} is where the boats lie tonight #tag{n % 2}" for n, word in words.items()}
    author = {n: authors[n % 3] for n in words}
    # For each original: itself, a retweet that only its text ties to it, and a reply that quotes it.
    records = {n: Post(str(n), texts[n], author[n], platform_id=f"twitter:{n}") for n in words}
    records |= {n + 100: Post(f"r{n}", f"RT @{author[n]}: {texts[n]}", "cy") for n in words}
    records |= {n + 200: Post(f"a{n}", f"Reply {n}", "cy", fields={"parent_body": texts[n]}) for n in words}
    stored, bare, seen, banned, banned_authors = set(), set(), set(), set(), set()

    def take_out(n):
        stored.difference_update({n, n + 100})
        bare.add(n + 200)

    with Corpus(location, create=True) as corpus:
        for _ in range(14):
            action, n = (
                dice.choice(["add"] * 4 + ["notice", "id", "for now", "author"]),
                dice.choice([*words]),
            )
            if action == "add":
                some = dice.sample(sorted(records), 7)
                corpus.add([records[each] for each in some])
                stored.update(some)
                bare.difference_update(some)
                seen.update(some)
            elif action == "for now":
                assert corpus.forget(str(n), for_good=False).removed == (n in stored)
                if n in stored:
                    take_out(n)
                    seen.difference_update({n, n + 100})
            elif action == "author":
                corpus.forget(authors=author[n])
                banned_authors.add(author[n])
            else:
                corpus.add([notice(n)]) if action == "notice" else corpus.forget(str(n))
                banned.add(n)
            for each in words:
                if (each in seen and (each in banned or author[each] in banned_authors)) or (
                    each + 100 in seen and author[each] in banned_authors
                ):
                    take_out(each)
            expected = [
                replace(records[each], fields={}) if each in bare else records[each] for each in stored
            ]
            assert_store_holds(corpus.store, expected, gone=records.values())
            gone = [word for word in words.values() if word not in repr(expected)]
            assert [word for word in gone if word.encode() in bytes_of(tmp_path)] == []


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
        assert len(corpus.search(author=name)) == corpus.forget(authors=name).removed == len(records)


def test_a_bare_name_on_two_hosts_is_two_people(location):
    with Corpus(location, create=True) as corpus:
        corpus.add([status(1, "ilsa"), status(2, "ilsa", "b.example")])
        with pytest.raises(TkrError, match=r"ilsa@a\.example or ilsa@b\.example"):
            corpus.forget(authors="ilsa")
        assert corpus.forget(authors="ilsa@b.example").removed == 1 and ids(corpus) == "1"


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
        assert corpus.forget(range(0, 3000, 2)).removed == 1500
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
        assert corpus.forget("1").removed == 1 and "Another program is reading" in caplog.text
        assert b"quillfeather" in bytes_of(tmp_path)
        reading.close()
        corpus.add("soup")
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


@pytest.mark.parametrize(
    ("id", "more"), [("1", {"author": "city", "date": "2025-01-01"}), ("respondent_00001", {})]
)
def test_an_id_that_two_files_made_up_removes_neither_post(location, id, more):
    with Corpus(location, create=True) as corpus:
        corpus.add([{"id": id, "text": text, **more} for text in ("soup", "bread")])
        with pytest.raises(TkrError, match="2 different posts"):
            corpus.forget(id)
        assert corpus.stats().posts == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_notice_takes_an_old_tweet_of_a_plain_table_but_no_row_of_its_number(location, order):
    table = [{"tweet_id": "1467810369", "text": SECRET}, {"tweet_id": "20", "text": "soup"}]
    with Corpus(location, create=True) as corpus:
        for records in [table, [notice(1467810369), notice(20)]][::order]:
            corpus.add(records)
        assert ids(corpus) == "20"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("by_notice", [True, False])
def test_words_known_only_from_a_retweet_go_too(location, order, by_notice):
    records = [RETWEETS[0], RETWEETS[2], {"id": "8", "text": "On my way", "quote_body": SECRET}]
    with Corpus(location, create=True) as corpus:
        request = (lambda: corpus.add([notice(1)])) if by_notice else (lambda: corpus.forget(authors="ada"))
        for step in [lambda: corpus.add(records), request][::order]:
            step()
        assert ids(corpus) == "8" and "quillfeather" not in said(corpus)


def test_a_field_goes_however_it_quotes_and_a_posts_own_words_stay(location):
    text = f"Café à l’ouest\n{SECRET}"
    records = [
        {"id": "abc1", "text": text, "author": "ada"},
        {"id": "2", "text": f"> {text} really?", "parent_body": text},
        {"id": "3", "text": f"{text[:70]} she said", "context": text},
        {"id": "4", "text": "Look", "quotedTweet": json.dumps({"content": text})},
        {"id": "5", "text": "No", "parent_id": "t1_abc1", "parent_body": text[:22]},
        {"id": "6", "text": "Hm", "in_reply_to_user": "ada", "reply_text": "My own reply to it"},
        {"id": "7", "text": "Soup", "origin_name": "Ada", "original_text": "Suppe"},
        {"id": "8", "text": text, "author": "bo", "original_text": text},
    ]
    with Corpus(location, create=True) as corpus:
        corpus.add(records)
        corpus.forget(authors="ada")
        assert {post.id: sorted(post.fields) for post in corpus if post.fields} == {
            "5": ["parent_id"],
            "6": ["in_reply_to_user", "reply_text"],
            "7": ["origin_name", "original_text"],
            "8": ["original_text"],
        }


def test_found_posts_can_be_forgotten_and_a_spreadsheets_spelling_undone(location):
    with Corpus(location, create=True) as corpus:
        corpus.add(rows("soup", "bread", "tea"))
        assert corpus.forget(corpus.search("soup")).removed == corpus.forget("2.0").removed == 1
        assert corpus.allow_again("2") == ["2"]
        corpus.add(rows("soup", "bread", "tea"))
        assert ids(corpus) == "23"
