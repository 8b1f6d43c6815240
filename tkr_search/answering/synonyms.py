"""Words for the outcomes that questions most often ask about, which posts put in many ways."""

from collections.abc import Mapping

from tkr_search.indexing.text.terms import word_terms

_GROUPS = [
    frozenset(word_terms(words))
    for words in (
        "killed died dead death toll fatalities",
        "injured injuries hurt wounded",
        "evacuated evacuees displaced",
        "arrested custody detained",
        "won wins winner beat defeated",
        "cancelled canceled postponed",
    )
]
_SHARE = 0.5


def with_synonyms(weights: Mapping[str, float]) -> dict[str, float]:
    """The search terms, and at half their weight the others of their group."""
    added = {
        other: _SHARE * weight
        for term, weight in weights.items()
        for group in _GROUPS
        if term in group
        for other in sorted(group)
    }
    return added | dict(weights)
