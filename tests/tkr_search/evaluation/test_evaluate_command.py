import json

import pytest
import typer
from typer.testing import CliRunner

from tkr_search.commands.evaluate import evaluate
from tkr_search.evaluation import meteor, report
from tkr_search.indexing.errors import TkrError

GOLD = [
    {"qid": "a", "Answer": ["Teo Maravich", "Maravich"]},
    {"qid": "b", "Answer": ["Lantern Park"]},
    {"qid": "c", "Answer": ["61 years"]},
    {"qid": "d", "Answer": ["the Otters"]},
]
PERFECT = [{"qid": question["qid"], "answer": question["Answer"][0]} for question in GOLD]


@pytest.fixture(autouse=True)
def without_meteor(monkeypatch):
    monkeypatch.setattr(meteor, "_jar", lambda: None)


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(evaluate)

    def write(name, content):
        text = content if isinstance(content, str) else "".join(f"{json.dumps(row)}\n" for row in content)
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    def invoke(predictions, gold=None, against=None, as_json=True):
        arguments = [write("ours", predictions), write("gold", gold or json.dumps(GOLD))]
        arguments += ["--against", write("theirs", against)] if against else []
        result = CliRunner().invoke(app, arguments + ["--json"] * as_json, catch_exceptions=False)
        assert result.exit_code == 0
        return json.loads(result.stdout) if as_json else result.output

    return invoke


def test_missing_null_and_failed_predictions_score_zero_and_are_counted(run):
    failed = [{"qid": "b", "answer": None}, {"qid": "c", "answer": "61 years", "error": "too long"}]
    result = run([PERFECT[0], *failed, {"qid": "z", "answer": "stray"}])
    assert [result[metric] for metric in ("bleu_1", "rouge_l", "exact_match", "f1")] == [25] * 4
    assert [result[count] for count in ("questions", "missing", "unanswered", "unmatched")] == [4, 1, 2, 1]
    assert "coverage" not in result


def test_unavailable_meteor_is_null_with_the_reason(run):
    result = run(PERFECT, against=PERFECT)
    assert result["meteor"] is result["differences"]["meteor"] is None
    assert "extra" in result["meteor_unavailable"]


def test_a_submission_is_scored_by_its_first_answer(run):
    submission = [{"qid": "a", "Answer": "maravich"}, {"qid": "b", "Answer": ["Osselby", "Lantern Park"]}]
    assert run(json.dumps(submission))["exact_match"] == 25


def test_questions_without_ids_are_numbered_across_broken_lines(run):
    gold = '{"answer": "otters"}\n{"answer": \n{"question": "Why?"}\n{"answers": [{"text": "61"}]}\n'
    result = run([{"qid": "1", "answer": "otters"}, {"qid": 4, "answer": 61}], gold)
    assert (result["exact_match"], result["questions"], result["without_gold"]) == (100, 2, 2)


def test_questions_that_share_a_qid_are_all_scored(run):
    gold = [{"qid": "a", "answer": "otters"}, {"qid": "a", "answer": "rovers"}]
    in_order, single = run(gold, gold), run(gold[1:], gold)
    assert (in_order["f1"], in_order["questions"], in_order["repeated_qids"]) == (100, 2, 1)
    assert (single["f1"], single["missing"]) == (50, 0)


def test_every_question_of_tweetqa_dev_is_scored(run, shared_data):
    dev = (shared_data / "tweetqa" / "dev.json").read_text()
    result = run(dev, dev)
    assert (result["questions"], result["exact_match"]) == (len(json.loads(dev)), 100)


def test_coverage_takes_the_most_confident_first(run):
    wrong = {"qid": "a", "answer": "Pike", "score": 0.5}
    rows = run([wrong, PERFECT[1] | {"score": 0}, PERFECT[3] | {"score": 0.9}])["coverage"]
    assert [(row["coverage"], row["min_score"]) for row in rows] == [
        (25, 0.9),
        (50, 0.5),
        (75, 0),
        (100, None),
    ]
    assert [row["f1"] for row in rows] == pytest.approx([100, 50, 200 / 3, 50])


def test_a_comparison_pairs_by_qid_for_every_metric(run, monkeypatch):
    monkeypatch.setattr(report, "meteor_scores", lambda answers, _: [0.5 * bool(each) for each in answers])
    result = run(PERFECT, against=PERFECT[:0:-1])
    assert (result["against"]["bleu_1"], result["against"]["missing"]) == (75, 1)
    assert result["differences"]["bleu_1"] == {"difference": 25, "low": 0, "high": 75}
    assert (result["meteor"], result["differences"]["meteor"]["difference"]) == (50, 12.5)


def test_tables_show_scores_intervals_and_what_is_missing(run):
    printed = run([row | {"score": 0.5} for row in PERFECT], against=PERFECT[1:], as_json=False)
    for expected in ("100.0", "+0.0 to +75.0", "unavailable", "most confident", "scored zero: 1"):
        assert expected in printed


@pytest.mark.parametrize(
    ("predictions", "gold", "message"),
    [
        (PERFECT, [{"qid": "a", "Question": "Who?"}], "gold has no answers"),
        ([*PERFECT, PERFECT[1]], None, "ours, line 5 repeats the qid 'b'"),
        ([{"qid": "z", "answer": "otters"}], None, "no qid in common"),
        ('{"qid": "a", "answer": "x"}\n{"qid": "b", "ans', None, "line 2 cannot be read"),
        ("[]", None, "holds no predictions"),
    ],
)
def test_unusable_files_are_explained(run, predictions, gold, message):
    with pytest.raises(TkrError, match=message):
        run(predictions, gold)
