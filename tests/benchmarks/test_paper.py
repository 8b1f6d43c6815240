import json
import sys

import pytest

from benchmarks.baselines.untrained import extractive_upper_bound, query_matching
from benchmarks.paper.__main__ import main
from tests.conftest import EXAMPLES
from tkr_search.answering.questions import question_from


@pytest.fixture
def paper(tmp_path, example_store, tiny_encoder, monkeypatch, capsys):
    """Runs the command on the example questions, and gives the cells of each row that it prints."""
    questions = [json.loads(line) for line in (EXAMPLES / "questions.jsonl").read_text().splitlines()]
    for part in ("train", "dev"):
        (tmp_path / f"{part}.json").write_text(json.dumps(questions))

    def run(*options):
        arguments = ["paper", tmp_path, example_store, tmp_path / "runs", "--encoder", tiny_encoder, *options]
        monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
        main()
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
        return {row[0]: row[1:] for row in rows}

    return run


def test_experiments_share_their_runs_and_only_other_settings_train_anew(paper, tmp_path):
    def readers():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/reader-*/tkr.json")}

    first = paper("--only", "figure-4", "-k", 2, 8)
    trained = readers()
    assert sorted(json.loads(path.read_text())["settings"]["k"] for path in trained) == [2, 8]
    assert (tmp_path / "runs/figure-4.png").read_bytes().startswith(b"\x89PNG")

    second = paper("--only", "table-3", "--rows", "Extractive upper bound", "BiDAF")
    assert readers() == trained
    assert second["TKR"] == first["k = 8"]
    assert " to " in second["BiDAF"][0] and second["BiDAF"][-1] == "– / 31.6 / 38.9"
    assert second["Extractive upper bound"][1].startswith("+")

    paper("--only", "table-7", "--thresholds", 0.6, "--epochs", 1)
    assert len(readers()) == 3


def test_the_untrained_baselines_pick_the_span_most_like_the_answer_or_the_question():
    tweet = "Ilsa Brandwick opened the new bridge today"
    asked = question_from(
        {"question": "Who opened the new bridge?", "tweet": tweet, "answer": "Brandwick"}, 1
    )
    assert (extractive_upper_bound(asked), query_matching(asked)) == ("Brandwick", "opened the new bridge")
