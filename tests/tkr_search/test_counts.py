"""Cross-tables, shares, sums, domains and time zones, against pandas on the same invented rows."""

import random

import pandas
import pytest

from tkr_search import Corpus, TkrError
from tkr_search.selection import collected_notes, select

# Each zone with a moment at which its clocks change, if they do. São Paulo's skipped a midnight.
ZONES = {
    "Europe/Paris": "2025-10-26T01:00Z",
    "America/New_York": "2025-03-09T07:00Z",
    "America/Sao_Paulo": "2018-11-04T03:00Z",
    "Australia/Lord_Howe": "2025-04-05T15:00Z",
    "Asia/Kathmandu": "2025-01-31T18:00Z",
    "-03:30": "2024-12-31T23:00Z",
    "UTC": "2025-10-26T01:00Z",
}
LINKS = {"https://www.Tarrow.example/a": "tarrow.example", "http://news.example:8080/b?c": "news.example"}
LINKS["https://tarrow.example/other"] = "tarrow.example"
FORMATS = {"hour": "%Y-%m-%dT%H", "day": "%Y-%m-%d", "month": "%Y-%m"}


def any_row(dice, number):
    tags, names = (
        dice.sample(["one", "two", "six"], dice.randint(0, 2)),
        dice.sample(["cy", "di"], dice.randint(0, 2)),
    )
    links = dice.sample(list(LINKS), dice.randint(0, 3))
    seconds = dice.choice([dice.randint(-7200, 7200), dice.randint(-150_000, 150_000), 0, -1])
    time = pandas.Timestamp(dice.choice(list(ZONES.values()))) + pandas.Timedelta(seconds=seconds)
    words = [dice.choice(["soup", "bread"]), *(f"#{tag}" for tag in tags), *(f"@{name}" for name in names)]
    return {
        "id": str(number),
        "text": " ".join(words + links),
        "author": dice.choice(["ada", "bo", None]),
        "created_at": time if dice.random() < 0.9 else None,
        "team": dice.choice(["red", "blue", None]),
        "likes": dice.choice([-2, 0.25, 0, 7, None]),
        "hashtag": tags,
        "mention": names,
        "domain": sorted({LINKS[link] for link in links}),
    }


def test_any_table_in_any_zone_is_what_pandas_counts(location):
    dice = random.Random(2)
    frame = pandas.DataFrame(any_row(dice, number) for number in range(300))
    with Corpus(location, create=True) as corpus:
        corpus.add(frame.drop(columns=["hashtag", "mention", "domain"]).assign(lang="en"))
        for zone, change in ZONES.items():
            local = frame.created_at.dt.tz_convert(zone)
            rows = frame.assign(**{name: local.dt.strftime(form) for name, form in FORMATS.items()})
            day = pandas.Timestamp(change).tz_convert(zone).strftime("%Y-%m-%d")
            others = ["author", "team", "hashtag", "mention", "domain"]
            tables = [([by], None) for by in FORMATS] + [
                (dice.sample([*others, dice.choice(list(FORMATS))], size), dice.choice(["likes", None]))
                for size in (1, 2, 2, 3)
            ]
            for by, field in tables:
                conditions, chosen = dice.choice(
                    [
                        ({}, rows),
                        ({"since": day}, rows[rows.day >= day]),
                        (
                            {"until": day, "query": "-bread"},
                            rows[(rows.day <= day) & rows.text.str.contains("soup")],
                        ),
                    ]
                )
                tally, each = corpus.count(by, sum=field, timezone=zone, **conditions), chosen
                for name in by:
                    each = each.explode(name).dropna(subset=name)
                expected = {
                    values: (len(own), len(own) / len(chosen), own.likes.sum() if field else None)
                    for values, own in each.groupby(by)
                }
                found = {
                    tuple(it.value if by[1:] else [it.value]): (it.posts, it.share, it.sum)
                    for it in tally.counts
                }
                assert found == expected, (zone, by, conditions)
                assert (tally.posts, tally.missing) == (len(chosen), len(chosen) - each.id.nunique())
                assert tally.sum == (chosen.likes.sum() if field else None)
            for one_day, own in rows[abs(local - pandas.Timestamp(change)).dt.days < 2].groupby("day"):
                posts = corpus.size(since=one_day, until=one_day, timezone=zone).posts
                assert posts == (rows.day == one_day).sum() >= len(own)


FERRIES = [
    ("#old https://t.co/abc", "2025-03-29T23:30:00Z", "Petrel", "1,200", "2025-03-30", "2025-03-29T23:30Z"),
    ("#new soup", "2025-03-30T22:30:00Z", "petrel", "many", "2025-03-31", "2025-03-30T22:30Z"),
    ("#old bread", "2025-03-30T22:45:00Z", "Petrel", 3, "2025-03-31", None),
    ("tea", "2025-10-26T00:30:00Z", "Tern", 5000, None, None),
    ("jam", "2025-10-26T01:30:00Z", "Tern", None, None, None),
]


@pytest.fixture
def ferries(tmp_path, monkeypatch):
    monkeypatch.setenv("TKR_STORE", str(tmp_path / "ferries.db"))
    with Corpus(tmp_path / "ferries.db", create=True) as corpus:
        rows = pandas.DataFrame(FERRIES, columns=["text", "created_at", "line", "likes", "due", "seen"])
        corpus.add(rows, time_column="created_at")
        yield corpus


def test_the_command_crosses_sums_and_says_what_it_left_out(ferries, tkr, monkeypatch):
    summed = tkr("count", "--by", "line", "--sum", "likes", "--json")
    assert summed.json["counts"] == [
        {"value": "Tern", "posts": 2, "share": 0.4, "sum": 5000},
        {"value": "Petrel", "posts": 3, "share": 0.6, "sum": 1203},
    ]
    assert "leave out 2 posts" in summed.err
    whole = tkr("count", "--by", "all", "--sum", "likes", "--query", "-tea", "--json").json
    assert whole["counts"] == [{"value": "all", "posts": 4, "share": 1.0, "sum": 1203}]
    assert ferries.count().counts[0].posts == 5
    assert "no numbers" in tkr("count", "--sum", "line").error
    assert "1 post whose links are shortened" in tkr("count", "--by", "domain").err
    crossed = ("count", "--by", "line", "--by", "hashtag")
    assert tkr(*crossed, "--csv").out.splitlines()[:2] == ["line,hashtag,posts,share", "Petrel,old,2,0.4"]
    assert tkr(*crossed).out.split()[:8] == "line / hashtag new old Petrel 1 2".split()
    monkeypatch.setenv("TKR_TIMEZONE", "europe/paris")
    hours = tkr("count", "--by", "hour", "--since", "2025-10")
    assert "2025-10-26T02      2" in hours.out and "Europe/Paris" in hours.out and "went back" in hours.err
    assert tkr("count", "--timezone", "UTC", "--json").json["counts"][0]["value"] == "2025-03-29"


@pytest.mark.parametrize("option", ["--query", "--hashtag", "--since", "--sum"])
def test_a_second_option_does_not_silently_replace_the_first(tkr, option):
    assert "give it once" in tkr("count", option, "2024", f"{option}=2025").err


def test_the_zone_holds_wherever_a_day_is_counted_or_typed(ferries):
    paris = {"timezone": "Europe/Paris"}
    timeline = ferries.timeline(until="2025-03", interval="day", **paris)
    assert [(each.period, each.posts) for each in timeline.periods] == [("2025-03-30", 1), ("2025-03-31", 2)]
    # The day before had 23 hours.
    assert [each.hashtag for each in ferries.rising(since="2025-03-31", until="2025-03-31", **paris)] == [
        "new"
    ]
    assert [
        each.posts_before for each in ferries.rising(since="2025-03-30", until="2025-03-30", **paris)
    ] == [0]
    summary = ferries.concepts(since="2025-03-31", **paris)
    assert (summary.since, summary.in_words()) == (
        "2025-03-30T22:00:00Z",
        "posts since 2025-03-31T00:00:00+02:00",
    )
    assert ferries.size(since="2025-03-30T22:40Z", **paris).posts == 3
    assert [post.text for post in ferries.posts(where="seen=2025-03-31", **paris)] == ["#new soup"]
    assert ferries.size(where="due=2025-03-31", timezone="America/New_York").posts == 2
    assert ferries.size(since="2025-10-26T02", until="2025-10-26T02:59", **paris).posts == 2
    with collected_notes() as notes:
        assert ferries.count("line", since="2025-10-26T02:15", **paris).posts == 2
    assert "twice" in notes[0]


@pytest.mark.parametrize(
    ("conditions", "advice"),
    [
        ({"timezone": "EST"}, "by a place"),
        ({"timezone": "New York"}, "such as America/New_York"),
        ({"timezone": "Asia/Kolkatta"}, "such as Asia/Kolkata"),
        ({"timezone": "UTC+5.30"}, "write one as"),
        ({"timezone": "../etc/passwd"}, "cannot read"),
        ({"timezone": "Europe/Paris", "since": "2025-03-30T02:30"}, "skip"),
    ],
)
def test_a_doubtful_zone_or_time_is_refused(conditions, advice):
    with pytest.raises(TkrError, match=advice):
        select(**conditions)
