"""Cashtags, emoji, names with "&", long handles and Weibo's topics. The posts are invented."""

import pytest
import yaml

from tkr_search import Corpus, analyze
from tkr_search.indexing.text.highlights import marks_in
from tkr_search.indexing.text.symbols import CASHTAG
from tkr_search.indexing.text.terms import query_terms

TEXTS = [
    "Buying $NOW and $BRK.B",
    "now is the time at the T junction, for $5 or A$AP",
    "AT&amp;T's mast is down, and so is the S&P500",
    "at&t again ($now)",
    "soup👍🏽 ❤️ 🇫🇷🇩🇪",
    "👍 ❤ 👩‍👩‍👧 🇷🇺",
    "thanks @ann.bsky.social.",
    "thanks .@Ann@example.social and @bo.quay",
    "ann is social on bsky, says bo of the quay",
    "沙袋#洪水，来了##水位#欢迎大家来帮忙",
]
FOUND = {
    "$NOW": [0, 3],
    "$brk.b": [0],
    "$BRK": [],
    "$AP": [],
    "AT&T": [2, 3],
    "S&P 500": [2],
    "👍": [4, 5],
    "👍🏽": [4],
    "❤️": [4, 5],
    "🇩🇪 soup": [4],
    "🇷🇩": [],
    "👩‍👩‍👧": [5],
    "👩": [],
    "@ann.bsky.social": [6],
    "ann.bsky.social": [6],
    "@ann@example.social": [7],
    "@bo.quay": [7],
    "social": [8],
    "ann": [6, 7, 8],
    "#水位#": [9],
    "#洪水，来了#": [9],
}


def test_a_search_finds_exactly_the_posts_that_hold_a_symbol(location):
    with Corpus(location, create=True) as corpus:
        corpus.add({"id": at, "text": text} for at, text in enumerate(TEXTS))
        assert {query: sorted(int(post.id) for post in corpus.search(query)) for query in FOUND} == FOUND
        assert [post.id for post in corpus.posts(hashtag="洪水，来了")] == ["9"]


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("$NOW $ADBE, AT&T", ["$now", "$adbe", "at&t"]),
        ("@quill.bsky.team @ferry@example.org @osselby.example.com", ["quill", "ferry", "osselby"]),
        ("@ada.quill", ["ada quill"]),
        ("@quill.Sandbags", ["quill"]),
    ],
)
def test_a_symbol_is_one_concept(text, concepts):
    assert next(analyze(text)).concepts == concepts


@pytest.mark.parametrize(
    ("text", "hashtags"),
    [
        ("#洪水#渡轮停运到明天。", ["洪水"]),
        ("今天#NBA#比赛#洪水##水位#", ["nba", "洪水", "水位"]),
        ("#美食#台北小吃#旅行日记 #香港#台灣", ["美食", "台北小吃", "旅行日记", "香港", "台灣"]),
        ("#東京#写真好きな人", ["東京", "写真好きな人"]),
        ("我用C#和F#写程序", []),
    ],
)
def test_a_topic_ends_at_its_second_sign(text, hashtags):
    assert next(analyze(text)).hashtags == hashtags


@pytest.mark.parametrize("symbol", ["$NOW", "AT&amp;T", "👍🏽", "@ann.bsky.social"])
def test_a_symbol_is_marked_whole(symbol):
    assert marks_in(f"now {symbol} at", "en", query_terms(symbol), ()) == [(4, 4 + len(symbol))]


def test_the_cashtags_of_twitters_conformance_suite(shared_data):
    for case in yaml.safe_load((shared_data / "conformance" / "extract.yml").read_text())["tests"][
        "cashtags"
    ]:
        if "no space before" not in case["description"]:  # we read the one in "up...$NOW"
            assert [tag[1:] for tag in CASHTAG.findall(case["text"])] == case["expected"], case["description"]
