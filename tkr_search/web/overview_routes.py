"""The routes for a selection's themes and its brief."""

from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.concurrency import run_in_threadpool

from tkr_search.corpus import Corpus
from tkr_search.results import Themes
from tkr_search.selection import Conditions
from tkr_search.themes import MOST_THEMES
from tkr_search.web import shapes
from tkr_search.web.filters import Limit, Offset, Selected, checked, reply_with_note
from tkr_search.web.model_work import ModelWork
from tkr_search.web.replies import Reply, as_download

_Number = Annotated[
    int | None, Query(ge=1, le=MOST_THEMES, description="How many themes; by default, what suits.")
]
_THEMES_KEPT = 8


class _KeptThemes:
    """Themes take seconds, so the latest few are kept until the store changes."""

    def __init__(self, corpus: Corpus, model_work: ModelWork) -> None:
        self._corpus, self._model_work = corpus, model_work
        self._kept: dict[tuple[str, str], Themes] = {}

    async def of(self, selected: Conditions, n: int | None) -> Themes:
        await run_in_threadpool(checked, self._corpus, selected)
        revision = await run_in_threadpool(self._corpus.revision)
        key = revision, repr((selected, n))

        def find() -> Themes:
            if key not in self._kept:
                found = self._corpus.themes(n, **selected)
                current = [each for each in self._kept.items() if each[0][0] == revision]
                self._kept = dict([*current, (key, found)][-_THEMES_KEPT:])
            return self._kept[key]

        return self._kept.get(key) or await self._model_work.run("themes", find)


def overview_routes(corpus: Corpus, model_work: ModelWork) -> APIRouter:
    routes, kept = APIRouter(), _KeptThemes(corpus, model_work)

    @routes.get("/themes", response_model=shapes.Themes)
    async def themes(selected: Selected, n: _Number = None) -> Reply:
        """The themes of a selection or the whole store, as `tkr themes --json` prints them."""
        return Reply(await kept.of(selected, n))

    @routes.get("/themes/{theme}/posts", response_model=shapes.Posts)
    async def theme_posts(
        theme: Annotated[int, Path(ge=1, description="Its number.")],
        selected: Selected,
        n: _Number = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> Reply:
        """The posts of one of those themes, in an order that is random but stays the same."""
        found = await kept.of(selected, n)
        if theme > len(found.themes):
            raise HTTPException(422, f"These posts have {len(found.themes)} themes.")

        def page() -> Reply:
            posts = (post for post, own in found.assigned() if own and own.theme == theme)
            return Reply(
                {"posts": list(islice(posts, offset, offset + limit)), "total": found.themes[theme - 1].posts}
            )

        return await run_in_threadpool(page)

    @routes.get("/brief", response_model=shapes.Brief)
    def brief(
        selected: Selected,
        n: Annotated[int, Query(ge=1, le=200, description="How many posts.")] = 12,
        format: Annotated[
            Literal["json", "html", "md"], Query(description="The last two are files.")
        ] = "json",
    ) -> Response:
        """What happened, as `tkr brief` tells it."""
        found = corpus.brief(n=n, **selected)
        if format == "json":
            return reply_with_note(vars(found), corpus, selected)
        page, kind = (found.to_html(), "html") if format == "html" else (found.to_markdown(), "markdown")
        return Response(page, media_type=f"text/{kind}", headers=as_download(f"brief.{format}"))

    return routes
