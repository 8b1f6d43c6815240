"""Finding the spans of a post that are nearest to free-text answers, to train on (section 4.2)."""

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
    """Gives spans of `words` with their best wording's F1 against the answers: best, then shortest, first."""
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
