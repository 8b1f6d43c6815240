"""The texts that read like reports, how alike they are, and how far other authors bear each out."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy
from scipy import sparse

from tkr_search.concepts.sample import Text
from tkr_search.indexing.stores.labels import author_key
from tkr_search.indexing.text.spellings import stems
from tkr_search.indexing.text.stop_words import stop_words

_PERSONAL = re.compile(
    r"\b(?:i|i'm|im|i've|me|my|we|our|us|you|your|u|ur|lol|omg|wtf|please|pls|pray\w*|thoughts|god|love|thanks?"
    r"|fuck\w*|shit|follow|click|watch|video|photos?|pics?|live|via|read|here)\b"
)
_ATTRIBUTING = re.compile(
    r"\b(?:says?|said|reports?|confirm\w*|announc\w+|declar\w+|according|officials?"
    r"|at least|more than|after)\b"
)
_CUT = re.compile(r"(?:…|\.\.\.)\s*(?:https?:\S*\s*)*$")
_NUMBER = re.compile(r"(?<![\w#@])\d")
_WORD = re.compile(r"[#@]?\w+(?:['’.,]\w+)*")
_WORDS_OF_A_SENTENCE, _PER_FAULT, _OF_A_REPLY = 12, 0.6, 0.1
_LONGEST = 50  # words; those after them add nothing
_MOST_REPORTS = 2000  # each is compared with every other
ALIKE, _COPY = 0.15, 0.7  # cosines
_REPEATS = 0.6  # the share of the shorter one's words that two posts have in common


def _report_score(text: Text) -> float:
    """How much a text reads like a report.

    1 for a plain statement, 2 if it names a source too, and less for a reply and each sign of chat or a cut.
    """
    wording, words = text.wording, text.wording.split()
    lowered = wording.replace("US", "").lower()
    tags = sum(word[0] in "#@" for word in words)
    faults = [
        len(_PERSONAL.findall(lowered)) + wording.count("!") + wording.count("?"),
        2 * text.post.text.startswith("@"),
        1.5 * bool(_CUT.search(text.post.text[-200:])),
        max(0, tags - 1) / 2,
        sum(word.isupper() and len(word) > 3 for word in words) / 3,
        max(0, _WORDS_OF_A_SENTENCE - len(words) + tags) / 4,
        0.5 * (not _NUMBER.search(wording)),
    ]
    score = _PER_FAULT ** sum(faults) * (2 if _ATTRIBUTING.search(lowered) else 1)
    return score * (_OF_A_REPLY if text.post.reply_to else 1)


class Wording(NamedTuple):
    """A text's opening words as `written`, their `stems`, and the stems of its `content` words."""

    written: list[str]
    stems: list[str]
    content: set[str]

    @classmethod
    def of(cls, text: Text) -> "Wording":
        written, stop = _WORD.findall(text.wording)[:_LONGEST], stop_words(text.post.language or "en")
        lowered = [word.lower() for word in written]
        plain = stems([word.lstrip("#") for word in lowered])
        content = {
            stem for word, stem in zip(lowered, plain, strict=True) if word not in stop and word[0] != "@"
        }
        return cls(written, plain, content)

    @property
    def units(self) -> set[str]:
        """Its content words, and the pairs of words that hold one."""
        pairs = (pair for pair in pairwise(self.stems) if not self.content.isdisjoint(pair))
        return self.content.union(map(" ".join, pairs))

    def repeats(self, other: "Wording") -> bool:
        return len(self.content & other.content) > _REPEATS * min(len(self.content), len(other.content))


def membership(rows: Sequence[set[str]]) -> tuple[sparse.csr_array, list[str]]:
    """A row for each set with a 1 for each of its members, and the names of the columns."""
    columns = {name: at for at, name in enumerate(sorted(set().union(*rows)))}
    places = [at for row in rows for at in sorted(map(columns.__getitem__, row))]
    starts = numpy.cumsum([0, *map(len, rows)])
    return sparse.csr_array((numpy.ones(len(places)), places, starts)), list(columns)


def _cosines(wordings: Sequence[Wording]) -> numpy.ndarray:
    """How alike each text is to each other one, by TF-IDF."""
    holds, _ = membership([each.content for each in wordings])
    vectors = holds * numpy.log((len(wordings) + 1) / holds.sum(axis=0))
    vectors = sparse.csr_array(vectors / numpy.sqrt((vectors**2).sum(axis=1))[:, None], dtype=numpy.float32)
    cosines = (vectors @ vectors.T).toarray()
    numpy.fill_diagonal(cosines, 0)
    return cosines


def _authors(texts: Sequence[Text]) -> numpy.ndarray:
    """A number for each text's author. A text without one has a number to itself."""
    names = [author_key(text.post.author) if text.post.author else text.post.key for text in texts]
    return numpy.unique(names, return_inverse=True)[1]


def support(cosines: numpy.ndarray, by_row: numpy.ndarray, by_column: numpy.ndarray) -> numpy.ndarray:
    """The cosines of the pairs of texts that are alike, are no copies, and are by different authors."""
    return cosines * ((cosines > ALIKE) & (cosines <= _COPY) & (by_row[:, None] != by_column))


def _borne_out(cosines: numpy.ndarray, voices: numpy.ndarray, authors: numpy.ndarray) -> numpy.ndarray:
    """For each text, the sum over other authors of the likeness of their closest text that is no copy."""
    given = support(cosines, authors, authors) * voices.astype(cosines.dtype)
    order = numpy.argsort(authors, kind="stable")
    starts = numpy.unique(authors[order], return_index=True)[1]
    return numpy.maximum.reduceat(given[:, order], starts, axis=1).sum(1)


class Reports(NamedTuple):
    """Texts in order of time, with the undated last, and what is known of each.

    `scores` say how much they read like reports, up to 1. `copies` count each text and those nearly the same.
    """

    texts: Sequence[Text]
    wordings: Sequence[Wording]
    scores: numpy.ndarray
    authors: numpy.ndarray
    cosines: numpy.ndarray
    copies: numpy.ndarray
    borne_out: numpy.ndarray


def find_reports(sample: Sequence[Text]) -> Reports | None:
    """The texts that read most like reports, or None if no text has a word of content."""
    scored = sorted(zip(map(_report_score, sample), sample, strict=True), key=lambda each: -each[0])
    worded = ((text, Wording.of(text), max(score, 1e-6)) for score, text in scored)
    if not (candidates := list(islice((each for each in worded if each[1].content), _MOST_REPORTS))):
        return None
    texts, wordings, own = zip(
        *sorted(candidates, key=lambda each: each[0].post.created_at or "undated"), strict=True
    )
    scores, authors, cosines = numpy.array(own) / max(own), _authors(texts), _cosines(wordings)
    copies = 1 + (cosines > _COPY).sum(axis=1)
    return Reports(
        texts, wordings, scores, authors, cosines, copies, _borne_out(cosines, scores / copies, authors)
    )
