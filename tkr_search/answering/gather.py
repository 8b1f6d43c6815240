"""The second step: the posts to read. They are a question's own post, its thread and topic, or a search's."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tkr_search.answering.dates import without_date
from tkr_search.answering.results import AnswerSource
from tkr_search.answering.route import Route
from tkr_search.concepts.hashtags import warn_if_mistyped
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.indexing.text.cleanup import clean, without_addressees
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.segmentation import name_in_words
from tkr_search.indexing.text.terms import query_terms, word_terms
from tkr_search.knowledge.results import Knowledge
from tkr_search.knowledge.support import SupportFinder
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.wording import in_words
from tkr_search.retrieval.languages import in_english
from tkr_search.retrieval.pipelines import question_retriever
from tkr_search.retrieval.related_words import with_related_words
from tkr_search.retrieval.words import make_search
from tkr_search.threads import ancestors

LEAST_RELEVANCE = 0.2  # of a post that is on the subject
_RERANKED = 50
_LATEST_POSTS, _LEAST_SHARE_OF_BEST = 6, 0.45
_SHARE_OF_DATE = 0.4  # posts seldom spell out their date, but a year may also be a name
_NEAREST_ANCESTORS, _MOST_ANCESTORS = 3, 200
_LEAST_SHARE_OF_CHANCE = 0.5
_MOST_REMEMBERED_POSTS = 5000


def _as_read(text: str) -> str:
    """A post's text on one line, without links and retweet markers, and with its tags as words."""
    return in_words(clean(text))


@dataclass(frozen=True, eq=False)
class Source:
    """A post to read, where it came from, and its `relevance` to the question, from 0 to 1."""

    post: Post
    origin: AnswerSource
    relevance: float = 1.0
    knowledge: Knowledge = field(default_factory=Knowledge)

    @cached_property
    def words(self) -> str:
        text = self.post.text
        # By custom, ".@ada has resigned" speaks of her and not to her.
        is_addressed = self.post.reply_to and self.origin in ("post", "thread") and text.startswith("@")
        return _as_read(without_addressees(text) if is_addressed else text)

    @cached_property
    def author_words(self) -> str:
        return name_in_words(self.post.author or "")

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(word_terms(f"{self.words} {clean(self.post.text)} {self.author_words}"))


@dataclass(frozen=True)
class Gathered:
    """A question as the readers get it, and its `sources`: its own post if it has one, then the best others.

    `rarities` weigh its terms. `names` are those of its terms that look like names, and `strangers` the names
    that posts seldom have beside the best sources' topic. A reply may take the `topic` of its thread.
    """

    question: str
    route: Route
    sources: Sequence[Source] = ()
    rarities: Mapping[str, float] = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    strangers: frozenset[str] = frozenset()
    topic: Knowledge | None = None

    @property
    def knowledge(self) -> Knowledge:
        """What is known of the topic of the question's own post."""
        return self.topic or (self.own.knowledge if self.own else Knowledge())

    @property
    def has_thread(self) -> bool:
        return any(each.origin == "thread" for each in self.sources)

    @property
    def own(self) -> Source | None:
        return next((each for each in self.sources[:1] if each.origin == "post"), None)


def _names(question: str) -> frozenset[str]:
    """The terms of capitalised words and of the first unusual one; without capitals, of every unusual one."""
    words = re.findall(r"\w+", question)
    capitalised = [word for word in words[1:] if word[0].isupper()]
    unusual = [
        word for word in words if word.isalpha() and word.lower() not in shipped_lexicon().ordinary_words
    ]
    return frozenset(word_terms(" ".join(capitalised + unusual[: 1 if capitalised else None])))


class Gatherer:
    """Finds a question's posts in a store, each with the `k` top concepts of its topic."""

    def __init__(
        self, store: Store, models: SearchModels, extractor: str | Path | None, fast: bool, k: int, posts: int
    ) -> None:
        self._store, self._models, self._k, self._posts = store, models, k, posts
        self.knowledge = KnowledgeFinder(store, models, extractor, infer=bool(extractor) or not fast)
        self._support = SupportFinder(store, models)

    def with_knowledge(self, groups: Sequence[Gathered], known: dict[str, Knowledge]) -> list[Gathered]:
        """Adds each source's topic knowledge. `known` remembers that by a post's text."""
        if len(known) > _MOST_REMEMBERED_POSTS:
            known.clear()
        new = [each.post.text for group in groups for each in group.sources if each.post.text not in known]
        known.update(zip(new, self.knowledge.find(new, self._k), strict=True))
        return [
            self._with_strangers(
                replace(
                    group, sources=[replace(each, knowledge=known[each.post.text]) for each in group.sources]
                )
            )
            for group in groups
        ]

    def _with_strangers(self, found: Gathered) -> Gathered:
        """Adds the names that are foreign to the posts, as "Miami" is to #LAX and "Los Angeles" is not."""
        best = found.sources[:2]
        concepts = (name for each in best for name in each.knowledge.leading)
        topics = [
            terms for terms in map(word_terms, dict.fromkeys(concepts)) if not found.names >= set(terms)
        ]
        strangers = [
            name
            for name in found.names.difference(*(each.terms for each in (best if topics else found.sources)))
            if not any(self._go_together(name, terms) for terms in topics)
        ]
        return replace(found, strangers=frozenset(strangers))

    def _go_together(self, name: str, topic: Sequence[str]) -> bool:
        """Whether posts hold both, and not much more rarely than they would by chance."""
        if not (both := self._store.size(Selection(terms=(name, *topic))).posts):
            return False
        each = [self._store.size(Selection(terms=tuple(terms))).posts for terms in ([name], topic)]
        return both >= _LEAST_SHARE_OF_CHANCE * math.prod(each) / self._store.stats().posts

    def from_search(self, question: str, route: Route, within: Selection, at_least: int = 0) -> Gathered:
        """The most relevant posts and, for an answer that may change, the latest of the relevant ones too."""
        route = route.in_zone(within.timezone)
        if route.cut_off:
            question = without_date(question, route.cut_off)
        warn_if_mistyped(self._store, within._replace(terms=query_terms(question)))
        undated = without_date(question, route.period) if route.period else question
        rarities = make_search(self._store, undated, within).weights
        hits = self._hits(question, route, within, rarities)
        chosen = hits[: max(self._posts, at_least)]
        if route.may_change:
            good = [hit for hit in hits if hit.score >= _LEAST_SHARE_OF_BEST * hits[0].score]
            dated = (hit for hit in good if hit.post.created_at)
            latest = sorted(dated, key=lambda hit: hit.post.created_at or "")[-_LATEST_POSTS:]
            chosen += [hit for hit in hits[len(chosen) :] if hit in latest]
        sources = [Source(hit.post, "corpus", hit.score) for hit in chosen]
        return Gathered(question, route, sources, rarities, _names(undated).intersection(rarities))

    def _hits(
        self, question: str, route: Route, within: Selection, undated: Mapping[str, float]
    ) -> list[Hit]:
        search = make_search(self._store, question, in_english(self._store, within))
        weights = {term: weight * _SHARE_OF_DATE for term, weight in search.weights.items()} | dict(undated)
        search = with_related_words(self._store, search._replace(weights=weights))
        bounds = route.period and route.period.bounds()
        period = Selection(since=bounds[0], until=bounds[1]) if bounds else None
        if route.cut_off:
            near = period.since if period else None
            if not (near or route.cut_off.has_year):
                best = (
                    question_retriever(self._store, self._models, _as_read).retrieve(search, _RERANKED).hits
                )
                near = next(filter(None, (hit.post.created_at for hit in best)), None)
            if not (bounds := route.cut_off.bounds(near)):
                return []
            until = min(within.until or bounds[1], bounds[1])
            search = search._replace(within=search.within._replace(until=until))
        retriever = question_retriever(self._store, self._models, _as_read, period, latest=route.may_change)
        return retriever.retrieve(search, _RERANKED).hits

    def around_post(self, alone: Gathered, likely_concepts: Sequence[str]) -> Gathered:
        """Adds to a question's own post the posts above it in its thread, and then those of its topic.

        Some of the last hold each of the concepts that are likely to answer.
        """
        [own] = alone.sources
        above = ancestors(self._store, own.post, _MOST_ANCESTORS) if own.post.reply_to else []
        thread = [*self._quoted(own.post), *above[:_NEAREST_ANCESTORS], *above[_NEAREST_ANCESTORS:][-1:]]
        text, knowledge = own.post.text, own.knowledge
        if thread and not any(topic.source == "hashtag" for topic in knowledge.topics):
            earlier = " ".join(clean(post.text) for post in thread[::-1])
            text = f"{earlier} {clean(own.post.text)}"
            [knowledge] = self.knowledge.find([earlier], self._k)
        hits = []
        if knowledge.concepts:
            hits = self._support.find(alone.question, text, knowledge, likely_concepts, self._posts)
        read = {clean(post.text) for post in [own.post, *thread]}
        sources = [
            own,
            *(Source(post, "thread") for post in thread),
            *(Source(hit.post, "topic", hit.score) for hit in hits if clean(hit.post.text) not in read),
        ]
        rarities = make_search(self._store, alone.question, Selection()).weights
        return replace(
            alone, sources=sources, rarities=rarities, topic=None if knowledge is own.knowledge else knowledge
        )

    @staticmethod
    def _quoted(post: Post) -> list[Post]:
        quote = post.quote
        return [Post(quote.id or "", quote.text, quote.author)] if quote and quote.text else []
