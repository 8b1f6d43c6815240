import csv
import gzip
import io
import json
import socket

import pytest

from tests.conftest import EXAMPLES

POSTS = EXAMPLES / "posts.jsonl"
HOSTILE = "=cmd|' /C calc'!A0 \x1b[2J\x1b]0;title\x07\x9b31m [bold red]markup[/] :smile: sandbags #flood"


def test_the_main_job_on_each_store(tkr, location, monkeypatch, tmp_path):
    monkeypatch.setenv("TKR_STORE", location)
    account = tkr("index", POSTS, POSTS, "--workers", 1, "--json").json
    expected = {"read": 322, "indexed": 161, "duplicates": 161, "replaced": 0, "skipped": {}}
    assert account.items() >= expected.items()
    assert tkr("stats", "--json").json.items() >= {"posts": 161, "hashtags": 38}.items()

    first, *others = tkr("concepts", "#OsselbyFlood", "osselbyflood", "OSSELBYFLOOD", "--json").lines
    assert others == [first, first]
    assert (
        first.items()
        >= {"hashtag": "osselbyflood", "words": "osselby flood", "ranking": "pool", "pool_size": 38}.items()
    )
    assert {"river tarrow", "ilsa brandwick"} <= {each["concept"] for each in first["concepts"]}
    assert "river tarrow" in tkr("concepts", "osselbyflood").out

    assert tkr("export", "-o", "all.jsonl").status == 0
    assert tkr("index", "all.jsonl", "--store", "copy.db", "--workers", 1, "--json").json["indexed"] == 161
    assert tkr("concepts", "osselbyflood", "--store", "copy.db", "--json").json == first

    found = [post["id"] for post in tkr("search", "Brandwick", "#osselbyflood", "--json").lines]
    (tmp_path / "ids.txt").write_text("\n".join(found[1:]))
    assert tkr("forget", found[0], "--ids-from", "ids.txt", "--json").json["removed"] == len(found)
    assert "brandwick" not in tkr("concepts", "osselbyflood", "-k", 500, "--json").out


def test_evidence_comparisons_and_listings(tkr, example_store, monkeypatch):
    monkeypatch.setenv("TKR_STORE", str(example_store))
    summary = tkr("concepts", "--query", "shelter", "--examples", 2, "--json").json
    assert summary["related"][0]["hashtag"] == "osselbyflood"
    school = next(each for each in summary["concepts"] if each["concept"] == "larkfield school")
    assert ["Larkfield" in post["text"] for post in school["examples"]] == [True, True]

    flood, launch = tkr("concepts", "osselbyflood", "--compare", "petrellaunch", "--json").json["compared"]
    assert (flood["concepts"][0]["concept"], launch["concepts"][0]["concept"]) == (
        "osselby flood",
        "petrel launch",
    )
    early, late = tkr(
        "concepts", "osselbyflood", "--until", "2025-03-04", "--compare", "2025-03-05..", "--json"
    ).json["compared"]
    assert early["posts"] + late["posts"] == flood["posts"]
    assert "osselby flood" not in [each["concept"] for each in early["concepts"] + late["concepts"]]

    rows = list(
        csv.DictReader(io.StringIO(tkr("concepts", "osselbyflood", "petrellaunch", "-k", 3, "--csv").out))
    )
    assert [row["hashtag"] for row in rows] == ["osselbyflood"] * 3 + ["petrellaunch"] * 3

    assert tkr("hashtags", "-n", 1, "--json").json == {"hashtags": [{"hashtag": "osselbyflood", "posts": 25}]}
    assert tkr("hashtags", "--rising", "--json").json["hashtags"][0]["hashtag"] == "petrellaunch"
    for arguments in (
        ["hashtags"],
        ["hashtags", "--rising"],
        ["concepts", "osselbyflood", "--compare", "petrellaunch"],
    ):
        assert "#petrellaunch" in tkr(*arguments).out


def test_a_comparison_says_what_it_compares(tkr, example_store, monkeypatch):
    monkeypatch.setenv("TKR_STORE", str(example_store))
    narrowed = tkr("concepts", "--query", "river", "--compare", "osselbyflood")
    assert 'Comparing "river" with #osselbyflood and "river".' in narrowed.out
    assert "--compare-query" in narrowed.err
    assert "Nothing sets" in tkr("concepts", "--query", "shelter", "--compare", "osselbyflood").out
    arguments = ("concepts", "--query", "river", "--compare-query", "comet")
    assert [len(side["concepts"]) for side in tkr(*arguments, "--limit", 2, "--json").json["compared"]] == [
        2,
        2,
    ]
    assert 'Comparing "river" with "comet".' in tkr(*arguments).out
    assert [(side["query"], side["posts"]) for side in tkr(*arguments, "--json").json["compared"]] == [
        (word, len(tkr("search", word, "-n", 100, "--json").lines)) for word in ("river", "comet")
    ]
    assert "Did you mean #osselbyflood" in tkr("search", "#oselbyflood").err


def test_a_file_of_ids_is_read_like_any_other(tkr, tmp_path):
    tkr("index", POSTS, "--workers", 1)
    (tmp_path / "ids.gz").write_bytes(gzip.compress("\ufeff1\r\n\r\n 2 \r\n".encode()))
    assert tkr("forget", "--ids-from", "ids.gz", "--json").json["removed"] == 2
    (tmp_path / "wide.txt").write_text("3\n4", encoding="utf-16")
    assert tkr("forget", "--ids-from", "wide.txt", "--json").json["removed"] == 2
    (tmp_path / "quoted.csv").write_text('"id"\n"5"\n6.0\n\u200e7\n999')
    assert tkr("forget", "--ids-from", "quoted.csv", "--json").json["not_found"] == ['"id"', "999"]
    assert "Not found: 5" in tkr("forget", "5").err


def test_analyze_drops_no_post(tkr):
    lines = tkr("analyze", POSTS, "--json").lines
    assert len(lines) == 161
    assert (
        lines[0].items() >= {"id": "1", "hashtag_words": ["monday mood"], "hashtags": ["mondaymood"]}.items()
    )


def test_a_bad_file_among_good_ones_loses_nothing(tkr, tmp_path):
    crowded = " ".join(f"#tag{at}" for at in range(101))
    (tmp_path / "a.jsonl").write_text(f'{{"text": "soup #one"}}\n{{broken\n{{"text": "{crowded}"}}\n')
    (tmp_path / "b.jsonl").write_text('{"likes": 3}\n')
    run = tkr("index", "b.jsonl", "a.jsonl", "--workers", 1, "--json")
    assert "b.jsonl" in run.error and "a.jsonl, line 2" in run.err
    assert json.loads(run.out)["skipped"] == {"not_a_post": 1, "broken_line": 1, "too_many_hashtags": 1}
    assert tkr("export").json["text"] == "soup #one"


def test_posts_stay_text_wherever_they_are_written(tkr, tmp_path):
    (tmp_path / "p.jsonl").write_text(json.dumps({"id": "\x1b[1m", "author": "=1+1", "text": HOSTILE}))
    tkr("index", "p.jsonl", "--workers", 1)
    for arguments in (["search", "sandbags"], ["concepts", "flood", "--examples", 1], ["analyze", "p.jsonl"]):
        shown = tkr(*arguments).out
        assert "[bold red]markup[/]" in shown and ":smile:" in shown
        assert not set("\x1b\x07\x9b") & set(shown + tkr(*arguments, "--json").out)
    assert tkr("export").json["text"] == HOSTILE
    [row] = csv.DictReader(io.StringIO(tkr("search", "sandbags", "--csv").out))
    assert row["text"].startswith("'=cmd") and row["author"] == "'=1+1"


def test_failures_get_one_line_that_says_what_to_do(tkr, tmp_path, example_store):
    assert "absent.jsonl" in tkr("index", "absent.jsonl").error
    assert not (tmp_path / "tkr.db").exists()
    assert "tkr index" in tkr("concepts", "flood").error
    assert "folder exists" in tkr("index", POSTS, "--store", "no/such/folder.db").error
    assert "is an input" in tkr("export", "--store", example_store, "-o", example_store, "--overwrite").error
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert (
            "hunter2"
            not in tkr("stats", "--store", f"me:hunter2@127.0.0.1:{reserved.getsockname()[1]}/a").error
        )
        for name, advice in (("posts", "is running"), ("Bad Name", "HOST:PORT/NAME")):
            run = tkr("stats", "--store", f"http://me:hunter2@127.0.0.1:{reserved.getsockname()[1]}/{name}")
            assert advice in run.error and "hunter2" not in run.err and run.err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["concepts", "--where", "likes"],
        ["count", "--where", "likes>many"],
        ["search"],
        ["concepts", "a", "-k", 0],
        ["concepts", "a", "--since", "01/02/2024"],
        ["forget"],
        ["search", "?"],
    ],
)
def test_misuse_exits_with_2(tkr, arguments):
    assert tkr(*arguments).status == 2


def test_reading_a_store_imports_no_heavy_library(spawn_tkr, example_store):
    process = spawn_tkr("concepts", "osselbyflood", "--store", example_store, before=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0 and "sqlite3" in imported
    assert not imported & {"torch", "spacy", "pandas", "numpy", "elasticsearch"}


def test_a_weekday_and_a_year_are_no_period(tkr, example_store):
    run = tkr("count", "--until", "Wednesday 2025", "--store", example_store)
    assert run.status == 2 and "cannot read" in run.err


def test_other_languages_are_left_out_only_on_request(tkr):
    assert tkr("index", POSTS, "--english-only", "--workers", 1, "--json").json["skipped"] == {
        "not_english": 2
    }


def test_a_cross_table_too_wide_for_the_screen_is_listed_with_whole_dates(tkr, example_store):
    period = ("--since", "2025-03-03", "--until", "2025-03-08", "--store", example_store)
    out = tkr("count", "--by", "hashtag", "--by", "day", "-n", 200, *period).out
    assert all(f"2025-03-0{day}" in out for day in range(3, 9))
