"""Stages for questions that name a time, or ask for a figure that may have changed."""

from dataclasses import dataclass

from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.statements import is_figure, plain_words
from tkr_search.retrieval.protocol import Ranking, Retriever, Search

_SHARE_OF_PERIOD = 0.65
_FETCHED_PER_KEPT = 5
_SHARE_OF_BEST, _LEAST_SHARE_OF_BEST = 0.3, 0.65


@dataclass(frozen=True)
class FavouringPeriod:
    """Finds most hits within a period, and the others at any time.

    A post may have no date, or look ahead or back.
    """

    inner: Retriever
    period: Selection | None

    def retrieve(self, search: Search, limit: int) -> Ranking:
        anytime = self.inner.retrieve(search, limit)
        if not self.period:
            return anytime
        since = max(filter(None, [search.within.since, self.period.since]), default=None)
        until = min(filter(None, [search.within.until, self.period.until]), default=None)
        dated = search._replace(within=search.within._replace(since=since, until=until))
        hits = {
            hit.analysis.fingerprint: hit
            for hit in self.inner.retrieve(dated, round(_SHARE_OF_PERIOD * limit)).hits
        }
        for hit in anytime.hits:
            if len(hits) < limit:
                hits.setdefault(hit.analysis.fingerprint, hit)
        return anytime._replace(hits=sorted(hits.values(), key=lambda hit: -hit.score))


@dataclass(frozen=True)
class WithLatest:
    """Finds the best matches, the best of those that state a figure, and the latest of the good ones.

    Early reports are the most numerous, and would crowd out the later.
    """

    inner: Retriever

    def retrieve(self, search: Search, limit: int) -> Ranking:
        ranking = self.inner.retrieve(search, _FETCHED_PER_KEPT * limit)
        hits, some = ranking.hits, round(_SHARE_OF_BEST * limit)
        has_figure = [any(map(is_figure, plain_words(clean(hit.post.text)))) for hit in hits]

        def lateness(at: int) -> tuple[bool, bool, str]:
            is_good = hits[at].score >= _LEAST_SHARE_OF_BEST * hits[0].score
            return is_good, has_figure[at], hits[at].post.created_at or ""

        places = range(len(hits))
        with_figures = [at for at in places[some:] if has_figure[at]]
        wanted = [*places[:some], *with_figures[:some], *sorted(places, key=lateness, reverse=True)]
        return ranking._replace(hits=[hits[at] for at in sorted(list(dict.fromkeys(wanted))[:limit])])
