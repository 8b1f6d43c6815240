"""The replies of the API, and the status and message that each error becomes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import Any, TextIO

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, StreamingResponse

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post
from tkr_search.results import AmbiguousPost, UnknownHashtag, UnknownPost, to_json
from tkr_search.selection import BadSelection, UnknownField
from tkr_search.tables import write_csv
from tkr_search.web.queues import Overloaded

_RETRY_AFTER_SECONDS = 2
_PROBLEMS_NAMED = 5
_MOST_CHOICES = 200
_CHUNK_SIZE = 1 << 16


class Reply(JSONResponse):
    def render(self, content: Any) -> bytes:
        return to_json(content)


def with_key(post: Post) -> dict[str, Any]:
    """The post's JSON, with the `key` that names it even if other posts have its id."""
    return post.as_json() | {"key": post.key}


def download_headers(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _chunks(file: TextIO) -> Iterator[str]:
    with file:
        file.seek(0)
        yield "\ufeff"  # without it, Excel does not read UTF-8
        yield from iter(partial(file.read, _CHUNK_SIZE), "")


def csv_download(
    rows: Iterable[Mapping[str, object]], columns: Sequence[str], name: str
) -> StreamingResponse:
    """The rows as a file. It is written whole first, so that a failure is an error, not a file cut short."""
    file = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
    write_csv(rows, columns, file)
    return StreamingResponse(_chunks(file), media_type="text/csv", headers=download_headers(name))


def failure(status: int, message: str, headers: Mapping[str, str] | None = None, **details: object) -> Reply:
    # A message may quote half an emoji from the request, which JSON cannot carry.
    return Reply({"error": message.encode(errors="replace").decode(), **details}, status, headers)


def overloaded(message: str) -> Reply:
    return failure(503, message, {"Retry-After": str(_RETRY_AFTER_SECONDS)})


def _problem_in_words(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return "The body is not valid JSON"
    place = ".".join(map(str, error["loc"][1:] or error["loc"]))
    return f"`{place[:60]}`: {error['msg']}"


async def _error_reply(request: Request, error: Exception) -> Reply:
    match error:
        case UnknownHashtag():
            return failure(404, str(error), near=error.near)
        case UnknownField():
            return failure(422, str(error), near=error.near)
        case UnknownPost():
            return failure(404, str(error))
        case AmbiguousPost():
            return failure(422, str(error), choices=list(map(with_key, error.posts[:_MOST_CHOICES])))
        case Overloaded():
            return overloaded(str(error))
        case BadSelection():
            return failure(422, str(error))
        case TkrError():  # the store or the model is out of order
            return failure(503, str(error))
        case RequestValidationError():
            return failure(422, "; ".join(map(_problem_in_words, error.errors()[:_PROBLEMS_NAMED])) + ".")
        case HTTPException(status_code=404 | 405):
            return failure(error.status_code, f"{error.detail}; /docs lists the routes.", error.headers)
        case HTTPException():
            return failure(error.status_code, error.detail, error.headers)
    return failure(500, "The server failed; its log has the cause.")


def add_error_handlers(app: FastAPI) -> None:
    for kind in (TkrError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _error_reply)
