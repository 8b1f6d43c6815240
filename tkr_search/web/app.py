"""The routes, pages and guards, put together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from anyio.to_thread import current_default_thread_limiter
from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tkr_search.corpus import Corpus
from tkr_search.web import shapes
from tkr_search.web.guards import Access, AccessGuard, RequestLimits
from tkr_search.web.queues import ModelWork, QuestionQueue
from tkr_search.web.replies import Reply, explain_errors
from tkr_search.web.routes import lookup_routes, overview_routes, post_routes, question_routes

STATIC = Path(__file__).with_name("static")
_LOOKUP_THREADS = 8  # each keeps a SQLite connection and its cache


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = _LOOKUP_THREADS
    yield


def _health_route(corpus: Corpus, queue: QuestionQueue) -> APIRouter:
    routes = APIRouter()

    @routes.get("/health", response_model=shapes.Health)
    def health() -> Reply:
        """The state of the reader and the size of the store. The status is 503 if either has failed."""
        stats, state = corpus.stats(), queue.state
        failed = state == "failed"
        health = shapes.Health(
            status="failed" if failed else "ok",
            model=state,
            error=queue.error,
            waiting=queue.waiting,
            posts=stats.posts,
            hashtags=stats.hashtags,
            settled=stats.settled,
            revision=corpus.revision(),
        )
        return Reply(health, 503 if failed else 200)

    return routes


def _add_pages(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def explorer() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html")


def create_app(corpus: Corpus, queue: QuestionQueue, model_work: ModelWork, access: Access) -> ASGIApp:
    app = FastAPI(
        title="tkr-search",
        version=version("tkr-search"),
        description="See what your posts are about, and get answers with their source posts.",
        docs_url=None,  # FastAPI's own pages load their scripts from other sites
        redoc_url=None,
        lifespan=_lifespan,
    )
    # This only describes the token. AccessGuard checks it, before any body is read.
    bearer = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    failed = {"model": shapes.Failure, "description": "A failure"}
    for routes in (
        lookup_routes(corpus),
        post_routes(corpus, model_work),
        overview_routes(corpus, model_work),
        question_routes(corpus, queue),
        _health_route(corpus, queue),
    ):
        app.include_router(routes, prefix="/api", dependencies=bearer, responses={"default": failed})
    _add_pages(app)
    explain_errors(app)
    return AccessGuard(RequestLimits(app), access)
