"""What every store must do."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from tests.indexing.stores.brute_force import analyzed, assert_store_holds, rows
from tkr_search.indexing import pipeline
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Analysis, Post, digest
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.stores.rows import Row
from tkr_search.indexing.text.terms import query_terms

POSTS = [
    Post("1", "Sandbags at Larkfield School #Flood", "Ada", "2025-03-01T10:00:00Z"),
    Post("2", "RT @Ada: Sandbags at Larkfield School #Flood https://t.co/x", "bo", "2025-03-02T10:00:00Z"),
    Post("3", "Soup at #LarkfieldSchool #flood #Help", "bo", "2025-03-02T11:30:00Z"),
    Post("4", "Soup and bread for the crews #help", lang="en"),
    Post("5", "The bridge is closed", "cy", "2025-04-01T00:00:00Z", platform_id="twitter:5"),
]


@pytest.fixture(params=["sqlite", "elasticsearch", "opensearch"])
def location(request, new_location):
    return new_location(request.param)


@pytest.fixture
def store(location):
    opened = open_store(location, create=True)
    yield opened
    opened.close()


def add(store, posts):
    with store.writer() as writer:
        return writer.add(rows(posts))


def ids(hits):
    return [post.id for post, *_ in hits]


def unscored(hits):
    return [hit[:2] for hit in hits]


def test_a_missing_store_is_not_created_by_reading(location):
    for _ in range(2):
        with pytest.raises(TkrError, match=r"no store .*tkr index"):
            open_store(location)


def test_adding_counts_exactly_and_adding_again_changes_nothing(store):
    assert_store_holds(store, [])
    assert add(store, [*POSTS, POSTS[0]]) == [(POSTS[0], POSTS[0])]
    assert add(store, POSTS) == [(post, post) for post in POSTS]
    periods = [Selection("flood", since="2025-03-02T00:00:00Z"), Selection(until="2025-03-02T10:00:00Z")]
    assert_store_holds(store, POSTS, [*periods, Selection(terms=("soup",)), Selection("unknown")])
    school = ("larkfieldschool", "larkfield school", 2, {"larkfield school": 1, "#larkfield school": 1})
    assert school in store.count_concepts(Selection("flood"), 8).concepts


def test_only_a_platforms_id_identifies_a_post_alone(store):
    add(store, POSTS)
    same_row_number, edited = Post("1", "Another file's row #other"), replace(POSTS[4], text="Open #roads")
    assert add(store, [same_row_number, edited]) == [(POSTS[4], edited)]
    assert_store_holds(store, [*POSTS[:4], same_row_number, edited])
    assert not store.search(Selection(terms=query_terms("bridge")), 10)


@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_a_posts_versions_and_of_tied_posts_changes_nothing(store, step):
    full = POSTS[4]
    versions = [replace(full, text="The bri…"), replace(full, author=None), replace(full, created_at=None)]
    tied = [Post(word, f"soup {word}") for word in ("leek", "pea", "bean", "miso")]
    for post in [*versions, *tied][::step]:
        add(store, [post])
    assert_store_holds(store, [full, *tied])
    by_fingerprint = sorted(analyzed(tied), key=lambda hit: hit[1].fingerprint)
    assert unscored(store.search(Selection(), 3)) == [*analyzed([full]), *by_fingerprint[:2]]
    if not store.name.startswith("http"):  # on a server, each shard has its own idea of a word's rarity
        assert unscored(store.search(Selection(terms=("soup",)), 2)) == by_fingerprint[:2]
    assert unscored(store.rank(Selection(), {"soup": 1}, 2)) == by_fingerprint[:2]


@pytest.mark.parametrize("settle_after", [2, 1000])
def test_one_writer_adds_copies_edits_and_removes(store, monkeypatch, settle_after):
    monkeypatch.setattr("tkr_search.indexing.stores.elastic.journal._MOST_UNSETTLED_TEXTS", settle_after)
    first, edited = (replace(POSTS[4], text=text) for text in ("Closed #roads #bridge", "Open #roads"))
    with store.writer() as writer:
        for post in [first, *POSTS[:4], edited]:
            writer.add(rows([post]))
        writer.remove([POSTS[3]])
    later = Selection("flood", since="2025-03-02T00:00:00Z")
    assert_store_holds(store, [*POSTS[:3], edited], [later, Selection()], gone=[first, POSTS[3]])
    assert store.count_concepts(Selection("flood"), 0)[:2] == (3, 2)


def test_finding_and_removing(store):
    add(store, POSTS)
    assert Counter(store.find(["4", "no such id"], ["twitter:5", POSTS[3].key])) == Counter(POSTS[3:])
    with store.writer() as writer:
        writer.remove([POSTS[0], POSTS[3], Post("9", "never stored")])
    assert_store_holds(store, [POSTS[1], POSTS[2], POSTS[4]], gone=POSTS)
    assert store.term_counts(["bread", "soup"]) == [0, 1]


def test_searching_and_listing(store):
    add(store, POSTS)
    school = Selection(terms=query_terms("larkfield SCHOOLS"))
    assert sorted(ids(store.search(school, 10, copies=True))) == ["1", "2", "3"]
    assert sorted(ids(store.search(school, 10))) == ["1", "3"]
    assert sorted(ids(store.search(school._replace(since="2025-03-02T00:00:00Z"), 10))) == ["2", "3"]
    assert ids(store.search(Selection("flood"), 2, copies=True)) == ["3", "2"]
    assert unscored(store.search(Selection(terms=query_terms("#help bread")), 10)) == analyzed([POSTS[3]])
    assert store.term_counts(["sandbag", "soup", "absent"]) == [1, 2, 0]
    assert store.hashtags(Selection(), 2) == [("flood", 3), ("help", 2)]
    assert (
        store.hashtags(Selection(), 9, "l")
        == store.hashtags(Selection("flood"), 9, "l")
        == [("larkfieldschool", 1)]
    )
    assert store.timeline(Selection(), "month") == {"2025-03": 3, "2025-04": 1}
    assert store.timeline(Selection("flood"), "day") == {"2025-03-01": 1, "2025-03-02": 2}
    assert store.timeline(Selection("help"), "hour") == {"2025-03-02T11": 1}


def test_hits_carry_their_scores(store):
    add(store, POSTS)
    scores = [hit.score for hit in store.search(Selection(terms=("soup",)), 10)]
    assert scores == sorted(scores, reverse=True) and len(scores) == 2 and scores[-1] > 0
    assert {hit.score for hit in store.search(Selection("flood"), 10)} == {0}

    def ranked(selection, limit=10):
        weights = {"soup": 300, "bread": 1, "sandbag": 20, "#flood": 4, "absent": 5000, 'a" OR "bridg': 7}
        return [(hit.post.id, hit.score) for hit in store.rank(selection, weights, limit)]

    assert ranked(Selection()) == [("3", 304), ("4", 301), ("1", 24)]
    assert ranked(Selection(), 1) == ranked(Selection("help", ("school",))) == [("3", 304)]
    assert ranked(Selection(since="2025-03-02T00:00:00Z")) == [("3", 304), ("2", 24)]
    assert store.rank(Selection(), {}, 10) == []
    either = store.rank(Selection(), {"soup|bread|sandbag": 1, "absent": 50}, 10)
    assert sorted((hit.post.id, hit.score) for hit in either) == [("1", 1), ("3", 1), ("4", 1)]


def test_the_copies_of_texts_come_in_the_order_asked_for(store):
    add(store, POSTS)
    sandbags, _, soup, *_ = (analysis.fingerprint for _, analysis in analyzed(POSTS))
    assert store.copies(Selection(), [soup, sandbags], 10) == analyzed([POSTS[2], *POSTS[:2]])
    assert ids(store.copies(Selection(), [sandbags, soup], 2)) == ["1", "2"]
    assert ids(store.copies(Selection(since="2025-03-02T00:00:00Z"), [sandbags, soup], 10)) == ["2", "3"]
    assert ids(store.copies(Selection("help"), [sandbags, soup], 10)) == ["3"]


def test_a_selection_comes_text_by_text(store):
    add(store, POSTS)
    in_order = sorted(analyzed(POSTS), key=lambda each: (each[1].fingerprint, each[0].created_at or ""))
    assert list(store.by_text(Selection())) == in_order
    assert list(store.by_text(Selection("flood"))) == [
        each for each in in_order if "flood" in each[1].hashtags
    ]


def test_search_syntax_is_only_text(store):
    add(store, POSTS)
    for query in ['soup OR "bridge', "soup NOT bread", "terms:soup", "sou*", "NEAR(soup bread)", "soup' --x"]:
        assert not store.search(Selection(terms=query_terms(query)), 10), query
    assert len(store.search(Selection(terms=query_terms('+("soup")~ ^')), 10)) == 2
    assert not store.count_concepts(Selection('a" OR "soup', since="2000-01-01T00:00:00Z"), 8).posts
    assert not store.search(Selection("flood!"), 10)
    assert not store.hashtags(Selection("flood"), 9, '".*')


def test_a_hashtag_with_many_concepts(store, monkeypatch):
    monkeypatch.setattr("tkr_search.indexing.stores.elastic.queries._MOST_BUCKETS", 100)
    words = [f"word{a}{b}x" for a in "bcdfghjklmnpqrstvw" for b in "aeioubcdfghjklmnpq"]
    posts = [Post(str(at), f"{word} {words[at // 3]} #big #side{at % 40}") for at, word in enumerate(words)]
    add(store, posts)
    whole, leading = store.count_concepts(Selection("big"), 1000), store.count_concepts(Selection("big"), 10)
    assert whole.complete and not leading.complete
    assert list(leading.concepts) == list(whole.concepts[: len(leading.concepts)])
    assert_store_holds(store, posts)


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_adds_edits_and_forgets_gives_the_brute_force_counts(store, seed):
    dice = random.Random(seed)
    phrases = ["soup", "bread", "at Larkfield School", "@LarkfieldSchool", "#one", "#Two", "#three", "#TWO"]
    texts = [" ".join(dice.sample(phrases, 3)) for _ in range(8)]
    times = [None, *(f"2025-03-0{day}T00:00:00Z" for day in range(1, 6))]

    def any_post():
        number = str(dice.randrange(12))
        platform_id = f"twitter:{number}" if int(number) % 2 else None
        text = dice.choice(["", "RT @a: "]) + dice.choice(texts)
        return Post(number, text, f"author{int(number) % 4}", times[int(number) % 6], None, platform_id)

    expected, seen = {}, []
    for _ in range(5):
        with store.writer() as writer:
            for _ in range(dice.randint(1, 3)):
                if dice.random() < 0.7:
                    batch = [any_post() for _ in range(dice.randint(1, 10))]
                    writer.add(rows(batch))
                    expected |= {post.key: post for post in batch}
                    seen += batch
                else:
                    number, author = str(dice.randrange(12)), f"author{dice.randrange(8)}"
                    gone = [post for post in expected.values() if post.id == number or post.author == author]
                    writer.remove(gone)
                    expected = {key: post for key, post in expected.items() if post not in gone}
        periods = [
            Selection("two", (), times[2], times[4]),
            Selection(until=times[3]),
            Selection(since=times[3]),
        ]
        assert_store_holds(store, list(expected.values()), periods, gone=seen)


def test_two_analyses_never_mix(store, monkeypatch):
    add(store, POSTS)
    for module in ("protocol", "sqlite.database", "elastic.writer"):
        monkeypatch.setattr(f"tkr_search.indexing.stores.{module}.ANALYSIS_VERSION", 99)
    with pytest.raises(TkrError, match="tkr reindex"):
        add(store, [Post("6", "late #news")])
    assert_store_holds(store, POSTS)
    assert pipeline.rebuild(store, store.scan()) == len(POSTS)
    assert store.stats().analysis_version == 99
    assert_store_holds(store, POSTS)


def test_reindexing_drops_the_old_analysis(store):
    with store.writer() as writer:
        writer.add([row._replace(hashtags="old") for row in rows(POSTS)])
    pipeline.rebuild(store, store.scan())
    assert_store_holds(store, POSTS, [Selection("old")])


def test_writers_at_once(location):
    posts = [Post(str(at), f"soup number{at % 30}x #one #tag{at % 7}") for at in range(90)]

    def write(some):
        store = open_store(location, create=True)
        return len(some) - sum(len(add(store, some[start : start + 20])) for start in range(0, len(some), 20))

    with ThreadPoolExecutor() as threads:
        assert sum(threads.map(write, [posts[:60], posts[30:], posts[::-2]])) == len(posts)
    assert_store_holds(open_store(location), posts)


def test_a_reader_during_a_write_sees_the_old_counts_or_is_told(store, location):
    add(store, POSTS[:2])
    reader = open_store(location)
    with store.writer() as writer:
        writer.add(rows(POSTS[2:]))
        assert reader.stats().posts == reader.count_concepts(Selection("flood"), 8).posts == 2
        assert reader.stats().settled == (not location.startswith("http"))
    assert_store_holds(reader, POSTS)


@pytest.mark.parametrize("location", ["sqlite", "elasticsearch"], indirect=True)
def test_a_timeline_has_more_hours_than_a_server_puts_in_one_reply(store):
    start = datetime(2015, 1, 1)
    times = [f"{(start + timedelta(hours=at)).isoformat()}Z" for at in range(66_000)]
    with store.writer() as writer:
        writer.add(
            [
                Row.of(Post(time, "soup", created_at=time), Analysis(digest(time), (), (), "soup"))
                for time in times
            ]
        )
    assert list(store.timeline(Selection(), "hour").items()) == [(time[:13], 1) for time in times]
