"""What every stage of retrieval takes and gives."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from tkr_search.indexing.stores.protocol import Hit, Selection


class Search(NamedTuple):
    """What to look for: `text` for the models to read, search terms with their `weights`, and the posts to
    look `within`."""

    text: str
    weights: Mapping[str, float]
    within: Selection = Selection()


class Ranking(NamedTuple):
    """A retriever's `hits`, best first and scored from 0 to 1, and the `concepts` that it added."""

    hits: list[Hit]
    concepts: tuple[str, ...] = ()

    def first(self, limit: int) -> "Ranking":
        return self._replace(hits=self.hits[:limit])

    def rescored(self, scores: Sequence[float]) -> "Ranking":
        """A ranking whose first hits get `scores` and are sorted by them. The others stay behind."""
        head = [hit._replace(score=score) for hit, score in zip(self.hits, scores, strict=False)]
        lowest = min(scores, default=1.0)
        tail = [hit._replace(score=hit.score * lowest) for hit in self.hits[len(scores) :]]
        return self._replace(hits=sorted(head, key=lambda hit: -hit.score) + tail)


class Retriever(Protocol):
    def retrieve(self, search: Search, limit: int) -> Ranking:
        """At most `limit` hits, one for each text."""
