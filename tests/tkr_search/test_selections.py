"""Selections by field, author and language, against counts made by hand from the records."""

import operator
import random
from collections import Counter

import pandas
import pytest

from tkr_search import Corpus, TkrError, analyze

SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
FERRIES = [
    {
        "id": 1,
        "text": "Lost bags again @Petrel",
        "user": "Ada",
        "Line": "Petrel",
        "likes": 10,
        "date": "2025-03-01",
    },
    {"id": 2, "text": "Lost bag and cold soup @petrel", "user": "ada", "Line": "petrel", "likes": 9},
    {
        "id": 3,
        "text": "Lost bags #late",
        "user": "bo",
        "Line": "Petrel",
        "likes": "many",
        "date": "2025-03-02",
    },
    {
        "id": 4,
        "text": "Cold soup #late @Tern",
        "user": "bo",
        "Line": "Tern",
        "likes": -1.5,
        "date": "2025-03-02",
    },
    {"id": 5, "text": "Cold soups"},
]


@pytest.fixture(params=["sqlite", "elasticsearch", "opensearch"])
def corpus(request, new_location):
    with Corpus(new_location(request.param), create=True) as opened:
        yield opened


@pytest.fixture
def ferries(tmp_path, monkeypatch):
    monkeypatch.setenv("TKR_STORE", str(tmp_path / "ferries.db"))
    with Corpus(tmp_path / "ferries.db", create=True) as opened:
        opened.add(FERRIES)
        yield opened


def any_record(dice, number):
    words = dice.sample(["soup", "bread", "ferry", "#one", "#two", "@cy", "@di"], 2)
    record = {
        "id": str(number),
        "text": dice.choice(["", "RT @zed: "]) + " ".join(sorted(words)),
        "author": dice.choice(["ada", "bo", None]),
        "created_at": dice.choice([None, *(f"2025-03-0{day}T00:00:00Z" for day in range(1, 5))]),
        "lang": "en",
        "team": dice.choice(["red", "red wall", "blue", None]),
        "likes": dice.choice([-2, -0.5, 0, 2, 10, 1e20, None]),
        "seen": dice.choice(["2025-01-31T23:59:59Z", "2025-02-01T00:00:00Z", "2025-02-02T00:00:00Z", None]),
    }
    return {name: value for name, value in record.items() if value is not None}


def any_selection(dice):
    """Conditions, each with the test of a record that it stands for."""
    sign, likes, team = dice.choice(list(SIGNS)), dice.choice([-1, 0, 2, 10]), dice.choice(["red", "blue"])
    choices = [
        ("where", f"likes{sign}{likes}", lambda it: "likes" in it and SIGNS[sign](it["likes"], likes)),
        (
            "where",
            f"seen {sign} 2025-02-01",
            lambda it: "seen" in it and SIGNS[sign](it["seen"][:10], "2025-02-01"),
        ),
        ("where", f"Team={team.upper()}", lambda it: it.get("team") == team),
        ("where", f"team!={team}", lambda it: it.get("team") != team),
        ("where", "team=", lambda it: "team" not in it),
        ("author", "@Ada", lambda it: it.get("author") == "ada"),
        ("language", "English", lambda it: True),
        ("since", "2025-03-02", lambda it: it.get("created_at", "") >= "2025-03-02"),
        ("hashtag", "one", lambda it: "#one" in it["text"]),
        ("query", "soup", lambda it: "soup" in it["text"]),
    ]
    chosen = dice.sample(choices, dice.randint(0, 3))
    conditions = {name: value for name, value, _ in chosen} | {
        "where": [v for n, v, _ in chosen if n == "where"]
    }
    return conditions, lambda record: all(holds(record) for *_, holds in chosen)


@pytest.mark.parametrize("seed", range(2))
def test_any_selection_gives_the_brute_force_counts(corpus, seed):
    dice = random.Random(seed)
    records = [any_record(dice, number) for number in range(120)]
    corpus.add(records)
    for record in records[:20]:
        record["team"] = "blue"
    assert corpus.add(records[:20]).duplicates == 20
    assert corpus.forget(range(110, 120)).removed == 10
    stored = {post.id for post in corpus}
    for conditions, holds in (any_selection(dice) for _ in range(25)):
        chosen = [record for record in records if holds(record) and record["id"] in stored]
        assert sorted(post.id for post in corpus.posts(**conditions)) == sorted(each["id"] for each in chosen)
        for by, values_of in {
            "team": lambda it: [it["team"]] if "team" in it else [],
            "likes": lambda it: [it["likes"]] if "likes" in it else [],
            "author": lambda it: [it["author"]] if "author" in it else [],
            "day": lambda it: [it["created_at"][:10]] if "created_at" in it else [],
            "mention": lambda it: [word.strip("@:") for word in it["text"].split() if word[0] == "@"],
            "hashtag": lambda it: [word[1:] for word in it["text"].split() if word[0] == "#"],
        }.items():
            tally = corpus.count(by, **conditions)
            assert {each.value: each.posts for each in tally.counts} == Counter(
                v for it in chosen for v in values_of(it)
            )
            assert (tally.posts, tally.missing) == (len(chosen), sum(not values_of(it) for it in chosen))
        texts = {record["text"].removeprefix("RT @zed: ") for record in chosen}
        summary = corpus.concepts(k=20, **conditions)
        assert (summary.posts, summary.texts) == (len(chosen), len(texts))
        expected = Counter(concept for each in analyze(texts) for concept in each.concepts)
        assert {each.concept: each.count for each in summary.concepts} == expected
        assert len(corpus.search(limit=200, copies=False, **conditions)) == len(texts)
        assert len(corpus.concept_posts("bread", 200, **conditions)) == expected["bread"]
        likes = sorted((each.get("likes", -99) for each in chosen), reverse=True)[:7]
        assert [
            post.fields.get("likes", -99) for post in corpus.search(limit=7, sort="likes", **conditions)
        ] == likes


def test_many_field_names_leave_a_servers_mapping_as_it_is(new_location):
    with Corpus(new_location("elasticsearch"), create=True) as corpus:
        corpus.add(
            {"text": f"soup {at}", f"f{at}": at, f"a.b{at}": "x", "a": at % 2 or "no"} for at in range(1100)
        )
        assert [post.text for post in corpus.search(where="f1099>0")] == ["soup 1099"]
        with pytest.raises(TkrError, match=r"Did you mean a\.b1099"):
            corpus.count("ab1099")


def test_mistakes_get_near_matches(ferries, tkr):
    assert "Did you mean likes?" in tkr("count", "--where", "liks>1").error
    assert "Did you mean author" in tkr("count", "--by", "authors").error
    assert "--author" in tkr("search", "--where", "author=bo").error
    assert "use = or !=" in tkr("search", "--where", "line>3").error
    assert "Did you mean Petrel?" in tkr("search", "--where", "line=Petril").err
    assert "Did you mean Ada?" in tkr("search", "--author", "adda").err
    assert "leaves out 1 post whose" in tkr("search", "--where", "likes>0").err
    warned = tkr("search", "--", "lost or soup from:bo").err
    assert all(each in warned for each in ("OR in capitals", "--author"))


def test_the_commands_count_sort_and_compare(ferries, tkr):
    tally = tkr("count", "--by", "line", "--json").json
    assert (tally["counts"], tally["missing"]) == (
        [{"value": "Petrel", "posts": 3, "share": 0.6}, {"value": "Tern", "posts": 1, "share": 0.2}],
        1,
    )
    assert "5 posts; 2 with no time" in tkr("count").out
    assert tkr("count", "--by", "mention", "--csv").out.splitlines() == [
        "value,posts,share",
        "Petrel,2,0.4",
        "Tern,1,0.2",
    ]
    for sort, ids in {"likes": "12435", "oldest": "1"}.items():
        assert "".join(post["id"] for post in tkr("search", "--sort", sort, "--json").lines).startswith(
            ids[:3]
        )
    assert tkr("concepts", "--json").json["posts"] == 5
    for other in ("line=Tern", "@bo"):
        first, second = tkr("concepts", "--where", "line=petrel", "--compare", other, "--json").json[
            "compared"
        ]
        assert (first["posts"], second["posts"]) == (3, 1)
    assert (second["where"], second["author"]) == (["line=petrel"], ["bo"])


def test_an_export_keeps_fields_and_the_account_names_the_columns(ferries, tkr):
    assert tkr("export", "-o", "all.jsonl").status == 0
    assert tkr("index", "all.jsonl", "--store", "copy.db", "--workers", 1).status == 0
    assert tkr("export", "--store", "copy.db").lines == tkr("export").lines
    assert tkr("export", "--where", "line=tern").json["fields"] == {"Line": "Tern", "likes": -1.5}
    pandas.DataFrame(FERRIES).drop(columns="date").to_csv("f.csv", index=False)
    run = tkr("index", "f.csv", "--store", "csv.db", "--fields", "line", "--workers", 1)
    assert "author from user" in run.out and "--time-column" in run.err
    assert tkr("export", "--store", "csv.db").lines[0]["fields"] == {"Line": "Petrel"}


def test_a_data_frame_goes_in_and_results_come_out_as_one(tmp_path):
    frame = pandas.DataFrame(FERRIES).assign(date=lambda it: pandas.to_datetime(it.date)).convert_dtypes()
    with Corpus(tmp_path / "a.db", create=True) as corpus:
        assert (
            corpus.add(frame.set_index("id").rename(columns={"text": "said"}), text_column="said").indexed
            == 5
        )
        first, *_, last = corpus
        assert first.parts[:4] == ("1", FERRIES[0]["text"], "Ada", "2025-03-01T00:00:00Z") and last.parts[
            2:4
        ] == (
            None,
            None,
        )
        assert (first.fields, last.fields) == ({"Line": "Petrel", "likes": 10}, {})
        assert corpus.to_frame(author="bo")["Line"].tolist() == ["Petrel", "Tern"]
        assert corpus.count("author").to_frame().to_dict("list") == {
            "value": ["Ada", "bo"],
            "posts": [2, 2],
            "share": [0.4, 0.4],
        }
        assert corpus.concepts(query="cold").to_frame().set_index("concept")["count"]["soup"] == 3
        corpus.add(["<script>soup</script>"])
        assert "&lt;script&gt;" in corpus.search("soup")._repr_html_()
        assert (corpus.add(frame.iloc[0]).duplicates, corpus.add(frame["text"][:2]).read) == (1, 2)
        with pytest.raises(TkrError, match="one column"):
            corpus.forget(frame[["id"]])


def test_a_surname_joins_the_full_name_that_it_clearly_stands_for(corpus):
    def counts(hashtag):
        return {each.concept: each.count for each in corpus.concepts(hashtag, 50).concepts}

    full = [f"soup {at} with Ilsa Brandwick #hall #town" for at in range(4)]
    corpus.add(
        [*full, "bread from Brandwick #hall #town", "We like Ilsa Brandwick, as Brandwick helps #hall"]
    )
    corpus.add(
        [f"tea {at} with Tomas Brandwick in North Osselby #town" for at in range(3)] + ["in Osselby #town"]
    )
    assert (
        counts("hall")["ilsa brandwick"] == len(corpus.concept_posts("ilsa brandwick", hashtag="hall")) == 6
    )
    assert "brandwick" not in counts("hall")
    assert (
        counts("town").items()
        >= {"ilsa brandwick": 4, "brandwick": 1, "north osselby": 3, "osselby": 1}.items()
    )


def test_a_name_is_one_concept_in_every_language(corpus):
    texts = {"en": "Rain in Tarrowa", "es": "Lluvia en Tarrowa", "it": "Pioggia a Tarrowa"}
    corpus.add([{"text": text, "lang": lang} for lang, text in texts.items()], all_languages=True)
    assert [each.count for each in corpus.concepts().concepts if each.concept == "tarrowa"] == [3]
    assert [post.lang for post in corpus.search(language=["es", "Italian"], sort="oldest")] in (
        ["es", "it"],
        ["it", "es"],
    )


def test_an_iterator_of_authors_is_refused_and_does_not_select_everyone(tmp_path):
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        corpus.add([{"text": "soup", "author": "ada"}, {"text": "bread", "author": "bo"}])
        with pytest.raises(TkrError, match="Give author as a list"):
            corpus.size(author=map(str.lower, ["Ada"]))
