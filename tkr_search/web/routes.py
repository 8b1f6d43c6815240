"""The routes of the HTTP API."""

import asyncio
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import Annotated, Any, Literal, TextIO

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, WithJsonSchema

from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import Answer, SourcedAnswer, best_answer, confident
from tkr_search.answering.unread import language_note
from tkr_search.corpus import Corpus
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, find_hashtags, is_hashtag
from tkr_search.results import FoundPosts, Interval, Sized, Summary, Tally, Themes, Timeline
from tkr_search.selection import HELP, MOST_QUERY_WORDS, Conditions, Filters, collected_notes, select
from tkr_search.tables import write_csv
from tkr_search.themes import MOST_THEMES
from tkr_search.web import shapes
from tkr_search.web.queues import ModelWork, QuestionQueue
from tkr_search.web.replies import Reply, as_download

LONGEST_TIME = 64

HashtagInPath = Annotated[str, Path(description="In any letter case, without #.")]
Hashtag = Annotated[str | None, Query(description=HELP["hashtag"])]
Words = Annotated[str | None, Query(description=HELP["query"])]
Since = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["since"])]
Until = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["until"])]
Authors = Annotated[list[str] | None, Query(description=HELP["author"])]
Languages = Annotated[list[str] | None, Query(description=HELP["language"])]
Where = Annotated[list[str] | None, Query(description=HELP["where"])]
Limit = Annotated[int, Query(ge=1, le=200, description="How many to return.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to skip.")]
_K = Annotated[int, Query(ge=1, le=200, description="How many concepts.")]
_Examples = Annotated[int, Query(ge=0, le=5, description="Example posts for each concept.")]
_BY = "hour, day, month, author, mention, reposted, hashtag, language or a field."
_Concept = Query(min_length=1, max_length=300, description="Only the posts that count for this concept.")
_SORT = "best, newest, oldest, or a field of numbers, largest first."
_COLUMNS = ("id", "text", "author", "created_at", "language")
_CHUNK = 1 << 16
_Number = Annotated[
    int | None, Query(ge=1, le=MOST_THEMES, description="How many themes; by default, what suits.")
]
_THEMES_KEPT = 8
_LooseText = Annotated[Any, WithJsonSchema({"type": "string"})]  # beside a tweet, it may be anything
_TWEET_HELP = "The post to ask about. Without it, the question is put to the whole store."


def _filters(
    since: Since = None,
    until: Until = None,
    author: Authors = None,
    language: Languages = None,
    where: Where = None,
) -> Filters:
    return Filters(since=since, until=until, author=author, language=language, where=where)


Filtered = Annotated[Filters, Depends(_filters)]


def _conditions(hashtag: Hashtag = None, query: Words = None, *, filters: Filtered) -> Conditions:
    return Conditions(hashtag=hashtag, query=query, **filters)


def _other_conditions(
    other_hashtag: Hashtag = None,
    other_query: Words = None,
    other_since: Since = None,
    other_until: Until = None,
    other_author: Authors = None,
    other_language: Languages = None,
    other_where: Where = None,
) -> Conditions:
    filters = _filters(other_since, other_until, other_author, other_language, other_where)
    return _conditions(other_hashtag, other_query, filters=filters)


Selected = Annotated[Conditions, Depends(_conditions)]
OtherSelected = Annotated[Conditions, Depends(_other_conditions)]


def checked(corpus: Corpus, conditions: Conditions) -> Conditions:
    """An unknown `hashtag` raises, since an empty reply would hide the typo."""
    corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(conditions.get("hashtag")):
        raise unknown
    return conditions


def reply_with_note(result: dict[str, Any], corpus: Corpus, conditions: Conditions) -> Reply:
    """The result, with a `note` if something is mistyped, and `near` matches for a #hashtag of the query."""
    with collected_notes() as notes:
        corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(query=conditions.get("query")):
        return Reply(result | {"note": " ".join([str(unknown), *notes]), "near": unknown.near})
    return Reply(result | {"note": " ".join(notes)} if notes else result)


def lookup_routes(corpus: Corpus) -> APIRouter:
    routes = APIRouter()

    @routes.get("/concepts/{hashtag}", response_model=Summary)
    def concepts_of_hashtag(
        hashtag: HashtagInPath, k: _K = 8, examples: _Examples = 0, query: Words = None, *, filters: Filtered
    ) -> Reply:
        """What a hashtag is about, as `tkr concepts --json` prints it."""
        return concepts(Conditions(hashtag=hashtag, query=query, **filters), k, examples)

    @routes.get("/concepts", response_model=Summary)
    def concepts(selected: Selected, k: _K = 8, examples: _Examples = 0) -> Reply:
        """The same for any selection, or the whole store."""
        return reply_with_note(vars(corpus.concepts(k=k, examples=examples, **selected)), corpus, selected)

    @routes.get("/compare", response_model=shapes.Compared)
    def compare(selected: Selected, other: OtherSelected, k: _K = 8) -> Reply:
        """What sets two selections apart. The second has only the conditions that begin with `other_`."""
        return reply_with_note({"compared": corpus.compare(selected, other, k)}, corpus, selected)

    @routes.get("/size", response_model=Sized)
    def size(selected: Selected) -> Reply:
        """How many posts a selection has."""
        return reply_with_note(vars(corpus.size(**checked(corpus, selected))), corpus, selected)

    @routes.get("/count", response_model=Tally)
    def count(
        by: Annotated[str, Query(max_length=200, description=_BY)],
        selected: Selected,
        limit: Annotated[int, Query(ge=1, le=10_000, description="How many values.")] = 200,
    ) -> Reply:
        """Numbers of posts by a value, as `tkr count --json` prints them."""
        return reply_with_note(vars(corpus.count(by, limit, **checked(corpus, selected))), corpus, selected)

    @routes.get("/timeline", response_model=Timeline)
    def timeline(
        selected: Selected,
        interval: Annotated[Interval | None, Query(description="If left out, one that fits.")] = None,
    ) -> Reply:
        """Numbers of posts over time."""
        counts = corpus.timeline(interval=interval, **checked(corpus, selected))
        return reply_with_note(vars(counts), corpus, selected)

    @routes.get("/hashtags", response_model=shapes.Hashtags)
    def hashtags(
        selected: Selected,
        prefix: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="How they begin.")] = "",
        limit: Limit = 20,
    ) -> Reply:
        """The largest hashtags, with their numbers of posts."""
        largest = corpus.hashtags(limit, prefix=prefix, **checked(corpus, selected))
        return reply_with_note({"hashtags": largest}, corpus, selected)

    @routes.get("/suggest", response_model=shapes.Hashtags)
    def suggest(
        typed: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="Part of a hashtag.")] = "",
        limit: Limit = 8,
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


class _KeptThemes:
    """Themes take seconds, so the latest few are kept until the store changes."""

    def __init__(self, corpus: Corpus, model_work: ModelWork) -> None:
        self._corpus, self._model_work = corpus, model_work
        self._kept: dict[tuple[str, str], Themes] = {}

    async def find(self, selected: Conditions, n: int | None) -> Themes:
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
        return Reply(await kept.find(selected, n))

    @routes.get("/themes/{theme}/posts", response_model=shapes.Posts)
    async def theme_posts(
        theme: Annotated[int, Path(ge=1, description="Its number.")],
        selected: Selected,
        n: _Number = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> Reply:
        """The posts of one of those themes, in an order that is random but stays the same."""
        found = await kept.find(selected, n)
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


def _ignored_beside_a_tweet(name: str) -> Any:
    return Field(default=None, description=f"{HELP[name]} Ignored beside a tweet.")


class AnswerRequest(BaseModel, extra="allow"):
    """Further fields are read as `tkr answer` reads them in a line of its input."""

    question: str
    tweet: str | None = Field(default=None, description=_TWEET_HELP)
    hashtag: _LooseText = _ignored_beside_a_tweet("hashtag")
    query: _LooseText = _ignored_beside_a_tweet("query")
    since: _LooseText = _ignored_beside_a_tweet("since")
    until: _LooseText = _ignored_beside_a_tweet("until")
    author: _LooseText = _ignored_beside_a_tweet("author")
    language: _LooseText = _ignored_beside_a_tweet("language")
    where: _LooseText = _ignored_beside_a_tweet("where")
    qid: str | int | None = Field(default=None, description="Comes back with the answer.")
    min_score: float = Field(default=0.0, ge=0, le=1, description="Give no answer below this score.")


class AskRequest(BaseModel, extra="forbid"):
    question: str
    tweet: str | None = Field(default=None, description=_TWEET_HELP)
    hashtag: str | None = Field(default=None, description=HELP["hashtag"])
    query: str | None = Field(default=None, description=HELP["query"])
    since: str | None = Field(default=None, max_length=LONGEST_TIME, description=HELP["since"])
    until: str | None = Field(default=None, max_length=LONGEST_TIME, description=HELP["until"])
    author: str | list[str] | None = Field(default=None, description=HELP["author"])
    language: str | list[str] | None = Field(default=None, description=HELP["language"])
    where: str | list[str] | None = Field(default=None, description=HELP["where"])
    limit: int = Field(default=3, ge=1, le=200, description="How many answers at most.")
    min_score: float | None = Field(default=None, ge=0, le=1, description="Leave out less sure answers.")


async def _require_json(request: Request) -> None:
    """A browser lets any site post a form here, but not JSON."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the body with `Content-Type: application/json`.")


def _question(fields: Mapping[str, Any]) -> Question:
    question = question_from({name: value for name, value in fields.items() if value is not None}, 1)
    if question.error:
        raise HTTPException(422, f"Cannot answer: {question.error}.")
    return question


def question_routes(corpus: Corpus, queue: QuestionQueue) -> APIRouter:
    routes = APIRouter(dependencies=[Depends(_require_json)])

    async def consider(request: Request, question: Question) -> list[SourcedAnswer]:
        """A client that hangs up gives up its place in the queue."""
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

    async def reply_to(question: Question, answers: list[SourcedAnswer], result: dict[str, Any]) -> Reply:
        if unread := await run_in_threadpool(language_note, corpus, question, answers):
            result |= {"note": unread}
        named = (
            [*find_hashtags(question.question), select(**question.within or {}).hashtag]
            if not question.tweet
            else []
        )
        query = " ".join(f"#{tag}" for tag in named[-MOST_QUERY_WORDS:] if tag and is_hashtag(tag))
        return await run_in_threadpool(reply_with_note, result, corpus, Conditions(query=query or None))

    @routes.post("/answer", response_model=Answer)
    async def answer(body: AnswerRequest, request: Request) -> Reply:
        """The best answer, as a line of `tkr answer`. `start` and `end` count Unicode code points."""
        question = _question(dict(body))
        answers = await consider(request, question)
        return await reply_to(question, answers, best_answer(question, answers, body.min_score).as_json())

    @routes.post("/ask", response_model=shapes.Answers)
    async def ask(body: AskRequest, request: Request) -> Reply:
        """Answers with their source posts, as `tkr ask --json` prints them."""
        question = _question({"question": body.question, "tweet": body.tweet})
        if body.tweet is not None and not question.tweet:
            raise HTTPException(422, "`tweet` is empty; leave it out to ask the whole store.")
        within: Any = body.model_dump(include=set(Conditions.__annotations__))
        if question.tweet and any(within.values()):
            raise HTTPException(
                422, "`hashtag`, `since` and the like narrow a search; leave them or `tweet` out."
            )
        await run_in_threadpool(checked, corpus, within)
        answers = await consider(request, question := question._replace(within=within))
        sure = confident(question, answers, body.min_score)
        return await reply_to(question, answers, vars(shapes.Answers(question.question, sure[: body.limit])))

    return routes
