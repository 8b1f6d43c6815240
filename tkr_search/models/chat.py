"""The user's chat model, on any server that speaks OpenAI's protocol."""

import logging
import os
import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import orjson
import requests
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential_jitter

from tkr_search.indexing.errors import TkrError
from tkr_search.wording import counted

_CONNECT_SECONDS, _REPLY_SECONDS = 10, 300
_TRIES, _TRIES_IF_LIMITED, _FEW_TRIES = 4, 8, 2
_LONGEST_WAIT = 120
_BACKOFF = wait_exponential_jitter(max=30)
_LONGEST_REPLY = 400  # in tokens; a weak model may never stop
_LONGEST_MESSAGE = 300
_THOUGHTS_OPEN = re.compile(r"\s*(?:<think(?:ing)?>|\[THINK\])")
_THOUGHTS_CLOSE = re.compile(r"</think(?:ing)?>|\[/THINK\]")
_THIS_MACHINE = re.compile(r"localhost|127(?:\.\d+){3}|::1|0\.0\.0\.0")

_log = logging.getLogger("tkr")


class ChatError(TkrError):
    """The chat server failed, and would for another prompt too."""


class PromptRefused(ChatError):
    """The server takes other prompts, but not this one. As a rule it is too long for the model's context."""


class PromptFailed(PromptRefused):
    """The server had an internal error. Some meet a long prompt, or a field that they lack, with one."""


class _Passing(ChatError):
    """A failure that is worth some more `tries`, perhaps after the `seconds` that the server asked for."""

    def __init__(self, message: str, tries: int, seconds: float = 0, status: int | None = None) -> None:
        super().__init__(message)
        self.tries, self.seconds, self.status = tries, seconds, status


class Completion(NamedTuple):
    """A reply without the model's thoughts, and the `model` that the server says wrote it."""

    text: str
    is_cut: bool
    has_thought: bool
    model: str


class _Dialect(NamedTuple):
    has_schema: bool
    has_settings: bool  # OpenAI's reasoning models refuse `temperature` and `max_tokens`
    has_system_role: bool = True


_DIALECTS = (
    _Dialect(True, True),
    _Dialect(False, True),
    _Dialect(True, False),
    _Dialect(False, False),
    _Dialect(False, True, False),
)


def _endpoint(url: str) -> str:
    """The address for completions, from that of the server, of its API or of the completions themselves."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if "@" in parts.netloc:
            raise TkrError("The chat URL must hold no password; put the server's key in TKR_CHAT_KEY.")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            path = (
                parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
            )
            return parts._replace(path=f"{path}/chat/completions", fragment="").geturl()
    raise TkrError("The chat URL must be a whole address, such as http://localhost:11434/v1.")


def _reply_seconds() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get("TKR_CHAT_TIMEOUT") or _REPLY_SECONDS)) < 1e6:
            return seconds
    raise TkrError("TKR_CHAT_TIMEOUT must be a number of seconds.")


def _asked_wait(headers: Mapping[str, str]) -> float:
    """The seconds that Retry-After asks for, as a number or as a date."""
    wait = headers.get("Retry-After", "0")
    with suppress(ValueError):
        return max(0.0, float(wait))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(wait).timestamp() - time.time())
    return 0.0


def _failure(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


def _is_truncated(reply: Mapping[str, object], prompt_tokens: int) -> bool:
    """Ollama silently cuts a long prompt to its context, or to just over half. Contexts are powers of two."""
    is_ollama = reply.get("system_fingerprint") == "fp_ollama"
    return is_ollama and any(0 <= prompt_tokens - 2**power <= 4 for power in range(10, 16))


class ChatClient:
    """Sends prompts to one model, from any number of threads. The key comes from TKR_CHAT_KEY."""

    def __init__(self, url: str | None, model: str | None) -> None:
        if not (url and model and model.strip()):
            raise TkrError("A chat model needs both its server and its name: --chat-url and --chat-model.")
        self.url, self.model, self._seconds = _endpoint(url), model.strip(), _reply_seconds()
        self.host = urlsplit(self.url).netloc
        self._key = os.environ.get("TKR_CHAT_KEY", "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise TkrError("TKR_CHAT_KEY must be printable ASCII without spaces, as it travels in a header.")
        self.requests = self.prompt_tokens = self.completion_tokens = self._uncounted = 0
        self._dialect = _DIALECTS[0]
        self._longest: int | None = _LONGEST_REPLY
        self._lock, self._has_told = threading.Lock(), False

    @property
    def usage(self) -> str:
        """The tokens used so far, in a sentence."""
        used = (
            f"{self.prompt_tokens + self.completion_tokens:,} tokens in {counted(self.requests, 'request')}"
        )
        unknown = f" The server gave no count for {self._uncounted:,} of them." if self._uncounted else ""
        parts = f"{self.prompt_tokens:,} read and {self.completion_tokens:,} written"
        return f"The chat model used {used}: {parts}.{unknown}"

    @property
    def notice(self) -> str:
        return f"Questions, and the posts found for them, go to {self.model} at {self.host}."

    def complete(self, system: str, prompt: str, schema: Mapping[str, object]) -> Completion:
        """Gives the model's reply, which follows the JSON `schema` if the server can see to that."""
        with self._lock:
            if not self._has_told:
                _log.warning("%s", self.notice)
            self._has_told = True
        dialect, longest = self._dialect, self._longest
        try:
            completion = self._send(self._body(dialect, longest, system, prompt, schema))
        except PromptRefused as refusal:
            # Each server words its refusals differently, so a trial tells whether the prompt was the cause.
            self._dialect = self._accepted_dialect(schema, refusal)
            if self._dialect == dialect:
                raise
            completion = self._send(self._body(self._dialect, longest, system, prompt, schema))
        if completion.is_cut and completion.has_thought and longest:
            self._longest = None  # vLLM refuses a limit that is larger than its context
            return self.complete(system, prompt, schema)
        return completion

    def _accepted_dialect(self, schema: Mapping[str, object], refusal: Exception) -> _Dialect:
        for dialect in _DIALECTS[_DIALECTS.index(self._dialect) :]:
            with suppress(PromptRefused):
                self._send(self._body(dialect, 16, "Reply in JSON.", "Say OK.", schema), is_trial=True)
                return dialect
        raise ChatError(str(refusal))

    def _body(
        self, dialect: _Dialect, longest: int | None, system: str, prompt: str, schema: Mapping[str, object]
    ) -> dict[str, object]:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        if not dialect.has_system_role:
            messages = [{"role": "user", "content": f"{system}\n\n{prompt}"}]
        body: dict[str, object] = {"model": self.model, "messages": messages}
        if dialect.has_settings:
            body |= {"temperature": 0} | ({"max_tokens": longest} if longest else {})
        if dialect.has_schema:
            form = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        return body

    def _send(self, body: Mapping[str, object], is_trial: bool = False) -> Completion:
        def is_enough(state: RetryCallState) -> bool:
            failure = _failure(state)
            is_hopeless = failure.seconds > _LONGEST_WAIT or (is_trial and failure.status == 500)
            return is_hopeless or state.attempt_number >= failure.tries

        retrying = Retrying(
            retry=retry_if_exception_type(_Passing),
            stop=is_enough,
            wait=lambda state: _failure(state).seconds or _BACKOFF(state),
            before_sleep=lambda state: _log.warning("%s Trying again.", _failure(state)),
            reraise=True,
        )
        try:
            return retrying(lambda: self._completion(self._post(body)))
        except _Passing as failure:
            raise (PromptFailed if failure.status == 500 else ChatError)(str(failure)) from None

    def _post(self, body: Mapping[str, Any]) -> requests.Response:
        server = f"The chat server at {self.host}"
        try:
            with requests.Session() as session:
                # What is meant for this machine must not go to the proxy that the environment names.
                session.trust_env = not _THIS_MACHINE.fullmatch(urlsplit(self.url).hostname or "")
                response = session.post(
                    self.url,
                    json=body,
                    auth=self._signed,
                    timeout=(_CONNECT_SECONDS, self._seconds),
                    allow_redirects=False,
                )
        except requests.ReadTimeout:
            slow = f"{server} gave no reply in {self._seconds:g} s; TKR_CHAT_TIMEOUT sets that limit."
            raise _Passing(slow, _FEW_TRIES) from None
        except requests.exceptions.SSLError:
            raise ChatError(f"{server} has no certificate that can be trusted, or wants http://.") from None
        except (requests.RequestException, ValueError):
            raise _Passing(
                f"{server} cannot be reached; check --chat-url, and that it runs.", _TRIES
            ) from None
        if (status := response.status_code) == 200:
            return response
        failed = f"{server} failed with status {status}{self._complaint(response)}."
        if 300 <= status < 400:
            raise ChatError(f"{server} redirects, which is never followed; give --chat-url the new address.")
        if status in (400, 413, 422):
            raise PromptRefused(failed)
        if status in (408, 409, 429) or status >= 500:
            tries = _TRIES_IF_LIMITED if status in (429, 503) else _TRIES
            is_spent = b"insufficient_quota" in response.content  # OpenAI's 429 for an empty account
            raise _Passing(failed, 1 if is_spent else tries, _asked_wait(response.headers), status)
        advice = "TKR_CHAT_KEY" if status in (401, 403) else "--chat-model, and that --chat-url ends in /v1"
        raise ChatError(f"{failed} Check {advice}.")

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _complaint(self, response: requests.Response) -> str:
        """The server's own words for a failure. Those on a key are left out, since they may quote a part."""
        with suppress(ValueError, AttributeError):
            said = orjson.loads(response.content)
            said = said.get("error") or said.get("detail") or said
            text = str(said.get("message", "") if isinstance(said, dict) else said)
            query = urlsplit(self.url).query  # some services take their key there
            for secret in filter(None, [self._key, query, *(value for _, value in parse_qsl(query))]):
                text = text.replace(secret, "[key]")
            text = "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST_MESSAGE].rstrip(".")
            if text and response.status_code not in (401, 403):
                return f": {text}"
        return ""

    def _completion(self, response: requests.Response) -> Completion:
        try:
            reply = orjson.loads(response.content)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            text = choice["message"].get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            *thoughts, text = _THOUGHTS_CLOSE.split(text)
            thoughts += filter(None, map(choice["message"].get, ("reasoning", "reasoning_content")))
            read, written = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        except (ValueError, LookupError, TypeError, AttributeError):
            strange = f"The reply of {self.host} is no chat completion{self._complaint(response)}."
            raise _Passing(f"{strange} Check --chat-url.", _FEW_TRIES) from None
        if choice.get("finish_reason") == "error":
            raise _Passing(f"The chat server at {self.host} failed{self._complaint(response)}.", _TRIES)
        with self._lock:
            self.requests += 1
            self.prompt_tokens += read
            self.completion_tokens += written
            self._uncounted += not read
        if _is_truncated(reply, read):
            raise PromptRefused(f"The chat server at {self.host} cut the prompt to {read:,} tokens.")
        text = "" if _THOUGHTS_OPEN.match(text) else text.strip()
        is_cut = choice.get("finish_reason") == "length"
        return Completion(text, is_cut, bool(thoughts or not text), str(reply.get("model")))
