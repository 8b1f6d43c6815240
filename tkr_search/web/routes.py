"""The routes of the HTTP API. Their docstrings are their descriptions at /docs."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from io import StringIO
from itertools import islice
from tempfile import TemporaryFile
from typing import Annotated, Any, Literal, TextIO

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import Answer, Outcome
from tkr_search.corpus import Corpus
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, find_hashtags, is_hashtag
from tkr_search.query import MOST_QUERY_WORDS
from tkr_search.results import Estimates, FoundPosts, Interval, Sized, Summary, Tally, Themes, Timeline
from tkr_search.selection import HELP, Conditions, Filters, collected_notes, narrows, select
from tkr_search.tables import conversation_cells, write_csv
from tkr_search.themes import MOST_THEMES
from tkr_search.web import shapes
from tkr_search.web.queues import ModelWork, QuestionQueue
from tkr_search.web.replies import Reply, download_headers, with_key
from tkr_search.web.shapes import LONGEST_TIME, AnswerRequest, AskRequest

_COLUMNS = ("id", "text", "author", "created_at", "language")
_CHUNK_SIZE = 1 << 16
_THEMES_KEPT = 8
_BY = "hour, day, month, author, mention, reposted, hashtag, language, domain, a field, or all; or several."
_SORT = "best, newest, oldest, or a field of numbers, largest first."

_HashtagInPath = Annotated[str, Path(description="In any letter case, without #.")]
_Hashtag = Annotated[str | None, Query(description=HELP["hashtag"])]
_Words = Annotated[str | None, Query(description=HELP["query"])]
_Since = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["since"])]
_Until = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["until"])]
_Authors = Annotated[list[str] | None, Query(description=HELP["author"])]
_Languages = Annotated[list[str] | None, Query(description=HELP["language"])]
_Where = Annotated[list[str] | None, Query(description=HELP["where"])]
_Zone = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["timezone"])]
_Limit = Annotated[int, Query(ge=1, le=200, description="How many to return.")]
_Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to skip.")]
_K = Annotated[int, Query(ge=1, le=200, description="How many concepts.")]
_Examples = Annotated[int, Query(ge=0, le=5, description="Example posts for each concept.")]
_Concept = Query(min_length=1, max_length=300, description="Only the posts that count for this concept.")
_ThemeCount = Annotated[
    int | None, Query(ge=1, le=MOST_THEMES, description="How many themes; by default, what suits.")
]


def api_routers(corpus: Corpus, queue: QuestionQueue, model_work: ModelWork) -> list[APIRouter]:
    return [
        _lookup_routes(corpus),
        _post_routes(corpus, model_work),
        _overview_routes(corpus, model_work),
        _estimate_routes(corpus),
        _question_routes(corpus, queue),
        _health_route(corpus, queue),
    ]


def _filters(
    since: _Since = None,
    until: _Until = None,
    author: _Authors = None,
    language: _Languages = None,
    where: _Where = None,
    timezone: _Zone = None,
) -> Filters:
    return Filters(since=since, until=until, author=author, language=language, where=where, timezone=timezone)


_Filtered = Annotated[Filters, Depends(_filters)]


def _conditions(hashtag: _Hashtag = None, query: _Words = None, *, filters: _Filtered) -> Conditions:
    return Conditions(hashtag=hashtag, query=query, **filters)


def _other_conditions(
    other_hashtag: _Hashtag = None,
    other_query: _Words = None,
    other_since: _Since = None,
    other_until: _Until = None,
    other_author: _Authors = None,
    other_language: _Languages = None,
    other_where: _Where = None,
    timezone: _Zone = None,
) -> Conditions:
    filters = _filters(other_since, other_until, other_author, other_language, other_where, timezone)
    return _conditions(other_hashtag, other_query, filters=filters)


_Selected = Annotated[Conditions, Depends(_conditions)]
_OtherSelected = Annotated[Conditions, Depends(_other_conditions)]


def _checked(corpus: Corpus, conditions: Conditions) -> Conditions:
    """Returns the conditions if they are valid. An unknown hashtag raises: an empty reply hides a typo."""
    corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(conditions.get("hashtag")):
        raise unknown
    return conditions


def _reply(result: dict[str, Any], corpus: Corpus, conditions: Conditions, more: Iterable[str] = ()) -> Reply:
    """The result, with a `note` if something is mistyped or there is `more` to say, and `near` matches for a
    #hashtag of the query."""
    with collected_notes() as notes:
        corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(query=conditions.get("query")):
        result, notes = result | {"near": unknown.near}, [str(unknown), *notes]
    note = " ".join(dict.fromkeys([*notes, *more]))
    return Reply(result | {"note": note} if note else result)


def _lookup_routes(corpus: Corpus) -> APIRouter:
    routes = APIRouter()

    @routes.get("/concepts/{hashtag}", response_model=Summary)
    def concepts_of_hashtag(
        hashtag: _HashtagInPath,
        k: _K = 8,
        examples: _Examples = 0,
        query: _Words = None,
        *,
        filters: _Filtered,
    ) -> Reply:
        """What a hashtag is about, as `tkr concepts --json` prints it."""
        return concepts(Conditions(hashtag=hashtag, query=query, **filters), k, examples)

    @routes.get("/concepts", response_model=Summary)
    def concepts(selected: _Selected, k: _K = 8, examples: _Examples = 0) -> Reply:
        """The same for any selection, or the whole store."""
        return _reply(vars(corpus.concepts(k=k, examples=examples, **selected)), corpus, selected)

    @routes.get("/compare", response_model=shapes.Compared)
    def compare(selected: _Selected, other: _OtherSelected, k: _K = 8) -> Reply:
        """What sets two selections apart. The second has `timezone` and what begins with `other_`."""
        return _reply({"compared": corpus.compare(selected, other, k)}, corpus, selected)

    @routes.get("/size", response_model=Sized)
    def size(selected: _Selected) -> Reply:
        """How many posts a selection has."""
        return _reply(vars(corpus.size(**_checked(corpus, selected))), corpus, selected)

    @routes.get("/count", response_model=Tally)
    def count(
        by: Annotated[list[Annotated[str, Field(max_length=200)]], Query(description=_BY)],
        selected: _Selected,
        limit: Annotated[int, Query(ge=1, le=10_000, description="How many values.")] = 200,
        sum: Annotated[str | None, Query(max_length=200, description="A field of numbers to add up.")] = None,
    ) -> Reply:
        """Numbers of posts by a value, as `tkr count --json` prints them."""
        with collected_notes() as notes:
            tally = corpus.count(by, limit, sum=sum, **_checked(corpus, selected))
        return _reply(vars(tally), corpus, selected, notes)

    @routes.get("/timeline", response_model=Timeline)
    def timeline(
        selected: _Selected,
        interval: Annotated[Interval | None, Query(description="If left out, one that fits.")] = None,
    ) -> Reply:
        """Numbers of posts over time."""
        with collected_notes() as notes:
            counts = corpus.timeline(interval=interval, **_checked(corpus, selected))
        return _reply(vars(counts), corpus, selected, notes)

    @routes.get("/hashtags", response_model=shapes.Hashtags)
    def hashtags(
        selected: _Selected,
        prefix: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="How they begin.")] = "",
        limit: _Limit = 20,
    ) -> Reply:
        """The largest hashtags, with their numbers of posts."""
        largest = corpus.hashtags(limit, prefix=prefix, **_checked(corpus, selected))
        return _reply({"hashtags": largest}, corpus, selected)

    @routes.get("/suggest", response_model=shapes.Hashtags)
    def suggest(
        typed: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="Part of a hashtag.")] = "",
        limit: _Limit = 8,
    ) -> Reply:
        """The hashtag that was typed, those that begin so, and those of the 5,000 largest that hold it."""
        return Reply({"hashtags": corpus.suggest(typed, limit)})

    @routes.get("/fields", response_model=shapes.Fields)
    def fields() -> Reply:
        """The names that `where` and `by` can take."""
        return Reply({"fields": corpus.fields()})

    return routes


def _page(found: FoundPosts) -> dict[str, Any]:
    posts = [post.as_json() | {"marks": found.marks(post)} for post in found]
    return {"posts": posts, "total": found.total, "concepts": found.concepts}


def _chunks(file: TextIO) -> Iterator[str]:
    with file:
        file.seek(0)
        yield "\ufeff"  # without it, Excel does not read UTF-8
        yield from iter(partial(file.read, _CHUNK_SIZE), "")


def _post_routes(corpus: Corpus, model_work: ModelWork) -> APIRouter:
    routes = APIRouter()

    def find_posts(selected: Conditions, **options: Any) -> Reply:
        return _reply(_page(corpus.search(**_checked(corpus, selected), **options)), corpus, selected)

    @routes.get("/search", response_model=shapes.FoundPosts)
    async def search(
        selected: _Selected,
        limit: _Limit = 20,
        offset: _Offset = 0,
        distinct: Annotated[bool, Query(description="One of each text's copies.")] = False,
        concept: Annotated[str | None, _Concept] = None,
        sort: Annotated[str | None, Query(max_length=200, description=_SORT)] = None,
        broad: Annotated[bool, Query(description="Rank up to 200 posts by the query's topic.")] = False,
    ) -> Reply:
        """Posts that match: best first, or newest first without a query."""
        if not (sort or concept or narrows(selected)):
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
        work = partial(find_posts, selected, sort=sort or "best", **options)
        return await (model_work.run("search", work) if broad else run_in_threadpool(work))

    @routes.get("/thread", response_model=shapes.Thread)
    def thread(
        id: Annotated[str, Query(min_length=1, description="The id or key of any of its posts.")],
        limit: Annotated[int | None, Query(ge=1, description="How many to return; by default, all.")] = None,
        offset: _Offset = 0,
    ) -> Reply:
        """The conversation that a post is part of, as `tkr thread --json` prints it."""
        found = corpus.thread(id)
        posts = list(map(with_key, found[offset:][:limit]))
        return Reply({"posts": posts, "total": len(found), "position": found.position})

    @routes.get("/export", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
    def export(selected: _Selected) -> StreamingResponse:
        """Every post of a selection as CSV, with a column for each field."""
        used = {
            name for post in corpus.posts(**_checked(corpus, selected)) for name in conversation_cells(post)
        }
        names = {name: f"fields.{name}" if name in (*_COLUMNS, *used) else name for name in corpus.fields()}

        def row(post: Post) -> dict[str, Any]:
            fields = {names.get(field_key(name), ""): value for name, value in post.fields.items()}
            return fields | {name: getattr(post, name) for name in _COLUMNS} | conversation_cells(post)

        posts = corpus.posts(**selected)
        # It is written whole first, so that a failure is an error, and never a file cut short.
        file = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
        write_csv(map(row, posts), [*_COLUMNS, *names.values(), *sorted(used)], file)
        return StreamingResponse(_chunks(file), media_type="text/csv", headers=download_headers("posts.csv"))

    return routes


class _ThemeCache:
    """Keeps the latest few sets of themes until the store changes, since finding them takes seconds."""

    def __init__(self, corpus: Corpus, model_work: ModelWork) -> None:
        self._corpus, self._model_work = corpus, model_work
        self._kept: dict[tuple[str, str], Themes] = {}

    async def find(self, selected: Conditions, n: int | None) -> Themes:
        await run_in_threadpool(_checked, self._corpus, selected)
        revision = await run_in_threadpool(self._corpus.revision)
        key = revision, repr((selected, n))

        def find() -> Themes:
            if key not in self._kept:
                found = self._corpus.themes(n, **selected)
                current = [each for each in self._kept.items() if each[0][0] == revision]
                self._kept = dict([*current, (key, found)][-_THEMES_KEPT:])
            return self._kept[key]

        return self._kept.get(key) or await self._model_work.run("themes", find)


def _overview_routes(corpus: Corpus, model_work: ModelWork) -> APIRouter:
    routes, cache = APIRouter(), _ThemeCache(corpus, model_work)

    @routes.get("/themes", response_model=shapes.Themes)
    async def themes(selected: _Selected, n: _ThemeCount = None) -> Reply:
        """The themes of a selection or the whole store, as `tkr themes --json` prints them."""
        return Reply(await cache.find(selected, n))

    @routes.get("/themes/{theme}/posts", response_model=shapes.Posts)
    async def theme_posts(
        theme: Annotated[int, Path(ge=1, description="Its number.")],
        selected: _Selected,
        n: _ThemeCount = None,
        limit: _Limit = 20,
        offset: _Offset = 0,
    ) -> Reply:
        """The posts of one of those themes, in an order that is random but stays the same."""
        found = await cache.find(selected, n)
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
        selected: _Selected,
        n: Annotated[int, Query(ge=1, le=200, description="How many posts.")] = 12,
        format: Annotated[
            Literal["json", "html", "md"], Query(description="The last two are files.")
        ] = "json",
    ) -> Response:
        """What happened, as `tkr brief` tells it."""
        found = corpus.brief(n=n, **selected)
        if format == "json":
            return _reply(vars(found), corpus, selected)
        page, kind = (found.to_html(), "html") if format == "html" else (found.to_markdown(), "markdown")
        return Response(page, media_type=f"text/{kind}", headers=download_headers(f"brief.{format}"))

    return routes


async def _require_json(request: Request) -> None:
    """Refuses a body that is not JSON: a browser lets any site post a form here, but not JSON."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the body with `Content-Type: application/json`.")


def _estimate_routes(corpus: Corpus) -> APIRouter:
    routes = APIRouter()

    @routes.get("/sample", response_model=shapes.Sample)
    def sample(
        selected: _Selected,
        n: Annotated[int, Query(ge=1, le=10_000, description="How many posts.")] = 300,
        seed: Annotated[int, Query(ge=0, le=2**53, description="The same seed draws the same posts.")] = 0,
        format: Annotated[Literal["json", "csv"], Query(description="csv is a sheet to label.")] = "json",
    ) -> Response:
        """A random sample of a selection, as `tkr sample` draws it."""
        with collected_notes() as notes:
            drawn = corpus.sample(n, seed, **_checked(corpus, selected))
        if format == "json":
            return _reply({"posts": drawn, "total": drawn.total, "seed": seed}, corpus, selected, notes)
        write_csv(drawn.rows(), drawn.columns, sheet := StringIO())
        return Response(
            "".join(_chunks(sheet)), media_type="text/csv", headers=download_headers("sample.csv")
        )

    @routes.post("/estimate", response_model=Estimates, dependencies=[Depends(_require_json)])
    def estimate(body: shapes.EstimateRequest) -> Reply:
        """Each label's share of the sampled selection, as `tkr estimate --json` prints it."""
        selected: Any = body.model_dump(include=set(Conditions.__annotations__))
        _checked(corpus, selected)
        with collected_notes() as notes:
            found = corpus.estimate(**dict(body))
        return _reply(vars(found), corpus, selected, notes)

    return routes


def _question(fields: Mapping[str, Any]) -> Question:
    question = question_from({name: value for name, value in fields.items() if value is not None}, 1)
    if question.error:
        raise HTTPException(422, f"Cannot answer: {question.error}.")
    return question


def _question_routes(corpus: Corpus, queue: QuestionQueue) -> APIRouter:
    routes = APIRouter(dependencies=[Depends(_require_json)])

    async def consider(request: Request, question: Question) -> Outcome:
        """Waits for a question's answers. A client that hangs up loses its place in the queue."""
        answers = asyncio.wrap_future(queue.submit(question))
        hung_up = asyncio.ensure_future(request.receive())
        either: list[asyncio.Future[Any]] = [answers, hung_up]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not answers.done():
                raise HTTPException(400, "The client left before its answer.")
            return answers.result()
        finally:
            for each in either:
                each.cancel()

    async def reply_to(question: Question, result: dict[str, Any]) -> Reply:
        """The result, with a note if the question's hashtag is unknown."""
        named = (
            [*find_hashtags(question.question), select(**question.within or {}).hashtag]
            if not question.tweet
            else []
        )
        query = " ".join(f"#{tag}" for tag in named[-MOST_QUERY_WORDS:] if tag and is_hashtag(tag))
        return await run_in_threadpool(_reply, result, corpus, Conditions(query=query or None))

    @routes.post("/answer", response_model=Answer)
    async def answer(body: AnswerRequest, request: Request) -> Reply:
        """The best answer, as a line of `tkr answer`. `start` and `end` count Unicode code points."""
        question = _question(dict(body))
        outcome = await consider(request, question)
        return await reply_to(outcome.question, outcome.line(body.min_score).as_json())

    @routes.post("/ask", response_model=shapes.Answers)
    async def ask(body: AskRequest, request: Request) -> Reply:
        """Answers with their source posts, as `tkr ask --json` prints them."""
        question = _question({"question": body.question, "tweet": body.tweet, "post_id": body.post_id})
        if body.post_id is not None and not (question.post_id or question.tweet):
            raise HTTPException(422, "`post_id` is empty; leave it out to ask the whole store.")
        if body.tweet is not None and not question.tweet:
            raise HTTPException(422, "`tweet` is empty; leave it out to ask the whole store.")
        within: Any = body.model_dump(include=set(Conditions.__annotations__))
        if (question.tweet or question.post_id) and narrows(within):
            raise HTTPException(
                422, "`hashtag`, `since` and the like narrow a search; leave them or `tweet` out."
            )
        await run_in_threadpool(_checked, corpus, within)
        if question.post_id and not question.tweet:  # a wrong id need not wait in the queue
            post = await run_in_threadpool(corpus.post, question.post_id)
            question = question._replace(tweet=post.text)
        outcome = await consider(request, question._replace(within=within))
        return await reply_to(outcome.question, outcome.as_json(body.min_score, body.limit))

    return routes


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
