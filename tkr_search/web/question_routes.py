"""The routes that need the reader. They wait on the event loop, so they hold no thread."""

import asyncio
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, WithJsonSchema

from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.queue import QuestionQueue
from tkr_search.answering.results import Answer, SourcedAnswer, best_answer, confident
from tkr_search.answering.unread import language_note
from tkr_search.corpus import Corpus
from tkr_search.indexing.text.hashtags import find_hashtags, is_hashtag
from tkr_search.selection import MOST_QUERY_WORDS, Conditions, select
from tkr_search.selection.conditions import HELP
from tkr_search.web import shapes
from tkr_search.web.filters import LONGEST_TIME, checked, reply_with_note
from tkr_search.web.replies import Reply

_LooseText = Annotated[Any, WithJsonSchema({"type": "string"})]  # beside a tweet, it may be anything
_TWEET_HELP = "The post to ask about. Without it, the question is put to the whole store."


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
