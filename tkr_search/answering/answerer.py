"""Questions in, answers out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from accelerate.utils import gather_object

from indexing.batches import batched
from indexing.errors import TkrError
from indexing.stores.protocol import Selection
from indexing.text.cleaning import content_places
from tkr_search.answering import POSTS_READ
from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.reranking import CANDIDATES, Reranker
from tkr_search.answering.results import Answer, Evidence, SourcedAnswer
from tkr_search.answering.retrieval import Retrieved, retrieve
from tkr_search.answering.voting import LEAST_SCORE, support, vote
from tkr_search.corpus import Corpus
from tkr_search.knowledge.names import name_of_handle
from tkr_search.knowledge.selections import select
from tkr_search.knowledge.topics import Knowledge, KnowledgeFinder
from tkr_search.models.batching import map_ahead
from tkr_search.models.device import accelerator_for
from tkr_search.reader.loading import load_reader
from tkr_search.reader.protocol import Query, Reading

_CONCEPTS_SHOWN = 8  # beside the answers of a reader that reads none
_CHUNK_AND_PART = {"cpu": (256, 32), "cuda": (8192, 2048)}  # in questions; MPS cannot take two threads
_MOST_KNOWN = 5000
_NO_CORPUS = "no tweet, and no store to search; add `tweet`, or index some posts first"


class _Source(NamedTuple):
    """A post to read. One that is not `retrieved` is the question's own tweet."""

    text: str
    retrieved: Retrieved | None
    knowledge: Knowledge = Knowledge()

    def places_read(self) -> Sequence[int]:
        """The reader takes a link or a retweet marker as a sign that a post holds no answer."""
        return content_places(self.text) if self.retrieved else range(len(self.text))

    def query(self, question: Question) -> Query:
        text = "".join(self.text[place] for place in self.places_read())
        return Query(question.question, text, self.knowledge.concepts)


class Answerer:
    """Without a `corpus`, it answers from each question's tweet alone.

    `reader` is "default", a folder from `tkr train reader`, or a model on the hub. `extractor` is a
    folder from `tkr train extractor`. A question without a tweet is put to `posts_read` posts at most.
    `fast` skips two layers of the default reader, and infers no topic for a post that lacks a known hashtag.
    `int8` applies on a CPU only.
    """

    def __init__(
        self,
        corpus: Corpus | None = None,
        *,
        reader: str | Path = "default",
        extractor: str | Path | None = None,
        device: str = "auto",
        posts_read: int = POSTS_READ,
        fast: bool = False,
        int8: bool = True,
    ) -> None:
        self.corpus = corpus
        self.accelerator = accelerator_for(device)
        self.reader = load_reader(reader, device, int8=int8, fast=fast)
        self._posts_read = posts_read
        self._reranker = cache(partial(Reranker, device, int8=int8))  # loads when first needed
        self._chunk_size, self._part_size = _CHUNK_AND_PART.get(self.accelerator.device.type, (256, 256))
        self._finder = (
            KnowledgeFinder(corpus.store, extractor, device, int8=int8, infer=bool(extractor) or not fast)
            if corpus
            else None
        )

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
        known: dict[str, Knowledge] = {}  # a file often has several questions on one tweet
        for chunk in batched(parsed, self._chunk_size * processes):
            if update_pool:
                self._add_to_pool(chunk)
            if update_pool or len(known) > _MOST_KNOWN:
                known.clear()
            own = [self._answerable(question) for question in chunk[rank::processes]]
            considered = self._consider_in_parts(known, own)
            shares = gather_object(
                [[best_answer(*pair, min_score) for pair in zip(own, considered, strict=True)]]
            )
            yield from (shares[at % processes][at // processes] for at in range(len(chunk)))

    def consider(self, asked: Sequence[tuple[Question, Selection]]) -> list[list[SourcedAnswer]]:
        """Every answer to each question, however doubtful. All posts are read in one batch."""
        return self._read([question for question, _ in asked], self._look_up({}, asked))

    def _consider_in_parts(
        self, known: dict[str, Knowledge], questions: Sequence[Question]
    ) -> list[list[SourcedAnswer]]:
        """The store is searched for later questions while the reader works on earlier ones."""
        parts = list(batched(questions, self._part_size))
        looked_up = map_ahead(
            partial(self._look_up, known), [[(each, Selection()) for each in part] for part in parts]
        )
        return [each for answers in map(self._read, parts, looked_up) for each in answers]

    def _look_up(
        self, known: dict[str, Knowledge], asked: Sequence[tuple[Question, Selection]]
    ) -> list[list[_Source]]:
        sources = [self._sources(question, within) for question, within in asked]
        if not self._finder:
            return sources
        new = [each.text for found in sources for each in found if each.text not in known]
        known.update(zip(new, self._finder.find(new, self.reader.k or _CONCEPTS_SHOWN), strict=True))
        return [[each._replace(knowledge=known[each.text]) for each in found] for found in sources]

    def _read(self, questions: Sequence[Question], sources: list[list[_Source]]) -> list[list[SourcedAnswer]]:
        pairs = list(zip(questions, sources, strict=True))
        queries = [each.query(asked) for asked, found in pairs for each in found]
        name_of = lru_cache(partial(name_of_handle, self.corpus.store)) if self.corpus else None
        readings = iter(self.reader.read(queries, name_of))
        return [vote([_weighed(asked, each, next(readings)) for each in found]) for asked, found in pairs]

    def _answerable(self, question: Question) -> Question:
        lacks_source = not (question.error or question.tweet or self.corpus)
        return question._replace(error=_NO_CORPUS) if lacks_source else question

    def _sources(self, question: Question, within: Selection) -> list[_Source]:
        if question.error:
            return []
        if question.tweet:
            return [_Source(question.tweet, None)]
        return [_Source(each.post.text, each) for each in self._posts_for(question.question, within)]

    def _posts_for(self, question: str, within: Selection) -> list[Retrieved]:
        if not self.corpus:
            raise TkrError(f"The question has {_NO_CORPUS}.")
        found = retrieve(self.corpus.store, question, within, max(CANDIDATES, self._posts_read))
        return self._reranker().best(question, found, self._posts_read) if found else []

    def _add_to_pool(self, questions: Sequence[Question]) -> None:
        if not self.corpus:
            raise TkrError("Updating the pool needs a corpus; give one.")
        if self.accelerator.is_main_process:
            self.corpus.add([question.tweet for question in questions if question.tweet])
        self.accelerator.wait_for_everyone()


def _weighed(question: Question, source: _Source, reading: Reading) -> tuple[str, Evidence]:
    text, found, knowledge = source
    if reading.start is not None and reading.end:
        places = source.places_read()
        reading = reading._replace(start=places[reading.start], end=places[reading.end - 1] + 1)
    if not found:
        return reading.answer, Evidence.of(text, reading, knowledge, reading.score)
    score, post = support(question.question, reading, found.relevance), found.post
    return reading.answer, Evidence.of(text, reading, knowledge, score, post.id, post.author, post.created_at)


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
