"""Programs, stores and models of release d0e287f keep working, but for what CHANGELOG.md says to change.

That release's own code wrote the stores, the models and the list of flags.
"""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import httpx
import pytest

import tkr_search
from tests.release.stores import released_store
from tkr_search import Answerer, Corpus, Post, TkrError

RELEASED = Path(__file__).with_name("d0e287f")
RECORDS = [json.loads(line) for line in (RELEASED / "posts.jsonl").read_text(encoding="utf-8").splitlines()]
POSTS = [Post(**record) for record in RECORDS]
QUESTIONS = RELEASED / "questions.jsonl"

POST = "id text author created_at lang platform_id"
REPORT = "read indexed duplicates replaced skipped skipped_at"
STATS = "posts hashtags posts_of_largest_hashtag format_version analysis_version settled"
SUMMARY = "hashtag words ranking posts texts total pool_size settled concepts"
CONCEPT = "concept score count pool_count"
ANSWER = "qid answer score start end topics concepts attention"
EVIDENCE = "id text author created_at start end score topics concepts attention"


def has(result, fields):
    held = result.keys() if isinstance(result, dict) else dir(result)
    return set(fields.split()) <= set(held)


@pytest.fixture
def store(tmp_path, monkeypatch):
    location = released_store(str(tmp_path / "released.db"))
    monkeypatch.setenv("TKR_STORE", location)
    return location


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released-models")
    shutil.unpack_archive(RELEASED / "models.zip", folder)
    return folder


def ids(posts):
    return sorted(post.id for post in posts)


def test_a_released_store_opens_whole_and_takes_changes(location):
    with Corpus(released_store(location)) as corpus:
        assert sorted(post.parts for post in corpus) == [post.parts for post in POSTS]
        assert corpus.stats()[:3] == (6, 3, 4)
        summary = corpus.concepts("RiverWatch", 20)
        counts = {each.concept: (each.count, each.pool_count) for each in summary.concepts}
        assert (summary.posts, summary.texts, counts["larkfield school"]) == (4, 3, (2, 2))
        # Their stems differ between versions of the stemmer.
        assert (ids(corpus.search("emergency")), ids(corpus.search("university"))) == (["1", "2"], ["6"])
        assert corpus.add(RECORDS).duplicates == 6
        assert corpus.add(["Soup at Larkfield School #RiverWatch"]).indexed == 1
        assert corpus.forget(["3"], authors=["cy"], for_good=False).removed == 3
        counts = {each.concept: each.count for each in corpus.concepts("riverwatch", 20).concepts}
        assert counts["larkfield school"] == 2 and "ilsa brandwick" not in counts
        assert [(each.hashtag, each.posts) for each in corpus.hashtags()] == [("riverwatch", 3)]
        assert corpus.add([RECORDS[2]]).indexed == 1


def test_released_models_give_what_they_learned(tkr, store, models, tmp_path):
    answers = tkr("answer", QUESTIONS, "--reader", models / "reader").lines
    assert [each["answer"] for each in answers] == ["Ilsa Brandwick", "sandbags"]
    (tmp_path / "a.txt").write_text("the bridge is open today\nthe library is dry today")
    analyses = tkr("analyze", "a.txt", "--infer", "--extractor", models / "extractor", "--json").lines
    assert [each["inferred_hashtag"] for each in analyses] == ["bridge", "library"]
    (tmp_path / "b.txt").write_text("the bridge opened\nmore sandbags needed")
    labels = tkr("classify", "b.txt", "--model", models / "classifier", "--json").lines
    assert [each["label"] for each in labels] == ["news", "request"] and has(labels[0], "id score text")
    further = ("--start-from", models / "reader", "--max-steps", 1, "--json")
    assert tkr("train", "reader", QUESTIONS, "-o", "further", *further).json["steps"] == 1


def test_a_released_program_on_a_corpus(tmp_path):
    assert {"Answerer", "Corpus", "Post", "TkrError"} <= set(tkr_search.__all__)
    with pytest.raises(TkrError):
        Corpus(tmp_path / "new.db")
    corpus = Corpus(store=tmp_path / "new.db", create=True)
    reading = {"text_column": "text", "encoding": "utf-8", "include_private": False, "day_first": None}
    report = corpus.index(RELEASED / "posts.jsonl", all_languages=False, workers=0, **reading)
    assert has(report, REPORT) and report.indexed == 6
    spanish = {"text": "El puente está cerrado por la inundación", "lang": "es"}
    assert corpus.add(posts=[spanish], all_languages=False).skipped == {"not_english": 1}
    assert corpus.add([POSTS[0], "a text"], all_languages=True).indexed == 1
    with pytest.raises(TkrError):
        corpus.add([{"likes": 3}])
    assert has(corpus.stats(), STATS)

    summary = corpus.concepts(hashtag="#RiverWatch", k=3, query="school", since="2025-03-02", until="2025")
    assert has(summary, SUMMARY) and has(summary.concepts[0], CONCEPT) and summary.posts == 1
    with pytest.raises(TkrError, match="#riverwatch"):
        corpus.concepts("riverwach")
    largest = corpus.hashtags(limit=1, query="sandbags", since=None, until=None)
    assert [(each.hashtag, each.posts) for each in largest] == [("riverwatch", 3)]

    [found] = corpus.search("Bridges", 5, hashtag="riverwatch", since="2025-03", until="2025-03-20")
    assert isinstance(found, Post) and [getattr(found, name) for name in POST.split()] == list(POSTS[3].parts)
    assert ids(corpus.search(query="sandbags", copies=False)) == ["1", "3"]
    assert corpus.search("sandbags bridge") == corpus.search("bridge", hashtag="unknown") == []
    assert corpus.forget(ids="4", authors="@Ada").removed == 2
    corpus.close()


def test_a_released_program_that_asks(store, models):
    options = {"extractor": models / "extractor", "device": "cpu", "fast": False, "int8": False}
    answerer = Answerer(corpus=Corpus(store), reader=models / "reader", posts_read=5, **options)
    record = json.loads(QUESTIONS.read_text().splitlines()[0])
    answer = answerer.answer(question=record["question"], tweet=record["tweet"], min_score=0.0)
    assert has(answer, ANSWER) and has(answer.topics[0], "hashtag source posts")
    assert record["tweet"][answer.start : answer.end] == answer.answer == "Ilsa Brandwick"
    first, broken = answerer.answer_all([record, {"tweet": "x"}], min_score=0.0, update_pool=False)
    assert (first.qid, first.answer, bool(broken.error)) == ("a", "Ilsa Brandwick", True)
    within = {"hashtag": "riverwatch", "since": "2025-03-20", "until": "2025-03", "min_score": 0}
    best, *_ = answerer.ask(record["question"], **within)
    assert has(best, "answer score") and has(best.posts[0], EVIDENCE) and best.posts[0].id == "4"


def test_released_json_and_csv_of_the_commands(tkr, store, models):
    def printed(*arguments):
        return tkr(*arguments, "--json").lines[0]

    def columns(*arguments):
        return " ".join(next(csv.reader(io.StringIO(tkr(*arguments, "--csv").out))))

    assert has(printed("index", RELEASED / "posts.jsonl", "--workers", 1), REPORT)
    assert has(printed("stats"), f"{STATS} ranking")
    assert has(tkr("export").lines[0], POST)
    assert has(printed("search", "bridge"), f"{POST} hashtags")
    assert has(printed("analyze", RELEASED / "posts.jsonl"), "id text hashtags hashtag_words concepts")
    summary = printed("concepts", "riverwatch", "--examples", 1)
    assert has(summary, f"{SUMMARY} query since until") and has(summary["related"][0], "hashtag posts")
    assert has(summary["concepts"][0], CONCEPT) and has(summary["concepts"][0]["examples"][0], POST)
    sides = printed("concepts", "--query", "sandbags", "--compare", "rain")["compared"]
    assert [(side["hashtag"], side["query"], side["posts"]) for side in sides] == [
        (None, "sandbags", 3),
        ("rain", "sandbags", 1),
    ]
    assert has(sides[1], "since until texts") and has(
        sides[1]["concepts"][0], "concept score count other_count"
    )
    assert printed("hashtags")["hashtags"][0].items() >= {"hashtag": "riverwatch", "posts": 4}.items()
    assert has(printed("hashtags", "--rising")["hashtags"][0], "hashtag posts posts_before score")
    assert columns("search", "bridge").startswith(POST)
    assert columns("concepts", "riverwatch").startswith(f"hashtag {CONCEPT} ranking")
    assert columns("concepts", "rain", "--compare", "riverclub") == "hashtag concept score count other_count"
    assert columns("hashtags", "--rising").startswith("hashtag posts posts_before score")
    assert tkr("search", "bridge", "--hashtag", "riverwach", "--json").lines == []

    reader = ("--reader", models / "reader")
    assert tkr("answer", QUESTIONS, "-o", "a.jsonl", *reader).status == 0
    assert has(json.loads(Path("a.jsonl").read_text().splitlines()[0]), ANSWER)
    assert has(printed("evaluate", "a.jsonl", QUESTIONS), "questions bleu_1 meteor rouge_l exact_match f1")
    [best, *_] = printed("ask", "Who opened the bridge?", "--min-score", 0, *reader)["answers"]
    assert has(best, "answer score") and has(best["posts"][0], EVIDENCE)
    assert printed("reindex", "--workers", 1) == {"posts": 6}
    assert printed("forget", "6", "absent")["removed"] == 1


def test_released_routes(spawn_tkr, store, models):
    process = spawn_tkr("serve", "--port=0", "--reader", models / "reader", "--device=cpu")
    [url] = re.findall(r"http://127\.0\.0\.1:\d+", process.stderr.readline())
    period = {"since": "2025-03-01", "until": "2025-03"}
    with httpx.Client(base_url=f"{url}/api", timeout=120, trust_env=False) as api:

        def get(path, **parameters):
            return api.get(path, params=parameters | period).raise_for_status().json()

        summary = get("/concepts/RiverWatch", k=2, examples=1, query="sandbags")
        assert has(summary, f"{SUMMARY} related") and has(summary["concepts"][0], f"{CONCEPT} examples")
        assert len(get("/search", hashtag="riverwatch", concept="larkfield school", limit=1)["posts"]) == 1
        assert get("/hashtags", prefix="ra", query="school", limit=5)["hashtags"][0]["hashtag"] == "rain"
        found = get("/search", query="sandbags", hashtag="riverwatch", distinct=True, limit=5)["posts"]
        assert len(found) == 2 and has(found[0], POST)
        assert get("/search", query="#riverwach")["posts"] == []
        timeline = get("/timeline", hashtag="riverwatch", query="school", interval="month")
        assert (timeline["interval"], timeline["periods"]) == ("month", [{"period": "2025-03", "posts": 3}])
        missing = api.get("/search", params={"hashtag": "riverwach"})
        assert (missing.status_code, missing.json()["near"][0]) == (404, "riverwatch")

        record = json.loads(QUESTIONS.read_text().splitlines()[0])
        answer = api.post("/answer", json=record | {"min_score": 0}).json()
        assert has(answer, ANSWER) and (answer["qid"], answer["answer"]) == ("a", "Ilsa Brandwick")
        asked = {"question": record["question"], "hashtag": "riverwatch", "limit": 1, "min_score": 0}
        [best] = api.post("/ask", json=asked | period).json()["answers"]
        assert has(best["posts"][0], EVIDENCE)
        health = api.get("/health").json()
        assert has(health, "status error waiting posts hashtags settled") and health["model"] == "ready"
