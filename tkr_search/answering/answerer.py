"""Questions in, answers out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from accelerate.utils import gather_object

from tkr_search.answering import POSTS_READ
from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import Answer, Evidence, SourcedAnswer, best_answer, confident
from tkr_search.answering.voting import support, vote
from tkr_search.concepts.hashtags import warn_if_mistyped
from tkr_search.corpus import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import Hit
from tkr_search.indexing.text.cleaning import content_places
from tkr_search.indexing.text.terms import query_terms
from tkr_search.knowledge.names import name_of_handle
from tkr_search.knowledge.results import Knowledge
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.batching import map_ahead
from tkr_search.models.runtime import Runtime
from tkr_search.models.stock import StockModels
from tkr_search.reader.loading import load_reader
from tkr_search.reader.protocol import Query, Reading
from tkr_search.retrieval.pipelines import for_a_question
from tkr_search.retrieval.words import search_for
from tkr_search.selection import select

_CONCEPTS_SHOWN = 8  # beside the answers of a reader that reads none
_CHUNK_AND_PART = {"cpu": (256, 32), "cuda": (8192, 2048)}  # in questions; MPS cannot take two threads
_MOST_KNOWN = 5000
_LEAST_SHARE_OF_BEST = 0.25  # a post far less relevant than the best is not worth reading
_NO_CORPUS = "no tweet, and no store to search; add `tweet`, or index some posts first"


class _PostToRead(NamedTuple):
    """A post that a search found as `hit` or, without one, the question's own tweet."""

    text: str
    hit: Hit | None
    knowledge: Knowledge = Knowledge()

    def places_read(self) -> Sequence[int]:
        """The reader takes a link or a retweet marker as a sign that a post holds no answer."""
        return content_places(self.text) if self.hit else range(len(self.text))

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
        runtime = Runtime(device, int8)
        self.corpus = corpus
        self.accelerator = runtime.accelerator
        self.reader = load_reader(reader, runtime, fast=fast)
        self._posts_read = posts_read
        self._models = StockModels(runtime)
        self._chunk_size, self._part_size = _CHUNK_AND_PART.get(runtime.device.type, (256, 256))
        infer = bool(extractor) or not fast
        self._finder = KnowledgeFinder(corpus.store, self._models, extractor, infer=infer) if corpus else None

    def answer(self, question: str, tweet: str | None = None, *, min_score: float = 0.0) -> Answer:
        """The best answer, however doubtful, from the tweet or, without one, from the corpus."""
        asked = _valid(question, tweet)
        return best_answer(asked, self.consider([asked])[0], min_score)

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
        asked = _valid(question, tweet)._replace(within=select(hashtag, None, since, until))
        if self.corpus and not asked.tweet:
            warn_if_mistyped(self.corpus.store, asked.within._replace(terms=query_terms(asked.question)))
        return confident(asked, self.consider([asked])[0], min_score)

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

    def consider(self, questions: Sequence[Question]) -> list[list[SourcedAnswer]]:
        """Every answer to each question, however doubtful. All posts are read in one batch."""
        return self._read(questions, self._look_up({}, questions))

    def _consider_in_parts(
        self, known: dict[str, Knowledge], questions: Sequence[Question]
    ) -> list[list[SourcedAnswer]]:
        """The store is searched for later questions while the reader works on earlier ones."""
        parts = list(batched(questions, self._part_size))
        looked_up = map_ahead(partial(self._look_up, known), parts)
        return [each for answers in map(self._read, parts, looked_up) for each in answers]

    def _look_up(self, known: dict[str, Knowledge], questions: Sequence[Question]) -> list[list[_PostToRead]]:
        sources = list(map(self._sources, questions))
        if not self._finder:
            return sources
        new = [each.text for found in sources for each in found if each.text not in known]
        known.update(zip(new, self._finder.find(new, self.reader.k or _CONCEPTS_SHOWN), strict=True))
        return [[each._replace(knowledge=known[each.text]) for each in found] for found in sources]

    def _read(
        self, questions: Sequence[Question], sources: list[list[_PostToRead]]
    ) -> list[list[SourcedAnswer]]:
        pairs = list(zip(questions, sources, strict=True))
        queries = [each.query(asked) for asked, found in pairs for each in found]
        name_of = lru_cache(partial(name_of_handle, self.corpus.store)) if self.corpus else None
        readings = iter(self.reader.read(queries, name_of))
        return [vote([_weighed(asked, each, next(readings)) for each in found]) for asked, found in pairs]

    def _answerable(self, question: Question) -> Question:
        lacks_source = not (question.error or question.tweet or self.corpus)
        return question._replace(error=_NO_CORPUS) if lacks_source else question

    def _sources(self, question: Question) -> list[_PostToRead]:
        if question.error:
            return []
        if question.tweet:
            return [_PostToRead(question.tweet, None)]
        return [_PostToRead(hit.post.text, hit) for hit in self._posts_for(question)]

    def _posts_for(self, question: Question) -> list[Hit]:
        if not self.corpus:
            raise TkrError(f"The question has {_NO_CORPUS}.")
        search = search_for(self.corpus.store, question.question, question.within)
        hits = for_a_question(self.corpus.store, self._models).retrieve(search, self._posts_read).hits
        return [hit for hit in hits if hit.score >= _LEAST_SHARE_OF_BEST * hits[0].score]

    def _add_to_pool(self, questions: Sequence[Question]) -> None:
        if not self.corpus:
            raise TkrError("Updating the pool needs a corpus; give one.")
        if self.accelerator.is_main_process:
            self.corpus.add([question.tweet for question in questions if question.tweet])
        self.accelerator.wait_for_everyone()


def _weighed(question: Question, source: _PostToRead, reading: Reading) -> tuple[str, Evidence]:
    text, found, knowledge = source
    if reading.start is not None and reading.end:
        places = source.places_read()
        reading = reading._replace(start=places[reading.start], end=places[reading.end - 1] + 1)
    if not found:
        return reading.answer, Evidence.of(text, reading, knowledge, reading.score)
    score, post = support(question.question, reading, found.score), found.post
    return reading.answer, Evidence.of(text, reading, knowledge, score, post.id, post.author, post.created_at)


def _valid(question: str, tweet: str | None) -> Question:
    asked = question_from({"question": question, "tweet": tweet}, 1)
    if asked.error:
        raise TkrError(f"Cannot answer: {asked.error}.")
    return asked
