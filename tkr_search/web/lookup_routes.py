"""The routes that count. They run on a pool of threads, and never wait for a model."""

from typing import Annotated

from fastapi import APIRouter, Query

from tkr_search.corpus import Corpus
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG
from tkr_search.results import Interval, Sized, Summary, Tally, Timeline
from tkr_search.selection import Conditions
from tkr_search.web import shapes
from tkr_search.web.filters import (
    Filtered,
    HashtagInPath,
    Limit,
    OtherSelected,
    Selected,
    Words,
    checked,
    reply_with_note,
)
from tkr_search.web.replies import Reply

_K = Annotated[int, Query(ge=1, le=200, description="How many concepts.")]
_Examples = Annotated[int, Query(ge=0, le=5, description="Example posts for each concept.")]
_BY = "hour, day, month, author, mention, reposted, hashtag, language or a field."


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
