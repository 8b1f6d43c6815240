"""Finds the texts with the greatest sum of their terms' weights.

The full-text index lists each term's texts, and NumPy adds them up, several times quicker than SQL groups.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy
from numpy.typing import NDArray

from tkr_search.indexing.stores.protocol import EITHER, Selection
from tkr_search.indexing.stores.rows import as_json
from tkr_search.indexing.stores.sqlite import queries

Numbers = NDArray[numpy.integer]
# Listing a common term's texts takes about as long as reading this share of all texts.
_READS_PER_LISTING = 0.0002
_INDEX_STEPS_PER_READ = 10
_TRIED_PER_WANTED = 4


def _nth_best(scores: Numbers, n: int) -> int:
    at = len(scores) - min(max(n, 1), len(scores))
    return int(numpy.partition(scores, at)[at])


class Ranker:
    """Ranks the texts of a selection. `rows` runs a query; all must see one snapshot of the store."""

    def __init__(self, rows: Callable[..., list[Any]], selection: Selection) -> None:
        self._rows, self._selection = rows, selection
        self._test = queries.selected_texts(selection)
        [(self._size,)] = rows("SELECT coalesce(max(id), 0) + 1 FROM texts")

    def best(self, weights: Mapping[str, int], limit: int) -> dict[int, int]:
        """The scores of the best `limit` texts, and perhaps of others, by id. Fingerprints break ties."""
        scores, ids = self._scores(weights, limit)
        best: list[int] = []
        depth = limit
        while len(ids) and len(best) < limit:
            own = scores[ids]
            last = _nth_best(own, depth)
            best += self._selected(ids[own > last])
            if len(best) < limit:
                best += self._first_selected(ids[own == last], limit - len(best))
            ids, depth = ids[own < last], _TRIED_PER_WANTED * depth
        return dict(zip(best, scores[best].tolist(), strict=True))

    def _ids(self, query: str, *parameters: object) -> Numbers:
        [(joined,)] = self._rows(f"SELECT group_concat(id, ' ') FROM ({query})", parameters)
        return numpy.fromstring(joined or "", numpy.int64, sep=" ")

    def _scores(self, weights: Mapping[str, int], limit: int) -> tuple[Numbers, Numbers]:
        """The scores by id, and the ids of the texts that may be among the best.

        The heaviest terms come first. Once the rest could lift only a few texts among the best, those are
        read instead, since light terms are as a rule common ones.
        """
        scores, ids = numpy.zeros(self._size, numpy.int32), numpy.zeros(0, numpy.int64)
        rest = sorted(((weight, term) for term, weight in weights.items() if weight > 0))
        whole = sum(weights.values())
        while rest:
            weight, term = rest.pop()
            listed = self._ids("SELECT rowid AS id FROM search(?)", queries.fts_query(self._selection, term))
            ids = numpy.concatenate([ids, listed[scores[listed] == 0]])
            scores[listed] += weight
            gain = sum(weight for weight, _ in rest)
            if self._test or not 0 < limit <= len(ids) or not 0 < gain < whole - gain:
                continue
            if (needed := _nth_best(own := scores[ids], limit) - gain) > 0:
                ids = ids[own >= needed]
                if len(ids) <= limit + _READS_PER_LISTING * self._size * len(rest):
                    self._add_by_reading(scores, ids, rest)
                    break
        return scores, ids

    def _add_by_reading(self, scores: Numbers, ids: Numbers, weighted: list[tuple[int, str]]) -> None:
        sought = [(weight, term.split(EITHER)) for weight, term in weighted]
        query = "SELECT id, terms FROM texts WHERE id IN (SELECT value FROM json_each(?))"
        for id, terms in self._rows(query, [as_json(ids.tolist())]):
            lacks = set(terms.split(" ")).isdisjoint
            scores[id] += sum([weight for weight, either in sought if not lacks(either)])

    def _selected(self, ids: Numbers) -> list[int]:
        if not (self._test and len(ids)):
            return ids.tolist()
        query, parameters = self._test
        return [id for (id,) in self._rows(query, parameters | {"ids": as_json(numpy.sort(ids).tolist())})]

    def _first_selected(self, tied: Numbers, wanted: int) -> list[int]:
        """Those of the tied texts that are selected: all, or at least the first `wanted` by fingerprint.

        If very many tie, enough of them stand near the start of the index of fingerprints.
        """
        steps = _TRIED_PER_WANTED * wanted * self._size // len(tied)
        if steps < _INDEX_STEPS_PER_READ * len(tied):
            first = self._ids("SELECT id FROM texts ORDER BY fingerprint LIMIT ?", steps)
            if len(found := self._selected(first[numpy.isin(first, tied)])) >= wanted:
                return found
        return self._selected(tied)
