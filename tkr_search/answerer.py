"""Questions in, answers out."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from tkr_search.answering import POSTS_READ, SECOND_READER
from tkr_search.answering.abstention import cause, chat_note, language_note
from tkr_search.answering.conditions import Subject, SubjectFinder
from tkr_search.answering.counts import count_answer
from tkr_search.answering.examiner import make_examiner
from tkr_search.answering.findings import Findings
from tkr_search.answering.gather import Gathered
from tkr_search.answering.intent import Intent, intent
from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import CAUSES, Answer, Cause, Outcome, SourcedAnswer, tells_of_language
from tkr_search.answering.views import views_answer
from tkr_search.corpus import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.text.cleanup import clean
from tkr_search.knowledge.results import Knowledge
from tkr_search.models.inputs import map_ahead
from tkr_search.models.processes import ProcessGroup
from tkr_search.models.runtime import Runtime
from tkr_search.selection import BadSelection, Conditions, collected_notes, note, select
from tkr_search.tables import Listing
from tkr_search.threads import AmbiguousPost, UnknownPost, find_post

# The questions that processes share out at once, and those read in one go.
_CHUNK_AND_PART = {"cpu": (256, 32), "cuda": (8192, 2048)}
_CHUNK_WITH_CHAT = 8  # replies cost time or money, and those of an unfinished chunk are lost in a stop
_NO_CORPUS = "no tweet, and no store to search; add `tweet`, or index some posts first"

_log = logging.getLogger("tkr")


def resolved(corpus: Corpus | None, asked: Question) -> Question:
    """The question with its stored post or its selection, which is warned of here, once."""
    if asked.error or (asked.tweet and not (asked.post_id and corpus)):
        return asked
    if not corpus:
        raise TkrError(f"The question has {_NO_CORPUS}.")
    if not asked.post_id:
        return asked._replace(selection=asked.selection or corpus.select(**asked.within or {}))
    try:
        post = find_post(corpus.store, asked.post_id, asked.tweet)
    except (UnknownPost, AmbiguousPost):
        if asked.tweet:
            return asked
        raise
    if asked.tweet and clean(asked.tweet).split() != clean(post.text).split():
        return asked  # the id is one of the file's own
    tweet = asked.tweet or post.text
    return asked._replace(tweet=tweet, post=replace(post, text=tweet))


def _of_many_posts(asked: Question, wanted: Intent, finder: SubjectFinder) -> Outcome:
    is_count = wanted.scope == "counts"
    with collected_notes():  # those on the user's own selection were given when it was resolved
        answer = (count_answer if is_count else views_answer)(wanted, Subject(asked.within or {}), finder)
    why: Cause = "not_on_subject" if not is_count else "unclear_count" if answer.score else "not_countable"
    return Outcome(asked, [answer], None if answer.sure else why)


class Answerer:
    """Without a `corpus`, it answers from each question's tweet alone.

    `reader` is "default", a folder from `tkr train reader`, or a model on the hub. `second_reader` reads
    several posts at once; it is a model on the hub, a folder, or "none". `extractor` is a folder from
    `tkr train extractor`. A question is put to `posts_read` other posts, and a few of the latest if its
    answer may change. `fast` goes without the second reader, skips two layers of the default reader, and
    infers no topic for a post that lacks a known hashtag. `int8` applies on a CPU only. `chat_url`
    and `chat_model` name a model on an OpenAI-compatible server, which is sent the posts as one more reader.
    """

    def __init__(
        self,
        corpus: Corpus | None = None,
        *,
        reader: str | Path = "default",
        second_reader: str | Path = SECOND_READER,
        extractor: str | Path | None = None,
        device: str = "auto",
        posts_read: int = POSTS_READ,
        fast: bool = False,
        int8: bool = True,
        chat_url: str | None = None,
        chat_model: str | None = None,
    ) -> None:
        chat = None
        if chat_url or chat_model:
            from tkr_search.answering.chat_reader import ChatReader

            chat = ChatReader(chat_url, chat_model)
        self.chat = chat.client if chat else None
        runtime = Runtime(device, int8)
        self.corpus = corpus
        self.processes = ProcessGroup(runtime)
        self.examiner = make_examiner(
            corpus.store if corpus else None,
            runtime,
            reader=reader,
            second_reader=second_reader,
            extractor=extractor,
            posts_read=posts_read,
            fast=fast,
            chat=chat,
        )
        self.reader = self.examiner.reader
        self._chunk_size, self._part_size = _CHUNK_AND_PART.get(runtime.device_type, (256, 256))
        if chat:
            self._chunk_size = self._part_size = _CHUNK_WITH_CHAT

    def load_models(self) -> None:
        """Loads now, and downloads if need be, the models that would otherwise wait for a question."""
        self.examiner.load()

    def answer(
        self,
        question: str,
        tweet: str | None = None,
        *,
        post_id: str | None = None,
        min_score: float = 0.0,
        **within: Unpack[Conditions],
    ) -> Answer:
        """The best answer, however doubtful; see its `sure`. Without a tweet or a stored post's id,
        it comes from the corpus, or from a selection of it, given as to `Corpus`."""
        return self.outcome(question, tweet, post_id=post_id, **within).line(min_score)

    def ask(
        self,
        question: str,
        tweet: str | None = None,
        *,
        post_id: str | None = None,
        min_score: float | None = None,
        **within: Unpack[Conditions],
    ) -> Listing[SourcedAnswer]:
        """Answers with their source posts, best first. If the corpus gives none, the log says why."""
        outcome = self.outcome(question, tweet, post_id=post_id, **within)
        shown = outcome.shown(min_score)
        if outcome.note:
            note(outcome.note)
        if not (shown or tells_of_language(outcome.note)) and outcome.cause:
            note(CAUSES[outcome.cause])
        return Listing(shown)

    def outcome(
        self,
        question: str,
        tweet: str | None = None,
        *,
        post_id: str | None = None,
        **within: Unpack[Conditions],
    ) -> Outcome:
        """All that is known of one question. It raises if the question is a bad one."""
        asked = question_from({"question": question, "tweet": tweet, "post_id": post_id}, 1)
        if asked.error:
            raise TkrError(f"Cannot answer: {asked.error}.")
        select(**within)
        if (asked.tweet or asked.post_id) and any(within.values()):
            _log.warning("A selection narrows a question to the store; beside a tweet it is ignored.")
        return self.consider([asked._replace(within=within)])[0]

    def answer_all(
        self,
        questions: Iterable[Mapping[str, Any] | Question],
        *,
        min_score: float = 0.0,
        update_pool: bool = False,
    ) -> Iterator[Answer]:
        """An answer for each record, in order. Under `accelerate launch`, the processes share the work,
        and each yields all the answers."""
        numbered = enumerate(questions, start=1)
        parsed = (each if isinstance(each, Question) else question_from(each, at) for at, each in numbered)
        rank, processes = self.processes.rank, self.processes.size
        known: dict[str, Knowledge] = {}  # a file often has several questions on one tweet
        for chunk in batched(parsed, self._chunk_size * processes):
            if update_pool:
                self._add_to_pool(chunk)
                known.clear()
            ready = (self._routed(self._checked(each)) for each in chunk[rank::processes])
            parts = list(batched(ready, self._part_size))
            # Posts are found for later questions while the readers work on earlier ones.
            gathered = map_ahead(partial(self.examiner.gather, known=known), parts)
            lines = [
                outcome.line(min_score)
                for part, posts in zip(parts, gathered, strict=True)
                for outcome in self._outcomes(part, posts)
            ]
            shares = self.processes.gather(lines)
            yield from (shares[at % processes][at // processes] for at in range(len(chunk)))

    def consider(self, questions: Sequence[Question]) -> list[Outcome]:
        """The outcome of each question. It raises if one cannot be put to the corpus."""
        ready = [self._routed(resolved(self.corpus, each)) for each in questions]
        return self._outcomes(ready, self.examiner.gather(ready, {}))

    def _outcomes(self, questions: Sequence[Question], gathered: Sequence[Gathered]) -> list[Outcome]:
        found = self.examiner.with_chat(questions, self.examiner.read(gathered))
        return list(map(self._outcome, questions, found))

    def _routed(self, asked: Question) -> Question:
        """With its `intent`, if it asks the corpus about many posts."""
        is_open = not (asked.tweet or asked.error)
        return asked._replace(intent=intent(asked.question, self.examiner.models)) if is_open else asked

    def _outcome(self, asked: Question, found: Findings) -> Outcome:
        if asked.intent and self.corpus:
            return _of_many_posts(asked, asked.intent, SubjectFinder(self.corpus.store, self.examiner.models))
        given, store = self.examiner.answers(found), self.corpus.store if self.corpus else None
        why = cause(store, asked, found.asked, given)
        notes = filter(None, [language_note(store, asked, given), chat_note(found.chat)])
        return Outcome(asked, given, why, " ".join(notes) or None)

    def _checked(self, asked: Question) -> Question:
        """Resolved, or with an `error` if it cannot be."""
        if not (asked.error or asked.tweet or self.corpus):
            return asked._replace(error=_NO_CORPUS)
        try:
            return resolved(self.corpus, asked)
        except (BadSelection, UnknownPost, AmbiguousPost) as error:
            return asked._replace(error=str(error).removesuffix("."))

    def _add_to_pool(self, questions: Sequence[Question]) -> None:
        if not self.corpus:
            raise TkrError("Updating the pool needs a corpus; give one.")
        if self.processes.rank == 0:
            self.corpus.add([question.tweet for question in questions if question.tweet])
        self.processes.gather(None)  # the others wait for it
