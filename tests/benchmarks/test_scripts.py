import json
from dataclasses import asdict

import pytest
import torch
from safetensors.torch import load_file

from scripts import build_reader, fit_trust
from tests.benchmarks.conftest import call
from tests.conftest import EXAMPLES
from tkr_search import Answerer
from tkr_search.answering import trust
from tkr_search.indexing.errors import TkrError
from tkr_search.models.saved import SHIPPED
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


def test_trust_is_fitted_for_the_signs_that_answers_have(example_store, tmp_path, monkeypatch):
    shipped = json.loads(trust.FILE.read_text())["models"]
    tweet = "It is over the bridge again #OsselbyFlood"
    files = {
        "about.jsonl": [("Which river is this?", "Tarrow", tweet), ("Which town is this?", "Osselby", tweet)],
        "corpus.jsonl": [("Who is the mayor of Osselby?", "Brandwick"), ("Who won the cup?", "Otters")],
        "yes.jsonl": [("Did Cobbler's Bridge collapse?", "yes"), ("Did the River Tarrow flood?", "yes")],
    }
    for name, rows in files.items():
        records = (
            {"topic": asked, "kind": "fact", "question": asked, "answers": [said], "tweet": "".join(post)}
            for asked, said, *post in rows
        )
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
    trust.probability("post", {})  # so that the shipped models are the ones remembered
    monkeypatch.setattr(trust, "FILE", tmp_path / "trust.json")
    monkeypatch.setattr(fit_trust, "YES_OR_NO", tmp_path / "yes.jsonl")
    call("scripts.fit_trust", [example_store, QUESTIONS, tmp_path / "about.jsonl", tmp_path / "corpus.jsonl"])
    fitted = json.loads(trust.FILE.read_text())["models"]
    assert {name: set(own) for name, own in fitted.items()} == {
        name: set(own) for name, own in shipped.items()
    }
    assert fitted["topic"]["support"] >= 0 >= fitted["topic"]["idle"]
