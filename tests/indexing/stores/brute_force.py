"""Counts made directly from a list of posts, for the stores to agree with."""

import math
from collections import Counter
from dataclasses import replace

from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.stores.rows import Row
from tkr_search.indexing.text.analysis import analyze_post
from tkr_search.indexing.text.spellings import concept_key


def analyzed(posts):
    return [(post, analyze_post(post)) for post in posts]


def rows(posts):
    return [Row.of(*each) for each in analyzed(posts)]


def selected(posts, selection):
    return [
        (post, analysis)
        for post, analysis in analyzed(posts)
        if selection.hashtag in (None, *analysis.hashtags)
        and set(selection.terms) <= set(analysis.terms.split())
        and (not selection.since or (post.created_at or "") >= selection.since)
        and (not selection.until or (post.created_at or "9") <= selection.until)
    ]


def counts(posts, selection):
    texts = {analysis for _, analysis in selected(posts, selection)}
    return Counter(concept_key(spelling) for analysis in texts for spelling in analysis.concepts)


def hashtags(posts):
    return Counter(tag for _, analysis in analyzed(posts) for tag in analysis.hashtags)


def pool(posts):
    pairs = {
        (tag, concept_key(c)) for _, each in analyzed(posts) for tag in each.hashtags for c in each.concepts
    }
    return Counter(key for _, key in pairs)


def top(posts, selection, k):
    own, pooled, size = counts(posts, selection), pool(posts), len(hashtags(posts))
    scored = [
        (key, n / own.total() * math.log(size / (pooled[key] + 1)), n, pooled[key]) for key, n in own.items()
    ]
    return sorted(scored, key=lambda entry: (-entry[1], -entry[2], entry[0]))[:k]


def assert_store_holds(store, posts, selections=(), gone=()):
    """`gone` are posts that were once there, of which no count may remain."""
    stats, sizes = store.stats(), hashtags(posts)
    assert stats.settled
    assert (stats.posts, stats.hashtags) == (len(posts), len(sizes))
    assert stats.posts_of_largest_hashtag == max(sizes.values(), default=0)
    assert Counter(replace(post, language=None) for post in store.scan()) == Counter(posts)
    assert dict(store.hashtags(Selection(), 10_000)) == sizes
    keys, pooled = sorted(pool([*posts, *gone])), pool(posts)
    assert store.pool_counts(keys) == [pooled[key] for key in keys]
    for selection in [*map(Selection, hashtags([*posts, *gone])), *selections]:
        counted, expected = store.count_concepts(selection, 100_000), counts(posts, selection)
        assert [(each.key, each.texts) for each in counted.concepts] == sorted(
            expected.items(), key=lambda entry: (-entry[1], entry[0])
        )
        chosen = selected(posts, selection)
        assert counted[:3] == (len(chosen), len({analysis for _, analysis in chosen}), expected.total())
