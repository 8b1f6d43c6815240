"""The routes that need only the store. They run on a pool of threads, and never wait for the reader."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from tkr_search.corpus import Corpus
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG
from tkr_search.results import Interval, Summary, Timeline
from tkr_search.web import shapes
from tkr_search.web.filters import (
    Filtered,
    Hashtag,
    HashtagInPath,
    Limit,
    Words,
    checked,
    reply_with_note,
)
from tkr_search.web.replies import Reply


def lookup_routes(corpus: Corpus) -> APIRouter:
    routes = APIRouter()

    @routes.get("/concepts/{hashtag}", response_model=Summary)
    def concepts(
        hashtag: HashtagInPath,
        k: Annotated[int, Query(ge=1, le=200, description="How many concepts.")] = 8,
        examples: Annotated[int, Query(ge=0, le=5, description="Example posts for each concept.")] = 0,
        query: Words = None,
        *,
        filters: Filtered,
    ) -> Reply:
        """What a hashtag is about, as `tkr concepts --json` prints it."""
        summary = corpus.concepts(hashtag, k, query=query, examples=examples, **filters)
        return reply_with_note(vars(summary), corpus, query)

    @routes.get("/concepts/{hashtag}/posts", response_model=shapes.Posts)
    def concept_posts(
        hashtag: HashtagInPath,
        concept: Annotated[str, Query(min_length=1, max_length=300, description="One of its concepts.")],
        limit: Limit = 20,
        *,
        filters: Filtered,
    ) -> Reply:
        """The posts behind a concept of a hashtag, one for each text."""
        conditions = checked(corpus, {"hashtag": hashtag, **filters})
        return Reply({"posts": corpus.concept_posts(concept, limit, **conditions)})

    @routes.get("/hashtags", response_model=shapes.Hashtags)
    def hashtags(
        prefix: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="How they begin.")] = "",
        limit: Limit = 20,
        query: Words = None,
        *,
        filters: Filtered,
    ) -> Reply:
        """The largest hashtags, with their numbers of posts."""
        largest = corpus.hashtags(limit, query=query, prefix=prefix, **filters)
        return reply_with_note({"hashtags": largest}, corpus, query)

    @routes.get("/search", response_model=shapes.FoundPosts)
    def search(
        query: Words = None,
        hashtag: Hashtag = None,
        limit: Limit = 20,
        distinct: Annotated[bool, Query(description="One of each text's copies.")] = False,
        *,
        filters: Filtered,
    ) -> Reply:
        """Posts that match: best first, or newest first for a hashtag alone."""
        if query is None and hashtag is None and not any(filters.values()):
            raise HTTPException(422, "Give `query`, `hashtag` or another condition.")
        conditions = checked(corpus, {"hashtag": hashtag, "query": query, **filters})
        found = corpus.search(limit=limit, copies=not distinct, **conditions)
        return reply_with_note({"posts": found}, corpus, query)

    @routes.get("/timeline", response_model=Timeline)
    def timeline(
        hashtag: Hashtag = None,
        query: Words = None,
        interval: Annotated[Interval | None, Query(description="If left out, one that fits.")] = None,
        *,
        filters: Filtered,
    ) -> Reply:
        """Numbers of posts over time."""
        counts = corpus.timeline(
            interval=interval, **checked(corpus, {"hashtag": hashtag, "query": query, **filters})
        )
        return reply_with_note(vars(counts), corpus, query)

    return routes
