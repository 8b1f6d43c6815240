"""Threads and quotes, on each kind of store."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from tkr_search import Corpus, Post
from tkr_search.indexing.post import Quote
from tkr_search.indexing.upgrade import upgraded
from tkr_search.threads import AmbiguousPost, UnknownPost, ancestors

WORDS = "The river passed four metres at the Quillfeather gauge this morning"
QUOTED = Quote("1897000000000000001", "tarrowwatch", WORDS)
PLACES = [("twitter:", None), ("telegram:7/", None), ("telegram:8/", None), (None, "quay"), (None, None)]


@pytest.fixture
def corpus(location):
    with Corpus(location, create=True) as opened:
        yield opened


@pytest.fixture
def local(tmp_path):
    with Corpus(tmp_path / "tkr.db", create=True) as opened:
        yield opened


def tweet(id, text="So it is", parent=None, **parts):
    return Post(str(id), text, platform_id=f"twitter:{id}", reply_to=parent and str(parent), **parts)


def outline(thread):
    return [(post.text, post.depth) for post in thread]


def walked(posts, parents, start):
    """The thread of `start` as (key, depth), and the keys above it, from every post's true parent."""
    above = [start]
    while (parent := parents.get(above[-1])) and parent not in above:
        above.append(parent)
    if parent:
        oldest = min(above[above.index(parent) :], key=lambda key: posts[key].created_at)
        above = above[: above.index(oldest) + 1]

    def below(key, depth):
        yield key, depth
        for reply in sorted(posts, key=lambda key: posts[key].created_at):
            if parents.get(reply) == key and reply != above[-1]:
                yield from below(reply, depth + 1)

    return list(below(above[-1], 0)), above[1:]


def test_threads_equal_a_brute_force_walk(corpus):
    """Every place has the same ids. Parents are drawn at random, so some are missing or form circles."""
    dice, posts, parents = random.Random(29), {}, {}
    for place, (opening, chat) in enumerate(PLACES):
        own = {
            str(id): Post(
                str(id),
                f"Post {id} of place {place}",
                created_at=f"2025-03-04T1{place}:{minute:02}:00Z",
                platform_id=opening and f"{opening}{id}",
                reply_to=str(dice.randint(1, 16)) if dice.random() < 0.9 else None,
                chat=chat,
            )
            for id, minute in enumerate(dice.sample(range(60), 14), 1)
        }
        posts |= {post.key: post for post in own.values()}
        parents |= {post.key: own[post.reply_to].key for post in own.values() if post.reply_to in own}
    shuffled = dice.sample(list(posts.values()), len(posts))
    corpus.add(shuffled[:30])
    corpus.add(shuffled[30:])
    starts = dice.sample(list(posts), 12)
    assert any(walked(posts, parents, key)[0][0][0] in parents for key in starts), "there is no circle"
    for key in starts:
        thread, above = corpus.thread(key), ancestors(corpus.store, posts[key])
        found = [(post.key, post.depth) for post in thread], [post.key for post in above]
        assert found == walked(posts, parents, key)
        assert thread[thread.position].key == key


def test_many_replies_and_a_long_chain(local):
    local.add(tweet(id, parent=1 if id <= 10_001 else id - 1) for id in range(1, 11_202))
    thread = local.thread(11_201)
    assert (len(thread), thread[0].id, thread.position, thread[-1].depth) == (11_201, "1", 11_200, 1201)
    assert [post.id for post in ancestors(local.store, thread[-1], 2)] == ["11200", "11199"]

    local.add([tweet(20_001), tweet(20_002, parent=20_001)])
    steps = []
    local.store._reader.db.set_progress_handler(lambda: steps.append(1), 1)
    assert len(local.thread("20002")) == 2
    assert len(steps) < 2000


def test_a_parent_is_found_by_each_platforms_own_spelling(local):
    mastodon, bluesky = "https://quay.example/users/ada/statuses/5", "at://did:plc:a/app.bsky.feed.post/3k"
    pairs = [
        (Post("114100000000000123", "a", platform_id=mastodon), "114100000000000123", "https://b.example/1"),
        (Post("114100000000000124", "b", platform_id=f"{mastodon}6"), f"{mastodon}6", "https://b.example/2"),
        (Post(bluesky, "c", platform_id=bluesky), bluesky, f"{bluesky}b"),
        (Post("k2x", "d", platform_id="reddit:t3_k2x"), "t3_k2x", "reddit:t1_r1"),
        (Post("k2x", "e", platform_id="reddit:t1_k2x"), "t1_k2x", "reddit:t1_r2"),
        (Post("12", "f, edited", platform_id="twitter:11"), "11", "twitter:13"),
        (Post("1897000000000000123", "g"), "1897000000000000123", "twitter:1897000000000000457"),
        (Post("77", "h"), "77.0", None),
    ]
    for at, (parent, id, platform_id) in enumerate(pairs):
        local.add([reply := Post(f"r{at}", "reply", platform_id=platform_id, reply_to=id), parent])
        assert outline(local.thread(reply)) == [(parent.text, 0), ("reply", 1)]
    local.add([stranger := Post("8", "elsewhere", platform_id="discord:8", reply_to="114100000000000123")])
    assert outline(local.thread(stranger)) == [("elsewhere", 0)]


def test_an_id_names_one_post_or_the_error_says_why(local):
    local.add([Post("1", "First table"), Post("1", "Second table"), tweet(1897000000000000123)])
    assert local.post(' "x1897000000000000123" ').id == "1897000000000000123"
    assert local.post("1", "Second table").text == "Second table"
    with pytest.raises(UnknownPost, match="No post has the id '2'"):
        local.thread(2)
    with pytest.raises(AmbiguousPost, match=Post("1", "Second table").key):
        local.thread("1")


def test_a_post_that_comes_again_gains_its_conversation_and_keeps_it(corpus):
    whole = tweet(2, parent=1, quote=QUOTED, links=("https://example.org/gauge",))
    for post in (tweet(2), replace(whole, quote=Quote(QUOTED.id)), whole, tweet(2, quote=Quote(QUOTED.id))):
        corpus.add(post)
    assert [replace(post, language=None) for post in corpus] == [whole]
    assert corpus.search("Quillfeather").total == 0


QUOTING = [
    tweet(11, quote=QUOTED),
    tweet(12, quote=Quote(text=WORDS)),
    tweet(13, quote=Quote(QUOTED.id), fields={"quoted_text": WORDS}),
    tweet(14, quote=Quote("5", "fan", f"RT @tarrowwatch: {WORDS}")),
    tweet(15, quote=Quote("6", "quaycrew", "Sandbags are at the old grain hall")),
]


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize("named", [{"authors": "@TarrowWatch"}, {"ids": QUOTED.id}])
def test_a_quote_goes_with_its_post_or_author_and_stays_gone(local, named, is_stored):
    local.add([*QUOTING, *[tweet(QUOTED.id, WORDS, author=QUOTED.author)] * is_stored])
    local.forget(**named)
    for _ in range(2):
        assert {post.id: post.quote for post in local} == dict.fromkeys(["11", "12", "13", "14"]) | {
            "15": QUOTING[-1].quote
        }
        assert b"quillfeather" not in Path(local.name).read_bytes().lower()
        local.add(QUOTING)
    local.allow_again(**named)
    local.add(QUOTING)
    assert local.post(11).quote == QUOTED


def test_a_quoted_author_is_forgotten_by_any_name(corpus):
    def quoting(id, quote):
        return Post(id, "Look", platform_id=f"https://quay.example/{id}", quote=quote)

    corpus.add(
        [
            quoting("a", Quote("at://did:plc:ada/app.bsky.feed.post/3k", "ada.example.org", "Thank you")),
            quoting("b", Quote("114100000000000123", "river", "Rising")),
            quoting("c", Quote("114100000000000124", "gauge@far.example", "Falling")),
            quoting("d", kept := Quote("114100000000000125", "river@far.example", "Thank you")),
        ]
    )
    corpus.forget(authors=["did:plc:ada", "river@quay.example", "gauge"])
    assert [post.quote for post in corpus if post.quote] == [kept]


def test_the_command_shows_a_thread_and_its_quotes(local, tkr):
    local.add(
        [tweet(1, "Is it up? #Flood"), tweet(2, "It is \x1b[2J", 1, quote=QUOTED), tweet(3, "Alone", 9)]
    )
    first, reply = tkr("thread", 2, "--json").json["posts"]
    assert first == tkr("search", "#flood", "--json").json | {"depth": 0}
    assert (reply["depth"], reply["reply_to"], reply["quote"]) == (1, "1", QUOTED._asdict())
    shown = tkr("thread", 1).out
    assert "\n    Quoting tarrowwatch: The river passed" in shown and "\x1b" not in shown
    assert "replies to 9" in tkr("thread", 3).err
    assert "No post has the id" in tkr("thread", 4).error
    assert f",1,{QUOTED.id},tarrowwatch,{WORDS}" in tkr("search", "--sort", "oldest", "--csv").out


def test_an_export_reads_back_with_its_conversations(local, tkr):
    local.add(
        [tweet(2, parent=1, quote=QUOTED, links=("https://example.org/a",)), Post("3", "Hi", chat="quay")]
    )
    tkr("export", "-o", "all.jsonl")
    tkr("index", "all.jsonl", "--store", "copy.db")
    reply, other = tkr("export", "--store", "copy.db").lines
    assert [reply, other] == tkr("export").lines
    assert (reply["reply_to"], reply["quote"], reply["links"]) == (
        "1",
        QUOTED._asdict(),
        ["https://example.org/a"],
    )


def test_tables_with_the_same_row_numbers_keep_their_threads_apart(local):
    for name in ("Quay", "Mill"):
        local.add([Post("2", f"{name} reply", reply_to="1"), Post("1", name)])
    for name in ("Quay", "Mill"):
        assert outline(local.thread(Post("1", name))) == [(name, 0), (f"{name} reply", 1)]
    local.forget(Post("1", "Mill").key)
    assert outline(local.thread(Post("2", "Mill reply"))) == [("Mill reply", 0)]


def test_an_upgrade_finds_the_conversation_in_fields_but_quotes_nobody_forgotten(corpus, monkeypatch):
    corpus.add([tweet(1, "First"), tweet(2), tweet(3)])
    corpus.forget(authors="tarrowwatch")
    reply = {"in_reply_to_status_id_str": "1", "quoted_text": "Sandbags", "quoted_username": "quaycrew"}
    corpus.set_fields(
        [(tweet(2), reply), (tweet(3), {"quoted_text": WORDS, "quoted_username": "tarrowwatch"})]
    )
    monkeypatch.setattr(corpus.store, "is_outdated", lambda: True)
    upgraded(corpus.store, 0)
    assert [post.quote for post in corpus.thread(1)] == [None, Quote(None, "quaycrew", "Sandbags")]
    assert (corpus.post(3).quote, corpus.post(3).fields) == (None, {"quoted_username": "tarrowwatch"})
