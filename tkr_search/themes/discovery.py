"""Finding themes in a sample of a selection's texts, then assigning and counting all its posts."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy
from threadpoolctl import threadpool_limits

from tkr_search.concepts.sample import sample_texts
from tkr_search.concepts.timeline import Period, count_over_time, period_holding
from tkr_search.indexing.post import Analysis, Post, digest
from tkr_search.indexing.stores.protocol import Interval, Selection, Store
from tkr_search.selection import Described
from tkr_search.themes.clusters import Embed, text_vectors, texts_to_embed
from tkr_search.themes.descriptions import Tallied, distinguishing_concepts, typical_posts
from tkr_search.themes.membership import NO_GROUP, TEXTS_PER_THEME, Assigner, named_groups
from tkr_search.themes.names import Vocabulary
from tkr_search.themes.results import FEWEST_TEXTS, Theme, Themes

SAMPLE = 10_000
_log = logging.getLogger("tkr")


def _tallied(
    assigned: Iterable[tuple[Post, Analysis, int]], interval: Interval, zone: str, spellings: Collection[str]
) -> dict[int, Tallied]:
    """Counts each group's posts. Only the sample's `spellings` are counted, so memory stays flat."""
    groups: dict[int, Tallied] = defaultdict(Tallied)
    last_text = None
    for post, analysis, number in assigned:
        group = groups[number]
        group.posts += 1
        if post.created_at:
            group.periods[period_holding(post.created_at, interval, zone)] += 1
        if analysis.fingerprint != last_text:
            group.texts, last_text = group.texts + 1, analysis.fingerprint
            group.digest = digest(group.digest, last_text)
            group.spellings.update(each for each in analysis.concepts if each in spellings)
    return groups


def _within_reach(number: int | None, texts: int) -> int | None:
    if number and number > (most := texts // TEXTS_PER_THEME):
        _log.warning("%d distinct texts make at most %d themes.", texts, most)
        return most
    return number


def find_themes(
    store: Store, selection: Selection, described: Described, embed: Embed, number: int | None, examples: int
) -> Themes:
    """Groups the selection's posts into at most `number` themes, or as many as they have."""
    timeline, posts = count_over_time(store, selection, None), store.size(selection).posts
    sample = sample_texts(store, selection, SAMPLE)
    contents = texts_to_embed(sample)
    worded = [at for at, content in enumerate(contents) if content]

    def unassigned() -> Iterator[tuple[Post, int | None]]:
        return ((post, None) for post in store.scan(selection))

    result = Themes(
        **vars(described),
        posts=posts,
        texts=len(sample) if len(sample) < SAMPLE else store.distinct_texts(selection),
        sampled=len(sample),
        unassigned=posts,
        undated=timeline.undated,
        interval=timeline.interval,
        themes=[],
        _assign=unassigned,
    )
    if len(worded) < FEWEST_TEXTS:
        return result
    vocabulary = Vocabulary([sample[at] for at in worded], [contents[at] for at in worded])
    meanings, groups = embed([contents[at] for at in worded]), numpy.full(len(sample), NO_GROUP)
    with threadpool_limits(1):  # threads would add in another order each time
        vectors = text_vectors(meanings)
        groups[worded], names = named_groups(vectors, vocabulary, _within_reach(number, len(worded)))
    if not names:
        return result
    assigner = Assigner(sample, groups, names, vocabulary)
    spellings = {each for text in sample for each in text.analysis.concepts}
    tallies = _tallied(assigner.assigned(store, selection), timeline.interval, selection.timezone, spellings)
    order = sorted(tallies.keys() - {NO_GROUP}, key=lambda group: (-tallies[group].posts, group))
    concepts = distinguishing_concepts([tallies[each] for each in (*order, NO_GROUP)], vocabulary.untelling)
    numbers = {group: place for place, group in enumerate(order, 1)}

    def theme(group: int, own: Tallied) -> Theme:
        members = [sample[at] for at in numpy.flatnonzero(groups == group)]
        telling = concepts[numbers[group] - 1]
        trend = [Period(*each) for each in sorted(own.periods.items())]
        shown = typical_posts(members, vectors[groups[worded] == group], examples)
        name = names[group].words
        id = digest(name, own.digest)[:12]
        return Theme(numbers[group], name, own.posts, own.texts, telling, trend, shown, id)

    def assign() -> Iterator[tuple[Post, int | None]]:
        return ((post, numbers.get(group)) for post, _, group in assigner.assigned(store, selection))

    return replace(
        result,
        posts=sum(each.posts for each in tallies.values()),
        texts=sum(each.texts for each in tallies.values()),
        unassigned=tallies[NO_GROUP].posts,
        themes=[theme(group, tallies[group]) for group in order],
        _assign=assign,
    )
