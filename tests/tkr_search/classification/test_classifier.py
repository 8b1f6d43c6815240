import json
import random

import pytest
from sklearn.metrics import accuracy_score, f1_score

from tkr_search.evaluation.label_scores import accuracy, macro_f1, marginal_performance
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions
from tkr_search.labelling.labelled_posts import read_labelled

THINGS = "bridge river school shelter road launch town water rain night".split()
ROWS = [
    f"{a} {b} is {state},{label}"
    for a in THINGS
    for b in THINGS
    for state, label in (("open", "good"), ("closed", "bad"))
]


@pytest.mark.parametrize("rank", [0, 4])
def test_a_trained_classifier_labels_new_posts(tkr, tiny_encoder, tmp_path, rank):
    (tmp_path / "labelled.csv").write_text("\n".join(["tweet,mood", *ROWS]))
    options = ("--encoder", tiny_encoder, "--lora-rank", rank, "--learning-rate", 0.005, "--max-steps", 120)
    report = tkr("train", "classifier", "labelled.csv", "-o", "c", *options, "--json").json
    assert (report["labels"], report["accuracy"], report["macro_f1"]) == (["bad", "good"], 100, 100)
    (tmp_path / "new.csv").write_text("id,text\n007,the bridge is open\n8,\n9,=town road is closed\n")
    run = tkr("classify", "new.csv", "--model", "c", "--json")
    assert [(line["id"], line["label"]) for line in run.lines] == [("007", "good"), ("9", "bad")]
    assert all(0.5 < line["score"] <= 1 for line in run.lines) and "line 3" in run.err
    assert ",'=town road" in tkr("classify", "new.csv", "--model", "c", "--csv").out
    assert "no classifier" in tkr("classify", "new.csv", "--model", tiny_encoder).error
    tkr("index", "new.csv", "--workers", 1, "--all-languages")
    assert "on 2 posts" in tkr("classify", "--model", "c", "--store-as", "mood").err
    assert [
        post["id"] for post in tkr("export", "--where", "mood=bad", "--where", "mood_score>0.5").lines
    ] == ["9"]
    manifest = tmp_path / "c" / "tkr.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    assert "upgrade" in tkr("classify", "new.csv", "--model", "c").error


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nopen,1.0\nlost,NA\nclosed,no\nshut,NO\n",
        "My survey\n\nTweet ID;Airline Sentiment;Text\r\n1;1;open\r\n\r\n2; no ;closed\r\n"
        "3;;lost\r\n4;No;shut\r\n",
        '{"id": 1, "text": "open", "mood": 1.0}\n{"text": "closed", "mood": "no"}\n'
        '{"text": "shut", "mood": "no"}\n',
    ],
)
def test_labelled_files_as_people_save_them(tmp_path, content):
    path = tmp_path / ("f.jsonl" if content[0] == "{" else "f.csv")
    path.write_text(content)
    assert read_labelled(path, ReadOptions()) == [("open", "1"), ("closed", "no"), ("shut", "no")]


def test_a_doubtful_label_column_must_be_named(tmp_path):
    (path := tmp_path / "f.csv").write_text("text,stance,sentiment\nopen,for,good\n")
    with pytest.raises(TkrError, match=r"stance, sentiment.*--label-column"):
        read_labelled(path, ReadOptions())
    assert read_labelled(path, ReadOptions(), "Stance") == [("open", "for")]
    with pytest.raises(TkrError, match="mood"):
        read_labelled(path, ReadOptions(), "mood")


def test_scores_agree_with_scikit_learn_and_the_papers_table():
    dice = random.Random(0)
    said, true = dice.choices("abc", k=200), dice.choices("bcd", k=200)
    assert accuracy(said, true) == pytest.approx(100 * accuracy_score(true, said))
    assert macro_f1(said, true) == pytest.approx(100 * f1_score(true, said, average="macro"))
    assert marginal_performance(89.0, 85.2) == pytest.approx(25.7, abs=0.05)
    assert marginal_performance(99, 100) is None
