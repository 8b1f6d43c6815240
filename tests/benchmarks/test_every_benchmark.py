"""Each benchmark on a tiny invented input. No test looks at a time."""

import gzip
import json
import os
import random
import re
import subprocess
import sys
import threading
from contextlib import nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pandas
import pytest

from benchmarks.speed.release import LATEST, Release
from tests.conftest import EXAMPLES, ROOT
from tkr_search import Corpus
from tkr_search.training.recipes import PRETRAINING_PRESETS, READER_PRESETS, split_by_text

POSTS = EXAMPLES / "posts.jsonl"
QUESTIONS = [json.loads(line) for line in (EXAMPLES / "questions.jsonl").read_text().splitlines()]
TOPICS = {
    "OsselbyFlood": "river bridge sandbags shelter rain boats",
    "VardenCup": "goal referee penalty striker stadium keeper",
    "PetrelLaunch": "rocket comet orbit probe countdown satellite",
}
MAYOR = {"question": "Who is the mayor of Osselby?", "answers": ["Ilsa Brandwick", "Brandwick"]}


def topic_posts(each):
    """Posts whose words tell their topic."""
    dice = random.Random(0)
    template = "We all talked about the {} and the {} for {} minutes today"
    return [
        {"id": f"{topic}{at}", "text": template.format(*dice.sample(words.split(), 2), at), "event": topic}
        for topic, words in TOPICS.items()
        for at in range(each)
    ]


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.writelines(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)
    return path


def line(lines, opening):
    """The rest of the first line that opens so."""
    return next(each.removeprefix(opening).strip() for each in lines if each.startswith(opening))


def figure(lines, opening):
    return float(re.search(r"[-+]?\d+(\.\d+)?", line(lines, opening))[0])


@pytest.fixture
def tweetqa(tmp_path):
    rows = [
        {"qid": each["id"], "Question": each["question"], "Tweet": each["tweet"], "Answer": [each["answer"]]}
        for each in QUESTIONS[:3]
    ]
    for part in ("train", "dev"):
        (tmp_path / f"{part}.json").write_text(json.dumps(rows))
    return tmp_path


@pytest.fixture
def history():
    if subprocess.run(["git", "cat-file", "-e", LATEST], cwd=ROOT, capture_output=True).returncode:
        pytest.skip(f"needs commit {LATEST} in the checkout")


def test_every_benchmark_is_run_by_a_test_and_cited_by_a_page():
    programs = {
        ".".join(path.relative_to(ROOT / "benchmarks").with_suffix("").parts).removesuffix(".__main__")
        for path in (ROOT / "benchmarks").rglob("*.py")
        if "__main__" in path.read_text()
    }
    rivals = {"baselines.one_by_one", "baselines.bertopic_topics"}  # which `speed` and `themes` run
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert programs - rivals == set(re.findall(r'\brun\(\s*"(\w+)"', Path(__file__).read_text()))
    assert programs - rivals == set(re.findall(r"python -m benchmarks\.(\w+)", manual))


def test_answers(run, example_store, tmp_path):
    background = {"question": "Which river is this?", "tweet": "It is over the bridge again #OsselbyFlood"}
    records = [background | {"answers": ["Tarrow"], "kind": "background"}, MAYOR | {"kind": "fact"}]
    records.append(MAYOR | {"answers": [], "kind": "none"})
    lines = run("answers", example_store, write(tmp_path / "questions.jsonl", records))
    assert line(lines, "default:").startswith(
        "background 100.0 fact 100.0 none 0.0 all 66.7 right when sure 66.7"
    )
    assert line(lines, "default from a score of 0.5:") == "answers 100.0, right 66.7"
    assert all(
        "fact 100.0" in line(lines, f"{each}:")
        for each in ("first-reader", "second-reader", "no-concepts", "fast")
    )


def test_agreement_of_sqlite_and_elasticsearch(run, new_location, tmp_path, without_processes):
    spanish = {"text": "El puente se ha caído y el río sigue subiendo esta noche #OsselbyFlood", "lang": "es"}
    posts = write(tmp_path / "posts.jsonl", [*POSTS.read_text().splitlines(), spanish])
    lines = run("agreement", posts, new_location("sqlite"), new_location("elasticsearch"))
    compared, identical, exact = map(int, re.findall(r"\d+", lines[-1]))
    assert compared == identical == exact > 20


def test_ask(run, tweetqa):
    with Corpus(store := tweetqa / "store.db", create=True) as corpus:
        corpus.index(tweetqa / "dev.json")
    lines = run("ask", tweetqa / "dev.json", store)
    assert line(lines, "BM25 without stop words") == "recall at 1: 100.0%, at 10: 100.0%"
    assert line(lines, "tkr-search recall").endswith("at 10: 100.0%")
    assert figure(lines, "its best post, stock reader BLEU-1") > 50 < figure(lines, "tkr-search BLEU-1")


def test_briefs(run, tmp_path, without_processes):
    references = [{"event": topic, "reference": [words, "unheard " * 6]} for topic, words in TOPICS.items()]
    posts = write(tmp_path / "posts.jsonl", topic_posts(10))
    topic, words = next(iter(TOPICS.items()))
    developments = [{"all_of": [words.lower().split()]}, {"all_of": [["unheard"]]}]
    nuggets = write(tmp_path / "nuggets.jsonl", [{"event": topic, "nuggets": developments}])
    lines = run("briefs", posts, write(tmp_path / "references.jsonl", references), posts, nuggets)
    assert line(lines, f"{topic}:").startswith("1 of 2 developments")
    for method in ("at random", "most shared", "LexRank"):  # all ten posts fit, and tell half of the words
        assert line(lines, method).startswith("ROUGE-1 50.0 (50.0 to 50.0)")
    assert 0 < figure(lines, "tkr brief ROUGE-1") <= 50
    assert line(lines, "tkr brief of 30 posts")


def test_estimates_tell_a_good_classifier_from_chance(run, tmp_path):
    moods = {"late": "negative", "lovely": "positive"}
    rows = [
        {"text": f"{word} ferry {at}", "airline_sentiment": mood}
        for at in range(200)
        for word, mood in moods.items()
    ]
    pandas.DataFrame(rows).to_csv(tmp_path / "airlines.csv")
    lines = {line.split()[0]: line for line in run("estimates", tmp_path / "airlines.csv", 3, 60)}
    good, chance = (float(lines[name].split("by")[1].split("%")[0]) for name in ("good", "chance"))
    assert "held 100.0%" in " ".join(lines["good"].split()) and good > 50 > 10 > chance


def test_extractor(run, tmp_path):
    known, wrong = "I cannot wait for Christmas\tChristmas", "Watching the World Cup at the pub\tat the"
    lines = run(
        "extractor", write(tmp_path / "train.tsv", [known]), write(tmp_path / "test.tsv", [known, wrong])
    )
    assert lines == ["all 50.0% of 2", "unseen phrases 0.0% of 1"]


def test_gpu_on_a_cpu(run):
    lines = run("gpu", "--device", "cpu", "--questions", 8, "--steps", 60, "--layers", 1)
    assert figure(lines, "distance from the CPU's probabilities:") < 0.001
    assert int(line(lines, "60 training steps:").split()[-1]) > 50


def test_hidden_hashtag_with_elasticsearch(run, tmp_path, elasticsearch_url):
    posts = [f"{each['text']} #{each['event']}" for each in topic_posts(50)]
    lines = run(
        "hidden_hashtag", write(tmp_path / "posts.jsonl", [{"text": t} for t in posts]), elasticsearch_url
    )
    assert lines[0].startswith("3 hashtags") and len(lines) == 6
    for method in ("tkr-search", "the paper's recipe, literally", "c-TF-IDF", "significant_terms"):
        assert figure(lines, method) > 90


def test_knowledge(run, tweetqa, example_store):
    lines = run("knowledge", tweetqa / "dev.json", example_store)
    assert lines[-1] == "100.0% of 3 questions get knowledge: {'hashtag': 3}"
    assert "river tarrow" in line(lines, "hashtag:")


def test_load(run, example_store):
    lines = run("load", example_store, "--seconds", 0.5, "--clients", 2)
    for kind in ("answer", "ask", "look-up, idle", "look-up, busy"):
        assert figure(lines, f"{kind} 200") >= 1


def test_node_loss_on_one_elasticsearch_node(run, new_location, example_store, tmp_path, monkeypatch):
    """The node is not really killed. The posts come through a pipe, whose second half waits for the kill."""
    url, _, name = new_location("elasticsearch").rpartition("/")
    killed, posts = threading.Event(), POSTS.read_text().splitlines(keepends=True)
    cluster = SimpleNamespace(urls=[url], stop_node=lambda _: killed.set())
    monkeypatch.setattr("benchmarks.node_loss.Cluster", lambda **_: nullcontext(cluster))
    monkeypatch.setattr("benchmarks.node_loss._STORE_NAME", name)
    os.mkfifo(pipe := tmp_path / "posts.jsonl")

    def feed():
        with pipe.open("w", buffering=1) as file:
            file.writelines(posts[:100])
            killed.wait(120)
            file.writelines(posts[100:])

    threading.Thread(target=feed, daemon=True).start()
    lines = run("node_loss", pipe, example_store)
    hashtags = Corpus(example_store).stats().hashtags
    assert figure(lines, "Killed the master node after") >= len(posts) // 3 and killed.is_set()
    assert lines[-1].startswith(f"{hashtags} of {hashtags} hashtags have the same")


def test_paper(run, tweetqa, example_store, tiny_encoder, without_processes, monkeypatch):
    monkeypatch.setattr("tkr_search.evaluation.meteor.unavailable_reason", lambda: "Java is slow to start.")
    rows = ["Extractive upper bound", "Generative reader", "Knowledge Concat", "TKR on TweetBERT", "No LSTM"]
    models = ["--encoder", tiny_encoder, "--generative", tiny_encoder, "--pretraining-steps", 1]
    lines = run("paper", tweetqa, example_store, tweetqa / "runs", *models, "--epochs", 1, "--rows", *rows)
    assert all(0 <= figure(lines, f"| {row} |") <= 100 for row in rows)
    assert figure(lines, "| Extractive upper bound |") > 60
    assert line(lines, "| No LSTM |").endswith("| 68.4 / 64.5 / 70.3 |")


def test_reader(run, example_store, tmp_path):
    def held_out(tweet):
        spellings = (tweet + "!" * marks for marks in count())
        share = READER_PRESETS["default"].validation_share
        return next(each for each in spellings if split_by_text([each], str, share)[1])

    questions = [each | {"tweet": held_out(each["tweet"])} for each in QUESTIONS[:5]]
    lines = run("reader", write(tmp_path / "train.jsonl", questions), example_store)
    assert figure(lines, "the reader BLEU-1") > figure(lines, "stock BLEU-1") > 0
    assert figure(lines, "wording") > 0  # three of the answers are a handle or a hashtag
    assert line(lines, "5 have knowledge") and lines[-1].startswith("fifth 5")


def test_scale(run, tmp_path, without_processes):
    lines = run("scale", POSTS, tmp_path, "--posts", 400, "--added", 2, "--questions", 20)
    (posts, hashtags), (more_posts, more_hashtags) = (
        map(int, re.findall(r"\d+", each)[:2]) for each in lines[:2]
    )
    assert (posts, more_posts) == (40, 400) and more_hashtags > hashtags > 0
    assert Corpus(tmp_path / "grown.db").search(where="batch=probe")
    assert sum(each.startswith("2 posts added to") for each in lines) == 2
    assert lines[-1].startswith("20 questions answered")


def test_search(run, tmp_path):
    posts = topic_posts(15)
    relevant = [each["id"] for each in posts if "rocket" in each["text"]]
    write(tmp_path / "microblog_2031_posts.jsonl.gz", posts)
    write(tmp_path / "microblog_2031_queries.jsonl", [{"query": "rocket", "relevant": relevant}])
    lines = run("search", tmp_path, tmp_path / "trec")
    assert len(lines) == 7 and relevant
    assert all(f"2031: {100 * len(relevant) / 30:.1f} mean" in each for each in lines)


def test_segmentation(run, tmp_path):
    write(tmp_path / "corpus/posts.jsonl.gz", [{"text": "Wet again #rainyday @TownHall"}])
    rows = ["a post\tRainyDay\trainy day", "a post\tflood\tflood", "a post\tcantwait\tcan't wait"]
    write(tmp_path / "segmentation/stan_large_test.tsv", rows)
    lines = run("segmentation", tmp_path)
    assert "3 hashtags of STAN-large test; 2 tags of the corpus" in lines
    assert line(lines, "no split").startswith("33.3 33.3")
    assert line(lines, "tkr-search").split()[1] == "100.0"


def test_small_additions_to_elasticsearch(run, new_location, tmp_path):
    posts, store = write(tmp_path / "posts.jsonl", topic_posts(20)), new_location("elasticsearch")
    lines = run("small_additions", posts, store, "--sizes", 5, 20, "--added", 3, "--runs", 2)
    assert [each.split(":")[0] for each in lines] == ["5 posts", "20 posts"]
    assert {each.hashtag: each.posts for each in Corpus(store).hashtags()} == {"size5": 11, "size20": 26}


def test_speed_with_elasticsearch(
    run, tweetqa, tiny_encoder, new_location, history, without_processes, monkeypatch
):
    monkeypatch.setattr("benchmarks.speed.indexing._WRITERS", 1)  # within this process, one command at a time
    store, kept = new_location("elasticsearch"), tweetqa / "kept"
    options = ["--server", store, "--keep", kept, "--reader", tiny_encoder, "--rounds", 1]
    lines = run("speed", POSTS, tweetqa, *options)
    assert Corpus(store).stats() == Corpus(kept / "corpus.db").stats()
    assert line(lines, f"tkr index of {LATEST}") and line(lines, "significant_terms: median")
    assert line(lines, "one writer:").endswith("under the lock") and line(lines, "1 writers:")
    assert line(lines, "tkr concepts osselbyflood:") and line(lines, "tkr ask to the store:")
    for system in ("a_question_at_a_time", "released_tkr_answer", "tkr_answer_--fast"):
        assert list(pandas.read_json(kept / f"{system}.jsonl", lines=True).qid) == ["q1", "q2", "q3"]


def test_a_release_runs_its_own_code(tmp_path, history):
    release = Release(LATEST, tmp_path)
    measured = release.tkr("index", POSTS, "--store", release.store, "--json")
    assert json.loads(measured.output)["skipped"]["not_english"] == 2  # today's default keeps them
    assert measured.megabytes > 0
    with pytest.raises(SystemExit, match="no commit"):
        Release("no-such-commit", tmp_path)


def test_themes_beside_a_stand_in_for_bertopic(run, tmp_path, without_processes, monkeypatch):
    one_topic = SimpleNamespace(fit_transform=lambda texts: ([0] * len(texts), None))
    monkeypatch.setitem(sys.modules, "bertopic", SimpleNamespace(BERTopic=lambda: one_topic))
    posts = topic_posts(20)
    pandas.DataFrame(posts).rename(columns={"event": "negativereason"}).to_csv(tmp_path / "airlines.csv")
    events = write(tmp_path / "events.jsonl", posts)
    lines = run("themes", tmp_path / "airlines.csv", events, events)
    assert figure(lines, "events tkr index and themes AMI") > 50
    assert figure(lines, "airlines BERTopic AMI") == 0 and line(lines, "corpus tkr themes")
    assert figure(lines, "events k-means of 3 AMI") > 50


def test_the_sample_by_which_themes_are_judged(run, example_store):
    lines = run("themes", "--sample", example_store)
    largest = Corpus(example_store).themes().themes[0]
    at = lines.index(f"## {largest.name} ({largest.posts} posts)")
    assert [each.split(".")[0] for each in lines[at + 2 : at + 13]] == [*map(str, range(1, 11)), ""]


def test_tweetbert(run, tmp_path, tiny_encoder, without_processes, monkeypatch):
    monkeypatch.setitem(PRETRAINING_PRESETS, "v1", replace(PRETRAINING_PRESETS["v1"], encoder=tiny_encoder))
    posts = topic_posts(20)
    write(tmp_path / "corpus/posts.jsonl", posts)
    labelled = ["text,label", *(f"{each['text']},{each['event']}" for each in posts)]
    write(tmp_path / "classification/airline_sentiment.csv.gz", labelled)
    pairs = ["sentence1\tsentence2\tscore", *(f"rain {at}\triver {at}\t{at / 8}" for at in range(8))]
    for part in ("train", "dev", "test"):
        write(tmp_path / f"tasks/stsb_{part}.tsv.gz", pairs)
        write(tmp_path / f"tasks/wnut17_{part}.conll.gz", ["rain\tO\nin\tO\nOsselby\tB-place\n"] * 4)
    options = ["--tasks", "airline", "stsb", "wnut17", "--encoders", "bert", "v1", "--steps", 2]
    lines = run("tweetbert", tmp_path, tmp_path / "runs", *options, "--pretraining-steps", 1)
    rows = {(cells[1], cells[4]): cells[5:] for cells in (re.split(r" ?\| ?", each) for each in lines[2:])}
    assert list(rows) == [(task, name) for task in ("airline", "stsb", "wnut17") for name in ("bert", "v1")]
    assert all(" to " in cells[0] and bool(cells[1]) == (name == "v1") for (_, name), cells in rows.items())
    assert rows["airline", "v1"][3] == "89.0"
    record = json.loads((tmp_path / "runs/wnut17-v1/tkr.json").read_text())["training"]
    assert (record["encoder"], record["labels"]) == (str(tmp_path / "runs/v1"), ["place"])
