import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tkr_search.answering.questions import Question
from tkr_search.indexing.errors import TkrError
from tkr_search.web.queues import Overloaded, QuestionQueue

ASKED = {"question": "Which river rose?", "tweet": "🌊 The River Tarrow rose again #OsselbyFlood"}
JSON = {"Content-Type": "application/json"}


def waiting(api):
    return api.get("/api/health").json()["waiting"]


def test_answer_matches_the_command(api, tkr, tmp_path, example_store, tiny_encoder):
    line = ASKED | {"id": "q7", "answer": "Tarrow"}
    (tmp_path / "q.jsonl").write_text(json.dumps(line))
    printed = tkr(
        "answer", "q.jsonl", "--store", example_store, "--reader", tiny_encoder, "--device=cpu"
    ).json
    served = api.post("/api/answer", json=line).json()
    assert served["answer"] and served["qid"] == "q7"
    assert served == printed


def test_ask_matches_the_command(api, tkr, example_store, tiny_encoder):
    options = ["--hashtag=OsselbyFlood", "--until=2025-03-05", "--min-score=0", "--device=cpu", "--json"]
    printed = tkr(
        "ask", "Which river rose?", "--store", example_store, "--reader", tiny_encoder, *options
    ).json
    body = {"question": "Which river rose?", "hashtag": "OsselbyFlood", "until": "2025-03-05", "min_score": 0}
    served = api.post("/api/ask", json=body).json()
    assert served["answers"] and served == printed


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("answer", "{", 422, "not valid JSON"),
        ("answer", "[]", 422, "`body`"),
        ("answer", {"tweet": "x"}, 422, "`question`"),
        ("answer", {"question": " "}, 422, "no question"),
        ("answer", {"question": "x" * 2001}, 422, "2,000"),
        ("answer", ASKED | {"min_score": float("nan")}, 422, "`min_score`"),
        ("ask", {"question": "Who?", "twet": "x"}, 422, "`twet`"),
        ("ask", {"question": "Who?", "tweet": " "}, 422, "is empty"),
        ("ask", ASKED | {"hashtag": "osselbyflood"}, 422, "narrow a search"),
        ("ask", {"question": "Who?", "since": "\ud83d"}, 422, "`since`"),
        ("ask", {"question": "Who?", "hashtag": "oselbyflood"}, 404, "#osselbyflood"),
    ],
)
def test_bad_questions(api, route, body, status, cause):
    response = api.post(
        f"/api/{route}", content=body if isinstance(body, str) else json.dumps(body), headers=JSON
    )
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_half_an_emoji_is_answered(api):
    body = json.dumps({"question": "Which river \ud83d?", "tweet": "The Tarrow \ud83d #OsselbyFlood"})
    [answer] = api.post("/api/ask", content=body, headers=JSON).json()["answers"]
    assert answer["posts"][0]["text"] == "The Tarrow \ufffd #OsselbyFlood"


def test_overload_is_refused_while_lookups_go_on(serve, held_model, wait_until):
    api = serve(load=held_model, capacity=2)
    with ThreadPoolExecutor() as clients:
        accepted = [clients.submit(api.post, "/api/answer", json=ASKED | {"qid": qid}) for qid in "ab"]
        wait_until(lambda: waiting(api) == 2)
        refused = api.post("/api/ask", json=ASKED)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
        assert "try again" in refused.json()["error"]
        assert api.get("/api/health").json()["model"] == "loading"
        assert api.get("/api/concepts/osselbyflood").json()["concepts"]
        held_model.release()
        assert [each.result().json()["qid"] for each in accepted] == ["a", "b"]
    assert api.get("/api/health").json()["model"] == "ready"


def test_one_bad_question_does_not_fail_its_batch(serve, held_model, answerer, wait_until, monkeypatch):
    consider, batches = answerer.consider, []

    def faulty(asked):
        batches.append(len(asked))
        if any(question.qid == "bad" for question in asked):
            raise RuntimeError("private detail")
        return consider(asked)

    monkeypatch.setattr(answerer, "consider", faulty)
    api = serve(load=held_model)
    with ThreadPoolExecutor() as clients:
        sent = [
            clients.submit(api.post, "/api/answer", json=ASKED | {"qid": qid}) for qid in ("a", "bad", "c")
        ]
        wait_until(lambda: waiting(api) == 3)
        held_model.release()
    assert [each.result().status_code for each in sent] == [200, 500, 200]
    assert "private detail" not in sent[1].result().json()["error"]
    assert batches == [3, 1, 1, 1]


def test_a_client_that_leaves_gives_up_its_place(serve, held_model, wait_until):
    api = serve(load=held_model, capacity=1)
    leaver = http.client.HTTPConnection(api.base_url.host, api.base_url.port)
    leaver.request("POST", "/api/answer", json.dumps(ASKED), JSON)
    wait_until(lambda: waiting(api) == 1)
    leaver.close()
    wait_until(lambda: waiting(api) == 0)
    held_model.release()
    assert api.post("/api/answer", json=ASKED).status_code == 200


def test_a_failed_load_is_reported(serve, held_model, wait_until):
    held_model.fault = MemoryError("no room")
    api = serve(load=held_model)
    with ThreadPoolExecutor() as clients:
        early = clients.submit(api.post, "/api/answer", json=ASKED)
        wait_until(lambda: waiting(api) == 1)
        held_model.release()
    for response in (early.result(), api.post("/api/ask", json=ASKED), api.get("/api/health")):
        assert response.status_code == 503 and "retry-after" not in response.headers
        assert "did not load. MemoryError: no room" in response.json()["error"]
    assert api.get("/api/concepts/osselbyflood").status_code == 200


def test_a_search_fills_more_of_the_queue_and_closing_refuses_the_rest(held_model):
    queue = QuestionQueue(held_model, capacity=11)
    accepted = [queue.submit(Question("1", "Who?", tweet)) for tweet in (None, "A post")]
    with pytest.raises(Overloaded):
        queue.submit(Question("3", "Who?", "A post"))
    queue.close()
    for answers in accepted:
        with pytest.raises(TkrError, match="stopping"):
            answers.result()
