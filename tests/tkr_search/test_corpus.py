"""Python can do what the commands do, and its results have their JSON's fields."""

import json
import pickle

import pytest

from tests.conftest import EXAMPLES
from tkr_search import Answerer, Corpus, TkrError, analyze
from tkr_search.results import to_json


def assert_has_fields(result, printed):
    if isinstance(printed, dict):
        for name, value in printed.items():
            assert_has_fields(getattr(result, name), value)
    elif isinstance(printed, list):
        for pair in zip(result, printed, strict=True):
            assert_has_fields(*pair)
    else:
        assert result == printed


@pytest.fixture
def examples(example_store, monkeypatch):
    monkeypatch.setenv("TKR_STORE", str(example_store))
    return Corpus(example_store)


def test_results_have_the_fields_of_the_commands_json(tkr, examples):
    def printed(*arguments):
        return tkr(*arguments, "--json").lines

    assert_has_fields([examples.stats()], printed("stats"))
    summary = examples.concepts("osselbyflood", query="river", since="2025-03", examples=1)
    assert_has_fields(
        [summary], printed("concepts", "osselbyflood", "--query=river", "--since=2025-03", "--examples=1")
    )
    sides = examples.compare("osselbyflood", {"hashtag": "#PetrelLaunch"}, 3)
    assert_has_fields(
        sides, printed("concepts", "osselbyflood", "--compare=petrellaunch", "-k", 3)[0]["compared"]
    )
    assert_has_fields(examples.rising(), printed("hashtags", "--rising")[0]["hashtags"])
    assert_has_fields(examples.search("#osselbyflood school"), printed("search", "#osselbyflood school"))
    first = json.loads((EXAMPLES / "posts.jsonl").read_text().splitlines()[0])
    assert_has_fields(list(analyze(first["text"])), printed("analyze", EXAMPLES / "posts.jsonl")[:1])


def test_a_found_post_survives_pickling(examples):
    [post] = pickle.loads(pickle.dumps(examples.search(limit=1, hashtag="petrellaunch")))
    assert "petrellaunch" in post.hashtags and post in list(examples)


def test_a_timeline_a_concepts_posts_and_reindexing(location):
    corpus = Corpus(location, create=True)
    times = ["2025-03-01T09:00:00Z", "2025-03-01T11:00:00Z", "2025-03-03T08:00:00Z"]
    texts = ["soup at Larkfield School #flood", "#LarkfieldSchool is dry", "more soup #flood"]
    corpus.add({"id": at, "text": texts[at], "created_at": times[at]} for at in range(3))
    assert corpus.reindex() == 3
    timeline = corpus.timeline("flood", interval="day")
    assert [(each.period, each.posts) for each in timeline.periods] == [("2025-03-01", 1), ("2025-03-03", 1)]
    assert sorted(post.id for post in corpus.concept_posts("larkfield school")) == ["0", "1"]
    assert [post.id for post in corpus.concept_posts("soup", hashtag="flood", since="2025-03-02")] == ["2"]
    with pytest.raises(TkrError, match="hour, day or month"):
        corpus.timeline(interval="week")


def test_a_broad_search_ranks_by_topic_and_says_what_it_added(tkr, examples):
    query = "flood shelter volunteers wanted"
    assert "--broad" in tkr("search", query).err
    found = examples.search(query, 10, broad=True)
    run = tkr("search", query, "--broad", "-n", 10, "--json")
    assert run.lines == json.loads(to_json(found)) and f"Also sought: {', '.join(found.concepts)}" in run.err
    assert [post.score for post in found] == sorted((post.score for post in found), reverse=True)
    assert len(found) == 10 and "shelter" in found[0].text and "larkfield school" in found.concepts
    assert examples.search(query, 200, broad=True)[:10] == found
    narrowed = examples.search(query, hashtag="osselbyflood", until="2025-03-04", broad=True)
    assert {("osselbyflood" in post.hashtags, post.created_at < "2025-03-05") for post in narrowed} == {
        (True, True)
    }
    assert (
        tkr("search", query, "--broad", "--csv")
        .out.splitlines()[0]
        .endswith(",platform_id,score,language,links")
    )
    with pytest.raises(TkrError, match="needs a query"):
        examples.search(hashtag="osselbyflood", broad=True)


def test_a_broad_search_shows_copies_unless_told_not_to(tmp_path):
    corpus = Corpus(tmp_path / "s.db", create=True)
    corpus.add(["the ferry is on strike", "RT @a: the ferry is on strike", "a ferry"])
    first, second, third = corpus.search("ferry strike", broad=True)
    assert first.score == second.score > third.score
    assert len(corpus.search("ferry strike", broad=True, copies=False)) == 2


@pytest.mark.parametrize(
    "look_up",
    [
        lambda corpus: corpus.search("river", hashtag="oselbyflood"),
        lambda corpus: corpus.search("river #OselbyFlood"),
        lambda corpus: corpus.search("river", hashtag="oselbyflood", broad=True),
        lambda corpus: corpus.concepts(query="#oselbyflood").concepts,
        lambda corpus: corpus.concept_posts("river", hashtag="oselbyflood"),
        lambda corpus: corpus.hashtags(query="#oselbyflood"),
        lambda corpus: corpus.rising(query="#oselbyflood", until="2025-03-09"),
        lambda corpus: corpus.timeline("oselbyflood").periods,
    ],
)
def test_a_mistyped_hashtag_gets_a_note_with_its_near_matches(examples, caplog, look_up):
    assert look_up(examples) == []
    assert caplog.messages == ["No post has #oselbyflood. Did you mean #osselbyflood?"]


def test_questions_and_comparisons_get_near_matches_too(examples, caplog, tiny_encoder):
    assert examples.search("zebra", hashtag="osselbyflood") == caplog.messages == []
    assert Answerer(examples, reader=tiny_encoder).ask("Who?", hashtag="oselbyflood") == []
    assert "Did you mean #osselbyflood" in caplog.text
    with pytest.raises(TkrError, match="Did you mean #osselbyflood"):
        examples.compare("petrellaunch", "oselbyflood")


@pytest.mark.parametrize(
    "bad", ["", " ", None, float("nan"), 7, {"text": ""}, {"likes": 3}, "x" * 100_001], ids=range(8)
)
def test_an_item_that_is_no_post_costs_only_itself(tmp_path, bad):
    report = Corpus(tmp_path / "s.db", create=True).add(["a #x", bad, "b #x"])
    assert (report.read, report.indexed, sum(report.skipped.values())) == (3, 2, 1)
    assert report.skipped_at[0]["line"] == 2


def test_an_ambiguous_item_fails_once_the_others_are_stored(tmp_path):
    corpus = Corpus(tmp_path / "s.db", create=True)
    with pytest.raises(TkrError, match="line 2"):
        corpus.add(["a #x", {"text": "c", "date": "01/02/2024"}, "b #x"])
    assert sorted(post.text for post in corpus) == ["a #x", "b #x"]


def test_rising_takes_its_week_from_the_newest_match(location):
    corpus = Corpus(location, create=True)
    corpus.add([{"text": "soup #old", "date": "2025-01-01"}, {"text": "bread #other", "date": "2025-06-01"}])
    corpus.add([{"text": "a long post that mentions soup among many other words #new", "date": "2025-03-01"}])
    assert [each.hashtag for each in corpus.rising(query="soup")] == ["new"]


def test_rising_finds_a_small_riser_among_over_ten_thousand_hashtags(location, monkeypatch):
    monkeypatch.setattr("tkr_search.indexing.stores.elastic.queries._MOST_BUCKETS", 4000)
    steady = [" ".join(f"#t{100 * row + at}x" for at in range(100)) for row in range(101)]
    posts = [{"text": text, "date": f"2025-03-{day:02}"} for text in steady for day in (1, 2, 9, 10)]
    corpus = Corpus(location, create=True)
    corpus.add([*posts, {"text": "#riser", "date": "2025-03-10"}], all_languages=True)
    assert [(each.hashtag, each.posts, each.posts_before) for each in corpus.rising()] == [("riser", 1, 0)]
