import json
import pickle
from dataclasses import asdict

import pytest
import torch
from safetensors.torch import load_file

from scripts import build_reader, fit_judge, fit_router
from scripts.build_related_words import related_words
from tests.benchmarks.conftest import call
from tests.conftest import EXAMPLES
from tkr_search import Answerer, Corpus
from tkr_search.answering import intent, judge, route
from tkr_search.indexing.errors import TkrError
from tkr_search.models.runtime import Runtime
from tkr_search.models.saved import SHIPPED
from tkr_search.models.search_models import SearchModels
from tkr_search.training.reader_examples import read_topic_questions

QUESTIONS = EXAMPLES / "questions.jsonl"


def test_the_last_stage_is_the_one_that_the_shipped_reader_records(tmp_path):
    shipped = json.loads((SHIPPED / "reader/tkr.json").read_text())
    *_, recipe = map(asdict, build_reader.stages(tmp_path).values())
    assert recipe.pop("encoder") == shipped["encoder"]
    assert recipe.pop("settings") | {"calibration": 0} == shipped["settings"] | {"calibration": 0}
    del recipe["start_from"]
    assert recipe.items() <= shipped["training"].items()
    assert len(read_topic_questions(build_reader.TOPIC_QUESTIONS)) == 902


def test_a_reader_is_built_in_three_stages_and_resumes(tiny_encoder, example_store, tmp_path, monkeypatch):
    topic = {"hashtag": "OsselbyFlood", "question": "Which river is this?", "answers": ["River Tarrow"]}
    (tmp_path / "topics.jsonl").write_text(json.dumps(topic))
    monkeypatch.setattr(build_reader, "TOPIC_QUESTIONS", tmp_path / "topics.jsonl")
    command = [QUESTIONS, example_store, tmp_path, "--encoder", tiny_encoder, "--max-steps"]
    assert len(call("scripts.build_reader", [*command, 3]).splitlines()) == 4

    folders = [tmp_path / name for name in ("stage-1", "stage-2", "stage-3", "reader")]
    manifests = [json.loads((folder / "tkr.json").read_text()) for folder in folders]
    assert [each["settings"]["concept_answers"] for each in manifests] == [False, False, True, True]
    whole, _, sampled, _ = (each["training"] for each in manifests)
    assert 0 < sampled["questions"] < whole["questions"]
    assert (
        sampled["windows"] >= sampled["questions"] + 6
    )  # the topic's three posts that say, and three others

    first, second, third, built = (load_file(folder / "weights.safetensors") for folder in folders)
    for name, weight in built.items():
        wanted = third[name] if name.startswith("fusion.") else (second[name] + third[name]) / 2
        assert torch.allclose(weight, wanted, atol=1e-5)
        assert torch.allclose(first[name], third[name], atol=0.01)  # no stage starts anew
    assert not torch.equal(built["pointer.weight"], third["pointer.weight"])
    tweet = "The river is high"
    assert Answerer(reader=folders[-1], int8=False).answer("What is high?", tweet).answer in tweet

    (folders[2] / "tkr.json").unlink()
    assert len(call("scripts.build_reader", [*command, 3]).splitlines()) == 2
    again = load_file(folders[-1] / "weights.safetensors")
    assert all(torch.equal(again[name], built[name]) for name in built)
    with pytest.raises(TkrError, match="other arguments"):
        call("scripts.build_reader", [*command, 4])


def test_the_judge_is_fitted_to_what_the_readers_find(example_store, tmp_path, monkeypatch):
    tweet = "It is over the bridge again #OsselbyFlood"
    records = [
        {"kind": "fact", "question": "Who is the mayor of Osselby?", "answers": ["Brandwick"]},
        {"kind": "none", "question": "Who is the mayor of Kelvermoor?", "answers": []},
        {"kind": "background", "question": "Which river is this?", "answers": ["Tarrow"], "tweet": tweet},
    ]
    shipped = judge.shipped_judge().models
    monkeypatch.setattr(fit_judge, "question_sets", lambda *_: [("own", Corpus(example_store), records)])
    monkeypatch.setattr(judge, "FILE", tmp_path / "judge.json")
    call("scripts.fit_judge", [tmp_path, example_store, tmp_path / "kept"])
    fitted = judge.Judge(json.loads(judge.FILE.read_text()))
    assert {"own post", "one reader: stated, search", "two readers: stands, around a post"} <= set(
        fitted.models
    )
    assert set(fitted.models) <= set(shipped)
    (_, mayor), (_, absent), _ = pickle.loads((tmp_path / "kept/own.pickle").read_bytes())
    best, doubtful = (fitted.verdicts(each)[0] for each in (mayor, absent))
    assert "Brandwick" in best.candidate.answer and best.score > doubtful.score


def test_the_router_is_fitted_to_its_examples(tmp_path, monkeypatch):
    for name in ("kinds.tsv", "intents.tsv", "periods.tsv"):
        header, *rows = (fit_router.EXAMPLES / name).read_text().splitlines()
        (tmp_path / name).write_text("\n".join([header, *rows[:: 1 + len(rows) // 300]]))
    monkeypatch.setattr(fit_router, "EXAMPLES", tmp_path)
    monkeypatch.setattr(route, "FILE", tmp_path / "router.json.gz")
    monkeypatch.setattr(intent, "FILE", tmp_path / "intent.json.gz")
    fit_router.main()
    models = SearchModels(Runtime(int8=True))
    asked = intent.intent("How many tweets mention ferries?", models)
    assert (asked.scope, [each.text for each in asked.parts]) == ("counts", ["ferries"])
    found = route.routes(["Did the ferry sink?", "Who is the captain?"], models)
    assert [each.kind for each in found] == ["yes_no", "fact"]


def test_related_words_are_those_near_in_meaning():
    table = related_words(["doctor", "physician", "banana"], SearchModels(Runtime(int8=True)).embedder)
    assert table == {"doctor": "physician", "physician": "doctor"}
