"""How common a word is: wordsegment's web counts mixed with counts from tweets."""

import gzip
from functools import cache
from importlib.resources import files
from pathlib import Path

TWEET_COUNTS_FILE = Path(__file__).with_name("word_counts.tsv.gz")
WEB_TOTAL = 1_024_908_267_229  # words in the corpus behind wordsegment's counts
_TWEET_SHARE = 0.5


def probability(word: str) -> float:
    """Unigram probability of a lower-case word; 0.0 if it is unknown."""
    return _probabilities().get(word, 0.0)


@cache
def _probabilities() -> dict[str, float]:
    web_unit = (1 - _TWEET_SHARE) / WEB_TOTAL
    mixed: dict[str, float] = {}
    with (files("wordsegment") / "unigrams.txt").open(encoding="utf-8") as file:
        while fields := (file.read(100_000) + file.readline()).split():  # in blocks, to keep peak memory low
            mixed.update(zip(fields[::2], map(web_unit.__mul__, map(float, fields[1::2])), strict=True))
    fields = gzip.decompress(TWEET_COUNTS_FILE.read_bytes()).decode().split()
    counts = list(map(int, fields[1::2]))
    tweet_unit = _TWEET_SHARE / sum(counts)
    for word, count in zip(fields[::2], counts, strict=True):
        mixed[word] = mixed.get(word, 0.0) + count * tweet_unit
    return mixed


def save_tweet_counts(counts: dict[str, int]) -> None:
    rows = "".join(f"{word}\t{count}\n" for word, count in sorted(counts.items()))
    TWEET_COUNTS_FILE.write_bytes(gzip.compress(rows.encode(), mtime=0))
