"""Questions in, answers out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from accelerate.utils import gather_object

from indexing.batches import batched
from indexing.errors import TkrError
from indexing.stores.protocol import Selection
from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import Answer, Evidence, SourcedAnswer
from tkr_search.answering.retrieval import Retrieved, retrieve
from tkr_search.answering.voting import LEAST_SCORE, support, vote
from tkr_search.corpus import Corpus
from tkr_search.knowledge.names import name_of_handle
from tkr_search.knowledge.selections import select
from tkr_search.knowledge.topics import Knowledge, KnowledgeFinder
from tkr_search.models.device import accelerator_for
from tkr_search.reader.loading import load_reader
from tkr_search.reader.protocol import Query

POSTS_READ = 10
_CONCEPTS_SHOWN = 8  # beside the answers of a reader that reads none
_QUESTIONS_PER_CHUNK = {"cpu": 256, "cuda": 2048}
_NO_CORPUS = "no tweet, and no store to search; add `tweet`, or index some posts first"


class Answerer:
    """Without a `corpus`, it answers from each question's tweet alone.

    `reader` is "default", a folder from `tkr train reader`, or a model on the hub. `extractor` is a
    folder from `tkr train extractor`. A question without a tweet is put to the best `posts_read` posts.
    """

    def __init__(
        self,
        corpus: Corpus | None = None,
        *,
        reader: str | Path = "default",
        extractor: str | Path | None = None,
        device: str = "auto",
        posts_read: int = POSTS_READ,
    ) -> None:
        self.corpus = corpus
        self.accelerator = accelerator_for(device)
        self.reader = load_reader(reader, device)
        self._posts_read = posts_read
        self._finder = KnowledgeFinder(corpus.store, extractor, device) if corpus else None

    def answer(self, question: str, tweet: str | None = None, *, min_score: float = 0.0) -> Answer:
        asked = _valid(question, tweet)
        return best_answer(asked, self.consider([(asked, Selection())])[0], min_score)

    def ask(
        self,
        question: str,
        tweet: str | None = None,
        *,
        hashtag: str | None = None,
        since: object = None,
        until: object = None,
        min_score: float | None = None,
    ) -> list[SourcedAnswer]:
        """Answers with their source posts, best first; none if the corpus has no answer."""
        asked = _valid(question, tweet)
        return confident(asked, self.consider([(asked, select(hashtag, None, since, until))])[0], min_score)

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
        rank, processes = self.accelerator.process_index, self.accelerator.num_processes
        for chunk in batched(parsed, _QUESTIONS_PER_CHUNK.get(self.accelerator.device.type, 256) * processes):
            if update_pool:
                self._add_to_pool(chunk)
            own = [self._answerable(question) for question in chunk[rank::processes]]
            considered = self.consider([(question, Selection()) for question in own])
            shares = gather_object(
                [[best_answer(*pair, min_score) for pair in zip(own, considered, strict=True)]]
            )
            yield from (shares[at % processes][at // processes] for at in range(len(chunk)))

    def consider(self, asked: Sequence[tuple[Question, Selection]]) -> list[list[SourcedAnswer]]:
        """Every answer to each question, however doubtful. All posts are read in one batch."""
        sources = [self._sources(question, within) for question, within in asked]
        pairs = [
            (question, each) for (question, _), found in zip(asked, sources, strict=True) for each in found
        ]
        texts = [each.post.text if each else question.tweet or "" for question, each in pairs]
        knowledge = (
            self._finder.find(texts, self.reader.k or _CONCEPTS_SHOWN)
            if self._finder
            else [Knowledge()] * len(texts)
        )
        queries = [
            Query(q.question, text, k.concepts)
            for (q, _), text, k in zip(pairs, texts, knowledge, strict=True)
        ]
        name_of = lru_cache(partial(name_of_handle, self.corpus.store)) if self.corpus else None
        read = zip(texts, self.reader.read(queries, name_of), knowledge, strict=True)
        considered = []
        for (question, _), found in zip(asked, sources, strict=True):
            answers = []
            for each, (text, reading, known) in zip(found, islice(read, len(found)), strict=True):
                score = support(question.question, reading, each.relevance) if each else reading.score
                origin = (each.post.id, each.post.author, each.post.created_at) if each else ()
                answers.append((reading.answer, Evidence.of(text, reading, known, score, *origin)))
            considered.append(vote(answers))
        return considered

    def _answerable(self, question: Question) -> Question:
        lacks_source = not (question.error or question.tweet or self.corpus)
        return question._replace(error=_NO_CORPUS) if lacks_source else question

    def _sources(self, question: Question, within: Selection) -> Sequence[Retrieved | None]:
        """None stands for the question's own tweet."""
        if question.error or question.tweet:
            return [] if question.error else [None]
        if not self.corpus:
            raise TkrError(f"The question has {_NO_CORPUS}.")
        return retrieve(self.corpus.store, question.question, within, self._posts_read)

    def _add_to_pool(self, questions: Sequence[Question]) -> None:
        if not self.corpus:
            raise TkrError("Updating the pool needs a corpus; give one.")
        if self.accelerator.is_main_process:
            self.corpus.add([question.tweet for question in questions if question.tweet])
        self.accelerator.wait_for_everyone()


def _valid(question: str, tweet: str | None) -> Question:
    asked = question_from({"question": question, "tweet": tweet}, 1)
    if asked.error:
        raise TkrError(f"Cannot answer: {asked.error}.")
    return asked


def confident(
    question: Question, answers: list[SourcedAnswer], min_score: float | None
) -> list[SourcedAnswer]:
    least = min_score if min_score is not None else 0.0 if question.tweet else LEAST_SCORE
    return [answer for answer in answers if answer.score >= least]


def best_answer(question: Question, answers: list[SourcedAnswer], min_score: float) -> Answer:
    if not answers:
        return Answer(question.qid, error=question.error)
    best, post = answers[0], answers[0].posts[0]
    context = (post.topics, post.concepts, post.attention)
    if best.score < min_score:
        return Answer(question.qid, None, best.score, None, None, *context)
    sources = None if question.tweet else best.posts
    return Answer(question.qid, best.answer, best.score, post.start, post.end, *context, sources)
