"""How common a word is: wordsegment's web counts mixed with counts from tweets."""

import gzip
from array import array
from bisect import bisect_left
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import IO

TWEET_COUNTS_FILE = Path(__file__).with_name("word_counts.tsv.gz")
WEB_TOTAL = 1_024_908_267_229  # words in the corpus behind wordsegment's counts
_TWEET_SHARE = 0.5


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
    """The words' hashes, in order, and their probabilities: a dict would take 45 MB in each worker.

    They are hashes of UTF-8, since a str hashes as its bytes in memory, which two scripts can share.
    """
    import numpy

    with (files("wordsegment") / "unigrams.txt").open("rb") as file:
        on_web, web_counts = _counts(file)
    with gzip.open(TWEET_COUNTS_FILE) as file:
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
    TWEET_COUNTS_FILE.write_bytes(gzip.compress(rows.encode(), mtime=0))
