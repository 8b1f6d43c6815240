"""The types of what `Corpus` returns, and the JSON of every result."""

from typing import Any

import orjson

from tkr_search.briefs.brief import Brief
from tkr_search.concepts.contrast import Compared, Side
from tkr_search.concepts.counts import Tally
from tkr_search.concepts.estimates import Estimate, Estimates
from tkr_search.concepts.hashtags import HashtagCount, Rise, UnknownHashtag
from tkr_search.concepts.ranking import choose_ranking
from tkr_search.concepts.sheets import Sample
from tkr_search.concepts.summary import Summary
from tkr_search.concepts.timeline import Timeline
from tkr_search.found import FoundPost, FoundPosts
from tkr_search.indexing.stores.protocol import Interval, Stats
from tkr_search.selection import Sized
from tkr_search.themes import Themes
from tkr_search.threads import AmbiguousPost, Thread, ThreadPost, UnknownPost

__all__ = [
    "AmbiguousPost",
    "Brief",
    "Compared",
    "CorpusStats",
    "Estimate",
    "Estimates",
    "FoundPost",
    "FoundPosts",
    "HashtagCount",
    "Interval",
    "Rise",
    "Sample",
    "Side",
    "Sized",
    "Summary",
    "Tally",
    "Themes",
    "Thread",
    "ThreadPost",
    "Timeline",
    "UnknownHashtag",
    "UnknownPost",
    "to_json",
]


class CorpusStats(Stats):
    @property
    def ranking(self) -> str:
        """What concepts are weighed against: the hashtags ("pool") or general English ("background")."""
        return choose_ranking(self)

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "ranking": self.ranking}


def _plain(result: Any) -> dict[str, Any]:
    if hasattr(result, "as_json"):
        return result.as_json()
    if isinstance(result, tuple):
        return result._asdict()  # type: ignore[attr-defined]
    return {name: value for name, value in vars(result).items() if not name.startswith("_")}


def to_json(result: object) -> bytes:
    """As commands print it and routes return it."""
    return orjson.dumps(result, default=_plain, option=orjson.OPT_PASSTHROUGH_DATACLASS)
