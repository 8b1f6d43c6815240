"""Questions in, answers out."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Unpack

from tkr_search.answering import POSTS_READ
from tkr_search.answering.about_post import PostAnswerer
from tkr_search.answering.intent import intent_of
from tkr_search.answering.of_corpus import CorpusAnswerer
from tkr_search.answering.questions import Question, question_from
from tkr_search.answering.results import Answer, SourcedAnswer, best_answer, confident
from tkr_search.answering.unread import language_note
from tkr_search.answering.witnesses import Witness, WitnessReader
from tkr_search.corpus import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post
from tkr_search.knowledge.results import Knowledge
from tkr_search.knowledge.support import SupportFinder
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.inputs import map_ahead
from tkr_search.models.processes import ProcessGroup
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.loading import load_reader
from tkr_search.selection import BadSelection, Conditions, Selection, note, select
from tkr_search.tables import Listing

_CONCEPTS_SHOWN = 8  # beside the answers of a reader that reads none
# The questions that processes share out at once, and those read in one go.
_CHUNK_AND_PART = {"cpu": (256, 32), "cuda": (8192, 2048)}
_MOST_REMEMBERED_POSTS = 5000
_NO_CORPUS = "no tweet, and no store to search; add `tweet`, or index some posts first"

_log = logging.getLogger("tkr")


class Answerer:
    """Without a `corpus`, it answers from each question's tweet alone.

    `reader` is "default", a folder from `tkr train reader`, or a model on the hub. `extractor` is a
    folder from `tkr train extractor`. A question is put to `posts_read` other posts, or up to twice as many
    if it asks for a figure.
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
        self.processes = ProcessGroup(runtime)
        self.reader = load_reader(reader, runtime, fast=fast)
        self._chunk_size, self._part_size = _CHUNK_AND_PART.get(runtime.device_type, (256, 256))
        store, models = corpus.store if corpus else None, SearchModels(runtime)
        self._witness_reader = WitnessReader(self.reader, models, store)
        self._finder = store and KnowledgeFinder(store, models, extractor, infer=bool(extractor) or not fast)
        self._of_post = PostAnswerer(
            self._witness_reader, SupportFinder(store, models) if store else None, posts_read
        )
        self._of_corpus = store and CorpusAnswerer(store, models, posts_read)

    def load_models(self) -> None:
        """Loads now, and downloads if need be, the models that would otherwise wait for a question."""
        self._witness_reader.models.load()
        if self._finder:
            self._finder.load()

    def answer(
        self,
        question: str,
        tweet: str | None = None,
        *,
        min_score: float = 0.0,
        **within: Unpack[Conditions],
    ) -> Answer:
        """The best answer, however doubtful; see its `sure`. Without a tweet it comes from the corpus, or
        from a selection of it, given as to `Corpus`."""
        asked = _valid(question, tweet, within)
        return self._best(asked, self.consider([asked])[0], min_score)

    def ask(
        self,
        question: str,
        tweet: str | None = None,
        *,
        min_score: float | None = None,
        **within: Unpack[Conditions],
    ) -> Listing[SourcedAnswer]:
        """Answers with their source posts, best first; none if the corpus does not say."""
        asked = _valid(question, tweet, within)
        [answers] = self.consider([asked])
        if unread := language_note(self.corpus, asked, answers):
            note(unread)
        return Listing(confident(asked, answers, min_score))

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
            if update_pool or len(known) > _MOST_REMEMBERED_POSTS:
                known.clear()
            own = list(map(self._checked, chunk[rank::processes]))
            considered = self._consider_in_parts(known, own)
            shares = self.processes.gather(
                [self._best(*pair, min_score) for pair in zip(own, considered, strict=True)]
            )
            yield from (shares[at % processes][at // processes] for at in range(len(chunk)))

    def consider(self, questions: Sequence[Question]) -> list[list[SourcedAnswer]]:
        """Every answer to each question, however doubtful, the likeliest first."""
        return self._answer_from(questions, self._find_posts({}, questions))

    def _best(self, asked: Question, answers: list[SourcedAnswer], min_score: float) -> Answer:
        return best_answer(asked, answers, min_score, language_note(self.corpus, asked, answers))

    def _checked(self, asked: Question) -> Question:
        """With an `error` if it cannot be put to the corpus. A selection is resolved, and warned of, once."""
        if asked.error or asked.tweet:
            return asked
        try:
            return (
                asked._replace(selection=self._selection(asked))
                if self.corpus
                else asked._replace(error=_NO_CORPUS)
            )
        except BadSelection as error:
            return asked._replace(error=str(error).removesuffix("."))

    def _selection(self, asked: Question) -> Selection:
        if not self.corpus:
            raise TkrError(f"The question has {_NO_CORPUS}.")
        return asked.selection or self.corpus.select(**asked.within or {})

    def _find_posts(self, known: dict[str, Knowledge], questions: Sequence[Question]) -> list[list[Witness]]:
        """The first step: for each question its tweet, or the posts that a search finds, with their topic
        knowledge. `known` remembers that knowledge by a post's text."""
        groups = list(map(self._witnesses, questions))
        if not self._finder:
            return groups
        new = [each.post.text for group in groups for each in group if each.post.text not in known]
        hits = [each.hit for group in groups for each in group if each.hit]
        known.update(zip(new, self._finder.find(new, self.reader.k or _CONCEPTS_SHOWN, hits), strict=True))
        return [[replace(each, knowledge=known[each.post.text]) for each in group] for group in groups]

    def _witnesses(self, asked: Question) -> list[Witness]:
        if asked.error:
            return []
        intent = intent_of(asked.question)
        if asked.tweet:
            return [Witness(asked.question, intent, Post("", asked.tweet))]
        selection = self._selection(asked)
        hits = self._of_corpus.posts_for(intent, selection) if self._of_corpus else []
        return [Witness(asked.question, intent, hit.post, hit=hit) for hit in hits]

    def _answer_from(
        self, questions: Sequence[Question], groups: list[list[Witness]]
    ) -> list[list[SourcedAnswer]]:
        """The second step: the reader reads those posts, and their answers are weighed."""
        read = self._witness_reader.read(groups)
        has_tweet = [bool(asked.tweet and not asked.error) for asked in questions]
        of_tweets = iter(self._of_post.answers([group[0] for group in compress(read, has_tweet)]))
        return [
            next(of_tweets) if is_tweet else self._of_corpus.answers(group) if self._of_corpus else []
            for group, is_tweet in zip(read, has_tweet, strict=True)
        ]

    def _consider_in_parts(
        self, known: dict[str, Knowledge], questions: Sequence[Question]
    ) -> list[list[SourcedAnswer]]:
        """As `consider`, but posts are found for later questions while the reader works on earlier ones."""
        parts = list(batched(questions, self._part_size))
        found = map_ahead(partial(self._find_posts, known), parts)
        return [each for answers in map(self._answer_from, parts, found) for each in answers]

    def _add_to_pool(self, questions: Sequence[Question]) -> None:
        if not self.corpus:
            raise TkrError("Updating the pool needs a corpus; give one.")
        if self.processes.rank == 0:
            self.corpus.add([question.tweet for question in questions if question.tweet])
        self.processes.gather(None)  # the others wait for it


def _valid(question: str, tweet: str | None, within: Conditions) -> Question:
    asked = question_from({"question": question, "tweet": tweet}, 1)
    if asked.error:
        raise TkrError(f"Cannot answer: {asked.error}.")
    select(**within)
    if asked.tweet and any(within.values()):
        _log.warning("A selection narrows a question to the store; beside a tweet it is ignored.")
    return asked._replace(within=within)
