"""Questions, from files and from Python."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Skip, as_id, as_text, pick, read_records
from tkr_search.indexing.files.limits import MAX_POST_CHARS
from tkr_search.indexing.post import Post
from tkr_search.selection import BadSelection, Conditions, Selection, select

if TYPE_CHECKING:
    from tkr_search.answering.intent import Intent

LONGEST_QUESTION = 2000
_POST_NAMES = ("tweet", "text", "post", "context", "tweet_text", "full_text", "content", "body", "message")
_HEADER_NAMES = ("question", "qid", "id", "answer", *_POST_NAMES)


class Question(NamedTuple):
    """Without a `tweet` it is put to the posts `within` some conditions, which a store turns into a
    `selection`. A store also turns a `post_id` into the `post`. With an `error` it has no answer, and with
    an `intent` it is about many posts."""

    qid: str
    question: str = ""
    tweet: str | None = None
    error: str | None = None
    answers: tuple[str, ...] = ()
    within: Conditions | None = None
    selection: Selection | None = None
    post_id: str | None = None
    post: Post | None = None
    intent: "Intent | None" = None


def answer_texts(value: Any) -> list[str]:
    """A text, a list of them, or SQuAD's objects with a `text`."""
    if isinstance(value, dict):
        return answer_texts(value.get("text"))
    if isinstance(value, list):
        return [text for each in value for text in answer_texts(each)]
    text = as_text(value)
    return [text] if text and not text.isspace() else []


def question_from(
    fields: Mapping[str, Any], position: int, text_column: str | None = None, within: Conditions | None = None
) -> Question:
    """A record's question. One without a tweet is narrowed by its `hashtag`, `since` and other conditions,
    and where it lacks one of those, by that of `within`."""
    fields = dict(fields)
    qid = as_id(pick(fields, "qid", "id")) or str(position)
    question, tweet = pick(fields, "question"), pick(fields, *([text_column] if text_column else _POST_NAMES))
    if not isinstance(question, str) or not question.strip():
        return Question(qid, error="no question; put its text in `question`")
    if text_column and tweet is None:
        return Question(qid, error=f"no text in `{text_column}`; check --text-column")
    if tweet is not None and (isinstance(tweet, bool) or not isinstance(tweet, str | int | float)):
        return Question(qid, error="`tweet` is not text")
    question, tweet = as_text(question) or "", as_text(tweet)
    if len(question) > LONGEST_QUESTION:
        return Question(qid, error=f"the question is over the limit of {LONGEST_QUESTION:,} characters")
    if tweet and len(tweet) > MAX_POST_CHARS:
        return Question(qid, error=f"the post is over the limit of {MAX_POST_CHARS:,} characters")
    answers = tuple(answer_texts(pick(fields, "answer", "answers")))
    tweet, post_id = tweet if tweet and tweet.strip() else None, as_id(pick(fields, "post_id"))
    if tweet or post_id:
        return Question(qid, question, tweet, answers=answers, post_id=post_id)
    given: Any = {name: pick(fields, name) or (within or {}).get(name) for name in Conditions.__annotations__}
    try:
        select(**given)
        return Question(qid, question, answers=answers, within=given)
    except BadSelection as error:
        return Question(qid, error=str(error).removesuffix("."))


def read_questions(
    path: str | Path, options: ReadOptions, within: Conditions | None = None
) -> Iterator[Question]:
    """One for each record, bad ones too. A missing file is reported at the call."""
    names = (*_HEADER_NAMES, *([options.text_column.lower()] if options.text_column else []))
    records = read_records(path, options, header_names=names)

    def questions() -> Iterator[Question]:
        position = 0
        for position, record in enumerate(records, start=1):
            if isinstance(record, Skip):
                question = Question(str(position), error=record.detail or record.reason.replace("_", " "))
            else:
                question = question_from(record.fields, position, options.text_column, within)
            if question.error and record.line:
                question = question._replace(error=f"line {record.line}: {question.error}")
            yield question
        if not position:
            raise TkrError(f"{path} holds no questions; give a record for each, with `question` and `tweet`.")

    return questions()
