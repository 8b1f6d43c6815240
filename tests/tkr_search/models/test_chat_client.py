"""The chat client under each fault of a server."""

import threading

import pytest

from tests.tkr_search.answering.chat_mock import completion, failure, serving
from tkr_search.indexing.errors import TkrError
from tkr_search.models.chat import ChatClient, ChatError, PromptRefused

KEY = "sk-invented-0123"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("TKR_CHAT_KEY", f"{KEY}\n")
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": (waited := []).append}))
    return waited


def in_turn(*replies):
    """Gives these replies, and from then on the last."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def complete(server, prompt="Well?"):
    return ChatClient(server.url, "small").complete("Be brief.", prompt, {"type": "object"})


@pytest.mark.parametrize(
    ("typed", "path"),
    [("", "/v1"), ("/", "/v1"), ("/v1/ ", "/v1"), ("/v1/chat/completions", "/v1"), ("/api/v2", "/api/v2")],
)
def test_an_address_as_people_type_it(typed, path):
    assert ChatClient(f"http://localhost:1{typed}", "m").url == f"http://localhost:1{path}/chat/completions"


@pytest.mark.parametrize(
    ("url", "model", "cause"),
    [
        ("localhost:11434", "m", "whole address"),
        ("http://localhost:port", "m", "whole address"),
        ("http://me:secret@localhost", "m", "TKR_CHAT_KEY"),
        ("http://localhost", None, "--chat-model"),
        (None, "m", "--chat-url"),
    ],
)
def test_bad_settings_are_named(url, model, cause):
    with pytest.raises(TkrError, match=cause) as error:
        ChatClient(url, model)
    assert "secret" not in str(error.value)


def test_the_host_is_told_once_and_only_it_gets_the_key(caplog, monkeypatch):
    with serving(in_turn(completion("ok"))) as server, serving(in_turn(completion("proxied"))) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        client = ChatClient(server.url, "small")
        assert [client.complete("", "", {}).text for _ in "ab"] == ["ok", "ok"]
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert caplog.text.count(f"127.0.0.1:{server.server_port}") == 1
    assert client.usage == "The chat model used 214 tokens in 2 requests: 200 read and 14 written."


@pytest.mark.parametrize("status", [301, 307, 308])
def test_a_redirect_is_not_followed(status):
    with (
        serving(in_turn(completion("ok"))) as other,
        serving(in_turn(failure(status, Location=f"{other.url}/chat/completions"))) as server,
        pytest.raises(ChatError, match="redirects"),
    ):
        complete(server)
    assert other.requests == []


@pytest.mark.parametrize(
    ("reply", "told", "tries"),
    [
        (failure(401, f"Incorrect API key provided: {KEY[:9]}***"), "401. Check TKR_CHAT_KEY", 1),
        (failure(404, f"model 'small' not found for {KEY}\x1b[2J"), "'small' not found", 1),
        (failure(429, "insufficient_quota"), "insufficient_quota", 1),
        (failure(429, "daily limit", Retry_After=86400), "daily limit", 1),
        (failure(429, "yearly limit", Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), "yearly limit", 1),
        (failure(429, "slow down"), "slow down", 8),
        ((502, {}, b"<html>Bad gateway</html>"), "status 502", 4),
        (failure(500, "out of memory"), "out of memory", 4 + 5),
        (failure(400, "no such model"), "no such model", 1 + 5),
        ((200, {}, b"<html>Welcome</html>"), "no chat completion", 2),
        (completion("", "error"), "failed", 4),
        ((200, {}, {"choices": []}), "no chat completion", 2),
        ((200, {"Content-Length": 99}, b'{"choi'), "cannot be reached", 4),
    ],
)
def test_a_lasting_failure_is_told_without_the_key(reply, told, tries, caplog):
    with serving(in_turn(reply)) as server, pytest.raises(ChatError, match=told) as error:
        complete(server)
    assert type(error.value) is ChatError and len(server.requests) == tries
    assert KEY[:9] not in caplog.text + str(error.value) and str(error.value).isprintable()


def test_a_key_in_the_address_is_not_repeated_from_the_servers_complaint():
    echo = failure(404, "Invalid URL (POST /v1/chat/completions?api-key=s3cret%2B9), key s3cret+9")
    with serving(in_turn(echo)) as server, pytest.raises(ChatError, match="Invalid URL") as error:
        ChatClient(f"{server.url}?api-key=s3cret%2B9", "small").complete("", "", {})
    assert "s3cret" not in str(error.value)


def test_a_rate_limit_is_waited_out_for_as_long_as_it_asks(waits):
    with serving(in_turn(failure(429, Retry_After=17), failure(503), completion("ok"))) as server:
        assert complete(server).text == "ok"
    assert waits[0] == 17 and len(waits) == 2


def test_a_server_that_never_replies_times_out(monkeypatch):
    monkeypatch.setenv("TKR_CHAT_TIMEOUT", "0.05")
    released = threading.Event()
    with serving(lambda _: released.wait(60) and completion("late")) as server:
        with pytest.raises(ChatError, match="TKR_CHAT_TIMEOUT"):
            complete(server)
        released.set()


@pytest.mark.parametrize(
    ("refused", "kept"),
    [("response_format", "temperature"), ("max_tokens", "response_format"), ("'system'", "Be brief.")],
)
def test_what_a_server_refuses_is_left_out_from_then_on(refused, kept):
    with serving(
        lambda request: failure(400) if refused in str(request.body) else completion("ok")
    ) as server:
        client = ChatClient(server.url, "small")
        assert client.complete("Be brief.", "Well?", {}).text == "ok"
        server.requests.clear()
        client.complete("Be brief.", "And?", {})
    [request] = server.requests
    assert kept in str(request.body)


@pytest.mark.parametrize(
    "reply", [failure(400), failure(413), failure(500), completion("{}", prompt_tokens=2050)]
)
def test_a_prompt_that_is_refused_or_silently_cut_is_no_failure_of_the_server(reply):
    with (
        serving(lambda request: reply if request.prompt == "long" else completion("ok")) as server,
        pytest.raises(PromptRefused),
    ):
        complete(server, "long")


@pytest.mark.parametrize(
    "content",
    [
        '<think>{"answer": "x"}</think>\nok',
        "the template opened the tag</think>ok",
        "[THINK]hm[/THINK]ok",
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": "ok"}],
    ],
)
def test_thoughts_are_left_out(content):
    with serving(in_turn(completion(content))) as server:
        assert complete(server).text == "ok"


@pytest.mark.parametrize(
    ("reply", "limits"),
    [
        (completion("<think>Let me see", "length"), [400, None]),
        (completion(None, "length"), [400, None]),
        (completion('{"evid', "length", reasoning_content="Let me see"), [400, None]),
        (completion("again and again", "length"), [400]),
    ],
)
def test_only_a_model_that_thinks_gets_more_room(reply, limits):
    with serving(in_turn(reply)) as server:
        assert complete(server).is_cut
    assert [each.body.get("max_tokens") for each in server.requests] == limits
