"""Every number that a bar shows is the number of posts that can be reached behind it."""

import random

import pytest

from tkr_search import Corpus
from tkr_search.indexing.stores.elastic import server

WORDS = [
    "flooding",
    "floods",
    "Flood",
    "N.J.",
    "NJ",
    "sandbags",
    "#Sandbag",
    "Ilsa Brandwick",
    "Brandwick",
    "ferry",
]
OTHERS = ["bridge", "the school", "volunteers", "soup", "power", "the mill", "rain"]


def large_hashtag():
    dice = random.Random(0)
    for number in range(1100):
        text = (
            f"{dice.choice(WORDS)} and {dice.choice(OTHERS)}, or {dice.choice(WORDS)} at {number % 400} #big"
        )
        time = f"2025-03-{dice.randint(1, 20):02}T{dice.randint(0, 23):02}:00Z" if number % 9 else None
        for copy in range(1 + (number % 7 == 0)):
            post = {"id": f"{number}-{copy}", "text": "RT @ada: " * copy + text, "date": time, "lang": "en"}
            yield post | {"user": dice.choice(["ada", "bo", "cyril"]), "likes": number % 5}


def reachable(api, path, **parameters):
    found, total = [], None
    while page := (reply := api.get(path, params=parameters | {"offset": len(found), "limit": 200}).json())[
        "posts"
    ]:
        found, total = found + [post["id"] for post in page], reply["total"]
    assert len(set(found)) == len(found) == total
    return total


def test_each_bar_counts_the_posts_behind_it(serve, location, monkeypatch):
    monkeypatch.setattr(server, "_WINDOW", 150)
    with Corpus(location, create=True) as corpus:
        corpus.add(large_hashtag())
        api = serve(corpus)
        for selection in ({"hashtag": "big"}, {"query": "ferry", "author": "bo", "since": "2025-03-05"}):
            summary = api.get("/api/concepts", params=selection | {"k": 6}).json()
            assert reachable(api, "/api/search", **selection) == summary["posts"]
            assert reachable(api, "/api/search", sort="likes", **selection) == summary["posts"]
            assert reachable(api, "/api/search", distinct=True, **selection) == summary["texts"]
            for each in summary["concepts"]:
                behind = reachable(api, "/api/search", distinct=True, concept=each["concept"], **selection)
                assert behind == each["count"], each
        big = api.get("/api/concepts/big").json()
        assert big["posts"] == 1258
        for each in big["concepts"][:3]:
            assert (
                reachable(api, "/api/search", hashtag="big", distinct=True, concept=each["concept"])
                == each["count"]
            )
        timeline = api.get("/api/timeline?hashtag=big").json()
        for period, posts in (each.values() for each in timeline["periods"]):
            assert reachable(api, "/api/search", hashtag="big", since=period, until=period) == posts
        assert sum(each["posts"] for each in timeline["periods"]) + timeline["undated"] == 1258
        for each in api.get("/api/count?by=author&hashtag=big").json()["counts"]:
            assert reachable(api, "/api/search", hashtag="big", author=each["value"]) == each["posts"]
        few = {"query": "ferry", "author": "bo"}
        themes = api.get("/api/themes", params=few).json()
        assert themes["themes"] and reachable(api, "/api/search", theme="none", **few) == themes["unassigned"]
        for each in themes["themes"]:
            assert reachable(api, f"/api/themes/{each['theme']}/posts", **few) == each["posts"]
            assert reachable(api, "/api/search", theme=each["id"], **few) == each["posts"]


def test_a_broad_search_pages_through_one_ranking(api):
    whole = api.get("/api/search?query=river+flood&broad=true&limit=200").json()
    page = api.get("/api/search?query=river+flood&broad=true&limit=3&offset=4").json()
    assert page["posts"] == whole["posts"][4:7] and page["total"] == len(whole["posts"]) > 7


@pytest.mark.parametrize(
    ("text", "sought", "marked"),
    [
        ("Flooded &amp; flooding #yycflood http://t.co/flood", {"query": "floods"}, ["Flooded", "flooding"]),
        ("Wet again #yycflood #yyc", {"query": "#yyc"}, ["#yyc"]),
        ("Wet again #RiverFlood", {"query": "flood"}, ["#RiverFlood"]),
        ("Power cuts in N.J. today", {"concept": "nj"}, ["N.J"]),
        (
            "The River Tarrow and #RiverTarrow, a river",
            {"concept": "river tarrow"},
            ["River Tarrow", "#RiverTarrow"],
        ),
        ("東京で地震がありました", {"query": "地震"}, ["地震"]),
    ],
)
def test_marks_show_why_a_post_was_found(tmp_path, text, sought, marked):
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        corpus.add([text], all_languages=True)
        found = corpus.search(**sought)
    assert [text[start:end] for start, end in found.marks(found[0])] == marked
