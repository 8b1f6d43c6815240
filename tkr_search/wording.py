"""Numbers, times and users' text, as people read them."""

import re
from collections.abc import Sequence

from tkr_search.indexing.post import Quote
from tkr_search.indexing.zones import local_time

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_HEIGHTS = "·▁▂▃▄▅▆▇█"


def without_controls(text: object) -> str:
    """The text with a space for each character that is a control or that XML forbids; offsets hold."""
    return _CONTROLS.sub(" ", str(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quote_in_words(quote: Quote | None) -> str | None:
    """A line that shows a quoted post, and whose it is."""
    if not (quote and (quote.text or quote.id)):
        return None
    whose = f"Quoting {quote.author}" if quote.author else "Quoting"
    return f"{whose}: {quote.text or f'post {quote.id}'}"


def readable_time(time: str | None, zone: str = "UTC") -> str:
    """A stored time to the minute, as it is in the zone, or a period such as 2025-03-04T09."""
    time = local_time(time, zone) if time and time.endswith("Z") else time
    return f"{time}:00"[:16].replace("T", " ") if time and "T" in time else time or "no date"


def in_bins(counts: Sequence[int], most: int) -> list[int]:
    """The counts, added up in runs of equal length until there are at `most` so many."""
    run = max(1, -(-len(counts) // most))
    return [sum(counts[at : at + run]) for at in range(0, len(counts), run)]


def sparkline(counts: Sequence[int], width: int) -> str:
    """The counts as a row of small bars, with a dot for none."""
    bins = in_bins(counts, width)
    highest = max(bins, default=0) or 1
    return "".join(_HEIGHTS[-(-8 * each // highest)] for each in bins)
