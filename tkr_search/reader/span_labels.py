"""Weak supervision, as in section 4.2: answers are free text, so the spans nearest to them stand in."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from tkr_search.reader.overlap import f1, normalize

_LONGEST_SPAN_WORDS = 25


def overlapping_spans(
    text: str,
    words: Sequence[tuple[int, int]],
    answers: Sequence[str],
    wordings: Callable[[int, int], Sequence[str]] | None = None,
) -> list[tuple[int, int, float]]:
    """Spans of `words` with the F1 of their best wording against the answers: best first, then shortest."""
    wanted = {word for answer in answers for word in normalize(answer).split()}
    normalized = [normalize(text[start:end]) for start, end in words]
    # A span is worth trying when it opens and closes with the opening and closing of words in an answer.
    openings = [at for at, word in enumerate(normalized) if word and any(w.startswith(word) for w in wanted)]
    closings = [at for at, word in enumerate(normalized) if word and any(w.endswith(word) for w in wanted)]
    found = []
    for first in openings:
        for last in closings[
            bisect_left(closings, first) : bisect_left(closings, first + _LONGEST_SPAN_WORDS)
        ]:
            start, end = words[first][0], words[last][1]
            said = wordings(start, end) if wordings else [text[start:end]]
            if score := max(f1(wording, answers) for wording in set(said)):
                found.append((start, end, score))
    return sorted(found, key=lambda span: (-span[2], span[1] - span[0], span[0]))
