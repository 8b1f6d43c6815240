"""The routes that need only the store. They run on a pool of threads, and never wait for the reader."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from indexing.stores.protocol import Interval, Store
from indexing.text.hashtags import LONGEST_HASHTAG, hashtag_key
from tkr_search.knowledge.summary import HashtagCount, describe, posts_with_concept
from tkr_search.web import shapes
from tkr_search.web.filters import Hashtag, HashtagInPath, Limit, Since, Until, Words, selected
from tkr_search.web.replies import Reply
from tkr_search.web.timeline import timeline_of


def lookup_routes(store: Store) -> APIRouter:
    routes = APIRouter()

    @routes.get("/concepts/{hashtag}", response_model=shapes.Description)
    def concepts(
        hashtag: HashtagInPath,
        k: Annotated[int, Query(ge=1, le=200, description="How many concepts.")] = 8,
        examples: Annotated[int, Query(ge=0, le=5, description="Example posts for each concept.")] = 0,
        query: Words = None,
        since: Since = None,
        until: Until = None,
    ) -> Reply:
        """What a hashtag is about, as `tkr concepts --json` prints it."""
        return Reply(describe(store, selected(store, hashtag, query, since, until), query, k, examples))

    @routes.get("/concepts/{hashtag}/posts", response_model=shapes.Posts)
    def concept_posts(
        hashtag: HashtagInPath,
        concept: Annotated[str, Query(min_length=1, max_length=300, description="One of its concepts.")],
        limit: Limit = 20,
        since: Since = None,
        until: Until = None,
    ) -> Reply:
        """The posts behind a concept of a hashtag, one for each text."""
        posts = posts_with_concept(store, selected(store, hashtag, None, since, until), concept, limit)
        return Reply({"posts": [post._asdict() for post in posts]})

    @routes.get("/hashtags", response_model=shapes.Hashtags)
    def hashtags(
        prefix: Annotated[str, Query(max_length=LONGEST_HASHTAG, description="How they begin.")] = "",
        limit: Limit = 20,
        query: Words = None,
        since: Since = None,
        until: Until = None,
    ) -> Reply:
        """The largest hashtags, with their numbers of posts."""
        counts = store.hashtags(selected(store, None, query, since, until), limit, hashtag_key(prefix))
        return Reply(shapes.Hashtags([HashtagCount(*count) for count in counts]))

    @routes.get("/search", response_model=shapes.Posts)
    def search(
        query: Words = None,
        hashtag: Hashtag = None,
        limit: Limit = 20,
        distinct: Annotated[bool, Query(description="One of each text's copies.")] = False,
        since: Since = None,
        until: Until = None,
    ) -> Reply:
        """Posts that match: best first, or newest first for a hashtag alone."""
        if query is None and hashtag is None:
            raise HTTPException(422, "Give `query`, `hashtag` or both.")
        hits = store.search(selected(store, hashtag, query, since, until), limit, copies=not distinct)
        return Reply({"posts": [post._asdict() for post, _ in hits]})

    @routes.get("/timeline", response_model=shapes.Timeline)
    def timeline(
        hashtag: Hashtag = None,
        query: Words = None,
        interval: Annotated[Interval | None, Query(description="If left out, one that fits.")] = None,
        since: Since = None,
        until: Until = None,
    ) -> Reply:
        """Numbers of posts over time."""
        return Reply(timeline_of(store, selected(store, hashtag, query, since, until), interval))

    return routes
