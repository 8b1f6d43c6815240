"""The routes that list posts."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import Annotated, Any, TextIO

from fastapi import APIRouter, HTTPException, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from tkr_search.corpus import Corpus
from tkr_search.indexing.post import Post, field_key
from tkr_search.results import FoundPosts
from tkr_search.selection import Conditions
from tkr_search.tables import write_csv
from tkr_search.web import shapes
from tkr_search.web.filters import Limit, Offset, Selected, checked, reply_with_note
from tkr_search.web.model_work import ModelWork
from tkr_search.web.replies import Reply, as_download

_Concept = Query(min_length=1, max_length=300, description="Only the posts that count for this concept.")
_SORT = "best, newest, oldest, or a field of numbers, largest first."
_COLUMNS = ("id", "text", "author", "created_at", "language")
_CHUNK = 1 << 16


def _page(found: FoundPosts) -> dict[str, Any]:
    posts = [post.as_json() | {"marks": found.marks(post)} for post in found]
    return {"posts": posts, "total": found.total, "concepts": found.concepts}


def _chunks(file: TextIO) -> Iterator[str]:
    with file:
        file.seek(0)
        yield "\ufeff"  # without it, Excel does not read UTF-8
        yield from iter(partial(file.read, _CHUNK), "")


def post_routes(corpus: Corpus, model_work: ModelWork) -> APIRouter:
    routes = APIRouter()

    def searched(selected: Conditions, **options: Any) -> Reply:
        return reply_with_note(_page(corpus.search(**checked(corpus, selected), **options)), corpus, selected)

    @routes.get("/search", response_model=shapes.FoundPosts)
    async def search(
        selected: Selected,
        limit: Limit = 20,
        offset: Offset = 0,
        distinct: Annotated[bool, Query(description="One of each text's copies.")] = False,
        concept: Annotated[str | None, _Concept] = None,
        sort: Annotated[str | None, Query(max_length=200, description=_SORT)] = None,
        broad: Annotated[bool, Query(description="Rank up to 200 posts by the query's topic.")] = False,
    ) -> Reply:
        """Posts that match: best first, or newest first without a query."""
        if not (sort or concept or any(value is not None for value in selected.values())):
            raise HTTPException(
                422, "Give `query`, `hashtag` or another condition, or a `sort` for all posts."
            )
        options = {
            "limit": limit,
            "offset": offset,
            "copies": not distinct,
            "concept": concept,
            "broad": broad,
        }
        work = partial(searched, selected, sort=sort or "best", **options)
        return await (model_work.run("search", work) if broad else run_in_threadpool(work))

    @routes.get("/export", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
    def export(selected: Selected) -> StreamingResponse:
        """Every post of a selection as CSV, with a column for each field."""
        names = {name: f"fields.{name}" if name in _COLUMNS else name for name in corpus.fields()}

        def row(post: Post) -> dict[str, Any]:
            fields = {names.get(field_key(name), ""): value for name, value in post.fields.items()}
            return fields | {name: getattr(post, name) for name in _COLUMNS}

        posts = corpus.posts(**checked(corpus, selected))
        # It is written whole first, so that a failure is an error, and never a file cut short.
        file = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
        write_csv(map(row, posts), [*_COLUMNS, *names.values()], file)
        return StreamingResponse(_chunks(file), media_type="text/csv", headers=as_download("posts.csv"))

    return routes
