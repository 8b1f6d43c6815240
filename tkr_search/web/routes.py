"""The routes of the HTTP API. Their docstrings are their descriptions at /docs."""

import asyncio
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import Outcome
from tkr_search.corpus import Corpus
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, find_hashtags, is_hashtag
from tkr_search.query import MOST_QUERY_WORDS
from tkr_search.results import Brief, FoundPosts, Interval, Sized, Summary, Tally, Timeline
from tkr_search.selection import Conditions, Subset, collected_notes, narrows, select
from tkr_search.tables import conversation_cells
from tkr_search.themes import MOST_THEMES
from tkr_search.web import shapes
from tkr_search.web.queues import ModelWork, QuestionQueue
from tkr_search.web.replies import Reply, csv_download, download_headers, with_key
from tkr_search.web.selections import Selections, checked, selection_in_url
from tkr_search.web.shapes import AnswerRequest, AskRequest
from tkr_search.web.uploads import MOST_ROWS, uploaded_rows

_COLUMNS = ("id", "text", "author", "created_at", "language")
_JSON, _FILE = "application/json", "application/octet-stream"
_BY = "hour, day, month, author, mention, reposted, hashtag, language, domain, a field, or all; or several."
_SORT = "best, newest, oldest, or a field of numbers, largest first."

_HashtagInPath = Annotated[str, Path(description="In any letter case, without #.")]
_Selected = Annotated[Conditions, Depends(selection_in_url())]
_OtherSelected = Annotated[Conditions, Depends(selection_in_url("other_"))]
_UnderHashtag = Annotated[Conditions, Depends(selection_in_url(hashtag=_HashtagInPath))]
_Distinct = Annotated[bool, Query(description="One of each text's copies.")]
_Limit = Annotated[int, Query(ge=1, le=200, description="How many to return.")]
_Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to skip.")]
_K = Annotated[int, Query(ge=1, le=200, description="How many concepts.")]
_Examples = Annotated[int, Query(ge=0, le=5, description="Example posts for each concept.")]
_ThemeCount = Annotated[
    int | None, Query(ge=1, le=MOST_THEMES, description="How many themes; by default, what suits.")
]


def api_routers(
    corpus: Corpus, queue: QuestionQueue, model_work: ModelWork, selections: Selections
) -> list[APIRouter]:
    return [
        _lookup_routes(corpus),
        _post_routes(corpus, model_work),
        _overview_routes(corpus, queue, selections),
        _estimate_routes(corpus, selections),
        _question_routes(corpus, queue, selections),
        _health_route(corpus, queue),
    ]


def _reply(result: dict[str, Any], corpus: Corpus, conditions: Conditions, more: Iterable[str] = ()) -> Reply:
    """The result, with a `note` if something is mistyped or there is `more` to say, and `near` matches for a
    #hashtag of the query."""
    with collected_notes() as notes:
        corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(query=conditions.get("query")):
        result, notes = result | {"near": unknown.near}, [str(unknown), *notes]
    note = " ".join(dict.fromkeys(filter(None, [*notes, *more, result.get("note")])))
    return Reply(result | {"note": note} if note else result)


def _query_for(hashtags: Sequence[str | None]) -> str | None:
    return " ".join(f"#{tag}" for tag in hashtags[-MOST_QUERY_WORDS:] if tag and is_hashtag(tag)) or None


def _lookup_routes(corpus: Corpus) -> APIRouter:
    routes = APIRouter()

    @routes.get("/concepts/{hashtag}", response_model=Summary)
    def concepts_of_hashtag(selected: _UnderHashtag, k: _K = 8, examples: _Examples = 0) -> Reply:
        """What a hashtag is about, as `tkr concepts --json` prints it."""
        return concepts(selected, k, examples)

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
        return _reply(vars(corpus.size(**checked(corpus, selected))), corpus, selected)

    @routes.get("/count", response_model=Tally)
    def count(
        by: Annotated[list[Annotated[str, Field(max_length=200)]], Query(description=_BY)],
        selected: _Selected,
        limit: Annotated[int, Query(ge=1, le=10_000, description="How many values.")] = 200,
        sum: Annotated[str | None, Query(max_length=200, description="A field of numbers to add up.")] = None,
        format: Annotated[Literal["json", "csv"], Query(description="csv has every value.")] = "json",
    ) -> Response:
        """Numbers of posts by a value, as `tkr count --json` prints them."""
        with collected_notes() as notes:
            tally = corpus.count(by, None if format == "csv" else limit, sum=sum, **checked(corpus, selected))
        if format == "csv":
            return csv_download(tally.rows(), tally.columns, "counts.csv")
        return _reply(vars(tally), corpus, selected, notes)

    @routes.get("/timeline", response_model=Timeline)
    def timeline(
        selected: _Selected,
        interval: Annotated[Interval | None, Query(description="If left out, one that fits.")] = None,
    ) -> Reply:
        """Numbers of posts over time."""
        with collected_notes() as notes:
            counts = corpus.timeline(interval=interval, **checked(corpus, selected))
        return _reply(vars(counts), corpus, selected, notes)

    @routes.get("/hashtags", response_model=shapes.Hashtags)
    def hashtags(
        selected: _Selected,
        prefix: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="How they begin.")] = "",
        limit: _Limit = 20,
    ) -> Reply:
        """The largest hashtags, with their numbers of posts."""
        largest = corpus.hashtags(limit, prefix=prefix, **checked(corpus, selected))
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


def _post_routes(corpus: Corpus, model_work: ModelWork) -> APIRouter:
    routes = APIRouter()

    def find_posts(selected: Conditions, broad: bool, **options: Any) -> Reply:
        noted = selected.copy()
        if broad:  # its words are a topic, to which notes on an exact query do not apply
            noted["query"] = _query_for(find_hashtags(selected.get("query") or ""))
        checked(corpus, noted)
        return _reply(_page(corpus.search(broad=broad, **selected, **options)), corpus, noted)

    @routes.get("/search", response_model=shapes.FoundPosts)
    async def search(
        selected: _Selected,
        limit: _Limit = 20,
        offset: _Offset = 0,
        distinct: _Distinct = False,
        sort: Annotated[str | None, Query(max_length=200, description=_SORT)] = None,
        broad: Annotated[bool, Query(description="Rank up to 200 posts by the query's topic.")] = False,
    ) -> Reply:
        """Posts that match: best first, or newest first without a query."""
        if not (sort or narrows(selected)):
            raise HTTPException(
                422, "Give `query`, `hashtag` or another condition, or a `sort` for all posts."
            )
        options = {"limit": limit, "offset": offset, "copies": not distinct}
        work = partial(find_posts, selected, broad, sort=sort or "best", **options)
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
    def export(selected: _Selected, distinct: _Distinct = False) -> StreamingResponse:
        """Every post of a selection as CSV, with a column for each field."""
        used = {
            name for post in corpus.posts(**checked(corpus, selected)) for name in conversation_cells(post)
        }
        names = {name: f"fields.{name}" if name in (*_COLUMNS, *used) else name for name in corpus.fields()}

        def row(post: Post) -> dict[str, Any]:
            fields = {names.get(field_key(name), ""): value for name, value in post.fields.items()}
            return fields | {name: getattr(post, name) for name in _COLUMNS} | conversation_cells(post)

        columns = [*_COLUMNS, *names.values(), *sorted(used)]
        return csv_download(map(row, corpus.posts(copies=not distinct, **selected)), columns, "posts.csv")

    return routes


def _overview_routes(corpus: Corpus, queue: QuestionQueue, selections: Selections) -> APIRouter:
    routes = APIRouter()

    @routes.get("/themes", response_model=shapes.Themes)
    async def themes(selected: _Selected, n: _ThemeCount = None) -> Reply:
        """The themes of a selection or the whole store, as `tkr themes --json` prints them."""
        return Reply(await selections.themes(selected, n))

    @routes.get("/themes/{number}/posts", response_model=shapes.Posts)
    async def theme_posts(
        number: Annotated[int, Path(ge=1, description="Its place among the themes.")],
        selected: _Selected,
        n: _ThemeCount = None,
        limit: _Limit = 20,
        offset: _Offset = 0,
    ) -> Reply:
        """The posts of one of those themes, in an order that is random but stays the same."""
        found = await selections.themes(selected, n)
        if number > len(found.themes):
            raise HTTPException(422, f"These posts have {len(found.themes)} themes.")

        def page() -> Reply:
            posts = (post for post, own in found.assigned() if own and own.theme == number)
            return Reply(
                {
                    "posts": list(islice(posts, offset, offset + limit)),
                    "total": found.themes[number - 1].posts,
                }
            )

        return await run_in_threadpool(page)

    @routes.get("/brief", response_model=shapes.Brief)
    async def brief(
        selected: _Selected,
        n: Annotated[int, Query(ge=1, le=200, description="How many posts.")] = 12,
        format: Annotated[
            Literal["json", "html", "md"], Query(description="The last two are files.")
        ] = "json",
    ) -> Response:
        """What happened, as `tkr brief` tells it."""

        def write() -> Brief:
            return corpus.brief(n=n, models=queue.answerer or False, **selected)

        await run_in_threadpool(checked, corpus, selected)
        found = await selections.kept("brief", (n,), [selected], write, models=True)
        if format == "json":
            return await run_in_threadpool(_reply, vars(found), corpus, selected)
        page, kind = (found.to_html(), "html") if format == "html" else (found.to_markdown(), "markdown")
        return Response(page, media_type=f"text/{kind}", headers=download_headers(f"brief.{format}"))

    return routes


def _body_of_type(kind: str) -> Any:
    """A dependency that refuses other bodies: a browser lets any site post a form here, but not these."""

    async def require(request: Request) -> None:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != kind:
            raise HTTPException(415, f"Send the body with `Content-Type: {kind}`.")

    return Depends(require)


def _estimate_routes(corpus: Corpus, selections: Selections) -> APIRouter:
    routes = APIRouter()

    @routes.get("/sample", response_model=shapes.Sample)
    def sample(
        selected: _Selected,
        n: Annotated[int, Query(ge=1, le=MOST_ROWS, description="How many posts.")] = 300,
        seed: Annotated[int, Query(ge=0, le=2**53, description="The same seed draws the same posts.")] = 0,
        format: Annotated[Literal["json", "csv"], Query(description="csv is a sheet to label.")] = "json",
    ) -> Response:
        """A random sample of a selection, as `tkr sample` draws it."""
        with collected_notes() as notes:
            drawn = corpus.sample(n, seed, **checked(corpus, selected))
        if format == "json":
            return _reply({"posts": drawn, "total": drawn.total, "seed": seed}, corpus, selected, notes)
        return csv_download(drawn.rows(), drawn.columns, "sample.csv")

    def estimated(labels: Any, selected: Conditions, label_column: str, **options: Any) -> Reply:
        checked(corpus, selected)
        with collected_notes() as notes:
            found = corpus.estimate(labels, label_column, **options, **selected)
        return _reply(vars(found), corpus, selected, notes)

    @routes.post("/estimate", response_model=shapes.Estimates, dependencies=[_body_of_type(_JSON)])
    async def estimate(body: shapes.EstimateRequest) -> Reply:
        """Each label's share of the sampled selection, as `tkr estimate --json` prints it."""
        work = partial(estimated, body.labels, await selections.conditions(body), body.label_column)
        return await run_in_threadpool(work, predicted=body.predicted, seed=body.seed)

    @routes.post("/estimate/sheet", response_model=shapes.Estimates, dependencies=[_body_of_type(_FILE)])
    def estimate_from_sheet(
        sheet: Annotated[bytes, Body(media_type=_FILE)],
        selected: _Selected,
        name: Annotated[str, Query(max_length=255, description="The file's name.")] = "sample.csv",
        label_column: str = "label",
        predicted: Annotated[
            str | None, Query(description="A stored field of a classifier's labels.")
        ] = None,
    ) -> Reply:
        """The same from a labelled sheet, sent as the body."""
        rows = uploaded_rows(sheet, name, ("id", label_column.lower()))
        return estimated(rows, selected, label_column, predicted=predicted)

    return routes


def _question(fields: Mapping[str, Any]) -> Question:
    question = question_from({name: value for name, value in fields.items() if value is not None}, 1)
    if question.error:
        raise HTTPException(422, f"Cannot answer: {question.error}.")
    return question


def _for_visitors(outcome: Outcome, store: str) -> Outcome:
    """The outcome without the server's store in its commands. No command can select a theme or a concept."""
    where = (outcome.question.within or {}).get("where")
    has_subset = isinstance(where, list) and any(isinstance(each, Subset) for each in where)

    def shown(command: str) -> str:
        for option in (["--store", store], [f"--store={store}"]):
            command = command.replace(f" {shlex.join(option)}", "")
        return command

    answers = [
        replace(each, command=None if has_subset else shown(each.command)) if each.command else each
        for each in outcome.answers
    ]
    return replace(outcome, answers=answers)


def _question_routes(corpus: Corpus, queue: QuestionQueue, selections: Selections) -> APIRouter:
    routes = APIRouter(dependencies=[_body_of_type(_JSON)])

    async def consider(request: Request, question: Question) -> Outcome:
        """Waits for a question's answers. A client that hangs up loses its place in the queue."""
        answers = asyncio.wrap_future(queue.submit(question))
        hung_up = asyncio.ensure_future(request.receive())
        either: list[asyncio.Future[Any]] = [answers, hung_up]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not answers.done():
                raise HTTPException(400, "The client left before its answer.")
            return _for_visitors(answers.result(), corpus.name)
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
        return await run_in_threadpool(_reply, result, corpus, Conditions(query=_query_for(named)))

    @routes.post("/answer", response_model=shapes.Answer)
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
        given: Any = body.model_dump(include=set(shapes.Selecting.model_fields))
        if (question.tweet or question.post_id) and narrows(given):
            raise HTTPException(
                422, "`hashtag`, `since` and the like narrow a search; leave them or `tweet` out."
            )
        within = await run_in_threadpool(checked, corpus, await selections.conditions(body))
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
            timezone=select().timezone,
        )
        return Reply(health, 503 if failed else 200)

    return routes
