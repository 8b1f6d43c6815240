"""Splits hashtags, handles and run-together words into words, by word counts and a trained model."""

import gzip
import json
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits
from typing import IO, Self

import regex

_TWEET_COUNTS_FILE = Path(__file__).with_name("word_counts.tsv.gz")
WEB_TOTAL = 1_024_908_267_229  # words in the corpus behind wordsegment's counts
_TWEET_SHARE = 0.5
CUT_KINDS = (
    "after_capital", "after_capitals", "after_first_letter", "after_mc", "after_number", "before_capital",
    "before_last_letter", "before_number", "between_capitals_and_word", "between_letter_and_number",
    "inside_number", "inside_spelling", "lower", "lower_in_cased_tag", "upper", "upper_in_cased_tag",
)  # fmt: skip
_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "0" * 10)
_KEYS = str.maketrans(ascii_uppercase + digits, ascii_lowercase + "0" * 10)
_HUMP_PAIR = re.compile(r"(?=((?:[A-Z]|^)[a-z]+)([A-Z][a-z]+|[A-Z]+(?![a-z])))")
_MODEL_FILE = Path(__file__).with_name("segmentation.json.gz")
LONGEST_WORD = 24
_SHORTEST_NAME = 3
_BEAM = 1.0  # a path is dropped when it trails, by this much, one that has read further
_IMPOSSIBLE = float("-inf")
_CAPITALISED_WORD = re.compile(r"[A-Z][a-z]+")
_RUN = regex.compile(r"(?P<latin>[\p{Latin}0-9][\p{Latin}0-9\p{M}]*)|[^\p{Latin}0-9_]+")
_SHORTEST_RUN_TOGETHER = 7
_COMMON = 1e-5
_COMMON_BY_LENGTH = {1: 3e-3, 2: 5e-4, 3: 1e-4}  # almost any few letters abbreviate something


def segment(tag: str) -> tuple[str, ...]:
    """The words of a hashtag or handle (without # or @), as slices of it; only underscores are dropped."""
    if tag.isascii() and tag.isalnum():
        return _cut(tag, _model().word_ends(tag))
    words: list[str] = []
    for run in _RUN.finditer(tag):
        words += _segment_latin(run[0]) if run["latin"] else [run[0]]
    return tuple(words)


def name_in_words(name: str) -> str:
    """An account's or a field's name as words: "Harbour_NewsDesk.org" gives "Harbour News Desk org"."""
    return " ".join(word for part in re.findall(r"\w+", name) for word in segment(part))


def split_run_together(word: str) -> tuple[str, ...]:
    """Split an unknown token that is clearly several common words; leave any other alone."""
    if len(word) < _SHORTEST_RUN_TOGETHER or probability(word.lower()) or not word.isalpha():
        return (word,)
    parts = segment(word)
    return parts if all(map(_is_common, parts)) else (word,)


def _is_common(word: str) -> bool:
    return probability(word.lower()) >= _COMMON_BY_LENGTH.get(len(word), _COMMON)


def _segment_latin(run: str) -> tuple[str, ...]:
    """The words of Latin text, found without its accents. A combining mark stays with its letter."""
    starts = [at for at, character in enumerate(run) if not unicodedata.category(character).startswith("M")]
    plain = "".join(_without_accent(run[at]) for at in starts)
    starts.append(len(run))
    return _cut(run, [starts[end] for end in _model().word_ends(plain)])


def _without_accent(letter: str) -> str:
    base = unicodedata.normalize("NFKD", letter.casefold())[0]
    if not (base.isascii() and base.isalnum()):
        base = "o"  # ø, æ, ı and the like have no ASCII base; a vowel keeps the word pronounceable
    return base.upper() if letter.isupper() else base


def _cut(run: str, ends: list[int]) -> tuple[str, ...]:
    return tuple([run[start:end] for start, end in pairwise([0, *ends])])


def probability(word: str) -> float:
    """Unigram probability of a lower-case word; 0.0 if it is unknown."""
    hashes, probabilities = _table()
    at = bisect_left(hashes, wanted := hash(word.encode(errors="replace")))
    return probabilities[at] if at < len(hashes) and hashes[at] == wanted else 0.0


def _counts(file: IO[bytes] | gzip.GzipFile) -> tuple[array, array]:
    hashes, counts = array("q"), array("d")
    while fields := (file.read(100_000) + file.readline()).split():  # in blocks, to keep peak memory low
        hashes.extend(map(hash, fields[::2]))
        counts.extend(map(float, fields[1::2]))
    return hashes, counts


@cache
def _table() -> tuple[array, array]:
    """The sorted hashes of all known words, and their probabilities: the web's counts mixed with tweets'.

    A dict would take 45 MB in each worker. They are hashes of UTF-8, since a str hashes as its bytes in
    memory, which two scripts can share.
    """
    import numpy

    with (files("wordsegment") / "unigrams.txt").open("rb") as file:
        on_web, web_counts = _counts(file)
    with gzip.open(_TWEET_COUNTS_FILE) as file:
        in_tweets, tweet_counts = _counts(file)
    shares = (
        numpy.multiply(web_counts, (1 - _TWEET_SHARE) / WEB_TOTAL),
        numpy.multiply(tweet_counts, _TWEET_SHARE / sum(tweet_counts)),
    )
    hashes, places = numpy.unique(on_web + in_tweets, return_inverse=True)
    return array("q", hashes.tobytes()), array(
        "d", numpy.bincount(places, numpy.concatenate(shares)).tobytes()
    )


def save_tweet_counts(counts: dict[str, int]) -> None:
    rows = "".join(f"{word}\t{count}\n" for word, count in sorted(counts.items()))
    _TWEET_COUNTS_FILE.write_bytes(gzip.compress(rows.encode(), mtime=0))


def lookup_key(run: str) -> str:
    """The run in lower case with every digit as 0, so that "21st" and "31st" are one word to the model."""
    return run.translate(_KEYS)


def cut_kinds(run: str, spellings: Container[str]) -> list[str]:
    """The kind of cut before each character but the first.

    `spellings` are words that people write with a capital inside, such as "YouTube".
    """
    shape = run.translate(_SHAPES)
    kinds = list(_kinds_of_shape(shape))
    if "aA" in shape:
        for humps in _HUMP_PAIR.finditer(run):
            if humps[1] == "Mc":
                kinds[humps.end(1) - 1] = "after_mc"
            elif humps[1] + humps[2] in spellings:
                kinds[humps.end(1) - 1] = "inside_spelling"
    return kinds


@lru_cache(maxsize=8192)
def _kinds_of_shape(shape: str) -> tuple[str, ...]:
    padded, cased = f"^{shape}$", "aA" in shape or "AAa" in shape
    return tuple([_cut_kind(padded[at : at + 4], cased) for at in range(len(shape) - 1)])


@cache
def _cut_kind(window: str, cased: bool) -> str:
    """The kind of a cut. `window` is the shape of the two characters on each side of it."""
    earlier, left, right, later = tuple(window)
    if left == "0":
        return "inside_number" if right == "0" else "after_number"
    if right == "0":
        return "before_number" if earlier in "aA" else "between_letter_and_number"
    if left == right and later == "$":
        return "before_last_letter"
    if left == "a":
        if right == "A":
            return "after_first_letter" if earlier == "^" else "before_capital"
        return "lower_in_cased_tag" if cased else "lower"
    if right == "a":
        return "after_capitals" if earlier == "A" else "after_capital"
    if later == "a":
        return "between_capitals_and_word"
    return "upper_in_cased_tag" if cased else "upper"


@dataclass
class SegmentationModel:
    """The tables that score a segmentation, as the sum of its words, adjacent pairs and cuts."""

    words: dict[str, float]
    pairs: dict[str, float]
    cuts: dict[str, float]
    spellings: set[str]
    compounds: set[str]  # dictionary words, such as "halfway", that the search alone would split
    # By two letters, then by the next, or by ^ and $ if they open or close a word.
    trigrams: dict[str, dict[str, float]]
    unknown_lengths: list[float]
    whole_known: float
    whole_unknown: float

    def word_ends(self, run: str) -> list[int]:
        """Where each word of a run of ASCII letters and digits ends."""
        if run.lower() in self.compounds and (run[1:].islower() or run.isupper()):
            return [len(run)]
        return self._evident_ends(run) or self._search(run)

    def _evident_ends(self, run: str) -> list[int] | None:
        """The word ends of plain CamelCase, or None if it needs a search.

        It is plain if its parts are words or could be names, and no two form a word.
        """
        parts = _CAPITALISED_WORD.findall(run)
        if len(parts) < 2 or "".join(parts) != run or "Mc" in parts:
            return None
        words = [part.lower() for part in parts]
        if not all(word in self.words or self._could_be_name(word) for word in words):
            return None
        if any(first + second in self.words for first, second in pairwise(words)):
            return None
        return list(accumulate(map(len, words)))

    def _could_be_name(self, unknown: str) -> bool:
        """Whether an unknown word is more than a known one with a short one glued on, as "Draketo" is."""
        stems = (unknown[:-1], unknown[:-2])
        return len(unknown) >= _SHORTEST_NAME and not any(
            len(stem) > 4 and stem in self.words for stem in stems
        )

    def _search(self, run: str) -> list[int]:
        """The word ends of the best segmentation, by Viterbi search with a beam."""
        key, size = lookup_key(run), len(run)
        cuts = [0.0, *map(self.cuts.__getitem__, cut_kinds(run, self.spellings)), 0.0]
        opening, closing = self._unknown_word_scores(key)
        word_score, pair_score, by_length = self.words.get, self.pairs.get, self.unknown_lengths

        # The best path to each position: its score, and where its last word starts.
        totals, starts = [0.0] + [_IMPOSSIBLE] * size, [0] * (size + 1)
        leader = 0
        for start in range(size):
            total = totals[start]
            if start < leader and total < totals[leader] - _BEAM:
                continue
            previous, unknown = key[starts[start] : start] + " ", opening[start]
            last = size if size - start < LONGEST_WORD else start + LONGEST_WORD
            end, word = start, ""
            for letter in key[start:last]:
                end += 1
                word += letter
                if (score := word_score(word)) is None:
                    score = unknown + closing[end] + by_length[end - start]
                elif start:
                    score += pair_score(previous + word, 0.0)
                if (score := score + (total + cuts[end])) > totals[end]:
                    totals[end], starts[end] = score, start
            if not start and last == size:
                totals[size] += self.whole_known if key in self.words else self.whole_unknown
            leader = totals.index(max(totals[start + 1 : last + 1]), start + 1)

        ends = [size]
        while starts[ends[-1]]:
            ends.append(starts[ends[-1]])
        return ends[::-1]

    def _unknown_word_scores(self, key: str) -> tuple[list[float], list[float]]:
        """Two lists, `opening` and `closing`, that score any slice of the key as an unknown word.

        `opening[start] + closing[end]` sums the trigrams of "^" + key[start:end] + "$". That holds from two
        characters up, and every single character is a known word.
        """
        opening, closing, inside = [], [0.0, 0.0], 0.0
        trigrams = self.trigrams
        for at, following in enumerate(key[2:] + "$" if len(key) > 1 else ""):
            scores = trigrams[key[at : at + 2]]
            opening.append(scores["^"] - inside)
            closing.append(scores["$"] + inside)
            inside += scores[following]
        opening.append(0.0)
        return opening, closing

    def save(self, path: Path = _MODEL_FILE) -> None:
        stored = vars(self) | {
            "words": _group_by_score(self.words, step=0.125),
            "pairs": _group_by_score(self.pairs, step=0.5),
            "spellings": sorted(self.spellings),
            "compounds": sorted(self.compounds),
        }
        path.write_bytes(gzip.compress(json.dumps(stored, separators=(",", ":")).encode(), mtime=0))

    @classmethod
    def load(cls, path: Path = _MODEL_FILE) -> Self:
        stored = json.loads(gzip.decompress(path.read_bytes()))
        for table in ("words", "pairs"):
            stored[table] = {text: score for score, texts in stored[table] for text in texts.split(",")}
        for name in ("spellings", "compounds"):
            stored[name] = set(stored[name])
        return cls(**stored)


def _group_by_score(scores: dict[str, float], step: float) -> list[tuple[float, str]]:
    """The texts grouped by rounded score, so that a table is smaller, loads faster and shares its floats."""
    groups = defaultdict(list)
    for text in sorted(scores):
        groups[round(scores[text] / step) * step].append(text)
    return [(score, ",".join(groups[score])) for score in sorted(groups, reverse=True)]


@cache
def _model() -> SegmentationModel:
    return SegmentationModel.load()
