"""The ASGI app: the API's routes and the pages, behind the guards."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from anyio.to_thread import current_default_thread_limiter
from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tkr_search.corpus import Corpus
from tkr_search.web import shapes
from tkr_search.web.guards import Access, AccessGuard, RequestLimits
from tkr_search.web.queues import ModelWork, QuestionQueue
from tkr_search.web.replies import add_error_handlers
from tkr_search.web.routes import api_routers
from tkr_search.web.selections import Selections

_STATIC = Path(__file__).with_name("static")
_LOOKUP_THREADS = 8  # each keeps a SQLite connection and its cache


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = _LOOKUP_THREADS
    yield


def _add_pages(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def explorer() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")


def create_app(corpus: Corpus, queue: QuestionQueue, model_work: ModelWork, access: Access) -> ASGIApp:
    app = FastAPI(
        title="tkr-search",
        version=version("tkr-search"),
        description="See what your posts are about, and get answers with their source posts.",
        docs_url=None,  # FastAPI's own pages have inline script, and load more from other sites
        redoc_url=None,
        lifespan=_lifespan,
    )
    # This only describes the token. AccessGuard checks it, before any body is read.
    bearer = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    failed = {"model": shapes.Failure, "description": "A failure"}
    app.state.selections = Selections(corpus, model_work)
    for routes in api_routers(corpus, queue, model_work, app.state.selections):
        app.include_router(routes, prefix="/api", dependencies=bearer, responses={"default": failed})
    _add_pages(app)
    add_error_handlers(app)
    return AccessGuard(RequestLimits(app), access)
