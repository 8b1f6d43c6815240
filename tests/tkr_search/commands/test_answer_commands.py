import json
import os

import pytest

from tests.conftest import EXAMPLES
from tkr_search import Corpus, answerer
from tkr_search.answering.examiner import Examiner

QUESTIONS = EXAMPLES / "questions.jsonl"


@pytest.fixture
def answer(tkr, tiny_encoder):
    return lambda *arguments: tkr("answer", *arguments, "--reader", tiny_encoder)


def test_each_line_gets_a_line_and_bad_ones_an_error(answer, tmp_path, example_store):
    lines = [
        '{"qid": 1290000000000000001, "Question": "Who?", "Tweet": "Ada  did #OsselbyFlood"}',
        "{broken",
        '{"id": "b", "tweet": "no question"}',
        '{"question": "What?", "text": ["not text"]}',
        '{"question": "What burst its banks?"}',
        '{"question": "What?", "text": "\\ud83d ..."}',
        json.dumps({"question": "Why " * 400, "tweet": "because " * 900}),
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(lines))
    before = example_store.read_bytes()
    answers = answer("q.jsonl", "--store", example_store).lines
    assert [each["qid"] for each in answers] == ["1290000000000000001", "2", "b", "4", "5", "6", "7"]
    assert ["error" in each for each in answers] == [False, True, True, True, False, False, False]
    assert all(each.keys() >= {"answer", "score", "start", "end", "topics", "concepts"} for each in answers)
    assert answers[0]["topics"] == [{"hashtag": "osselbyflood", "source": "hashtag", "posts": 22}]
    assert answers[4]["posts"][0]["text"] and answers[6]["answer"]
    assert example_store.read_bytes() == before


def test_questions_come_as_tables_too(answer, tmp_path):
    import pandas

    table = pandas.read_json(QUESTIONS, lines=True, dtype=False)
    table.to_csv(tmp_path / "q.csv", sep=";", index=False)
    table.to_parquet(tmp_path / "q.parquet")
    assert answer("q.csv").lines == answer("q.parquet").lines == answer(QUESTIONS).lines


def test_a_misspelt_text_column_is_an_error_not_a_search(answer, example_store):
    lines = answer(QUESTIONS, "--text-column", "twet", "--store", example_store).lines
    assert all("--text-column" in line["error"] for line in lines)


def test_min_score_abstains(answer):
    assert {each["answer"] for each in answer(QUESTIONS, "--min-score", 1).lines} == {None}


def test_a_submission_holds_the_same_answers(answer):
    expected = [{"qid": line["qid"], "Answer": line["answer"]} for line in answer(QUESTIONS).lines]
    assert json.loads(answer(QUESTIONS, "--submission").out) == expected


def test_update_pool_adds_the_tweets(answer, tmp_path):
    answers = answer(QUESTIONS, "--update-pool").lines
    assert Corpus(tmp_path / "tkr.db").stats().posts == 10
    assert answers[2]["topics"][0]["hashtag"] == "osselbyflood"


def test_an_interrupted_run_resumes_and_destroys_nothing(answer, tmp_path, monkeypatch):
    monkeypatch.setitem(answerer._CHUNK_AND_PART, "cpu", (4, 2))
    whole = answer(QUESTIONS).out
    (output := tmp_path / "a.jsonl").write_text("earlier work")
    assert "--overwrite" in answer(QUESTIONS, "-o", output).error
    assert "is an input" in answer(QUESTIONS, "-o", QUESTIONS, "--overwrite").error
    read, seen = Examiner.read, []

    def interrupted(self, gathered):
        seen.append(len(gathered))
        if len(seen) == 3:
            raise KeyboardInterrupt
        return read(self, gathered)

    monkeypatch.setattr(Examiner, "read", interrupted)
    assert answer(QUESTIONS, "-o", output, "--overwrite").status == 130
    assert output.read_text() == "earlier work"
    with (tmp_path / "a.jsonl.partial").open("a") as partial:
        partial.write('{"qid": "q5", "ans')
    output.unlink()
    assert "another run" in answer(QUESTIONS, "-o", output, "--min-score", 0.5).error
    assert "Resuming after 4" in answer(QUESTIONS, "-o", output, "--overwrite").err
    assert seen == [2] * 6 and output.read_text() == whole
    assert list(tmp_path.iterdir()) == [output]


def test_ask_prints_the_answer_in_its_post(tkr, tiny_encoder):
    arguments = ("ask", "Who?", "--tweet", "Ada", "--reader", tiny_encoder)
    [found] = tkr(*arguments, "--json").json["answers"]
    assert (found["answer"], found["posts"][0]["text"]) == ("Ada", "Ada")
    assert "[Ada]" in tkr(*arguments).out


def test_a_found_post_is_read_without_its_marker_and_links_but_marked_as_given(tkr, tiny_encoder):
    post = "RT @IlsaBrandwick: http://example.org/a river https://example.org/b"
    Corpus("one.db", create=True).add([post])
    options = ("--store", "one.db", "--reader", tiny_encoder, "--min-score", 0, "--json")
    [found] = tkr("ask", "Which river?", *options).json["answers"]
    [source] = found["posts"]
    assert (found["answer"], source["text"]) == ("river", post)
    assert (source["start"], source["end"]) == (post.index("river"), post.index(" https"))


def test_failures_get_one_line_that_says_what_to_do(tkr, answer, spawn_tkr, tmp_path):
    assert "absent.jsonl" in answer("absent.jsonl").error
    assert "tkr index" in answer(QUESTIONS, "--store", "absent.db").error
    assert (
        "tkr train reader"
        in tkr("answer", QUESTIONS, "--reader", "sentence-transformers/all-MiniLM-L6-v2").error
    )
    offline = spawn_tkr(
        "answer",
        QUESTIONS,
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "TKR_CACHE": str(tmp_path)},
    )
    errors = offline.communicate()[1]
    assert offline.returncode == 1 and "Traceback" not in errors
    assert errors.splitlines()[-1].startswith(
        "Error: Cannot load the model deepset/roberta-base-squad2; check"
    )
