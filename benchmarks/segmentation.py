"""Accuracy on STAN-large and speed on the corpus's tags: python -m benchmarks.segmentation DATA_DIR"""

import argparse
import gzip
import json
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import wordsegment

from tkr_search.indexing.text.segmentation import probability, segment

Segmenter = Callable[[str], Sequence[str]]
Labelled = list[tuple[str, list[str]]]

_WORDSEGMENT_SAMPLE = 1000  # it is too slow to time on every tag


def read_stan(data: Path, split: str) -> Labelled:
    """Each hashtag with its accepted segmentations."""
    lines = (data / "segmentation" / f"stan_large_{split}.tsv").read_text(encoding="utf-8").split("\n")
    rows = [line.split("\t") for line in lines if line]
    return [(tag, accepted) for _, tag, *accepted in rows]


def read_corpus(data: Path) -> Iterator[str]:
    for path in sorted((data / "corpus").glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from (json.loads(line)["text"] for line in lines)


def words_without_punctuation(text: str) -> list[str]:
    """Annotators add apostrophes and hyphens, and keep underscores as words."""
    return re.sub(r"[^\w\s]|_", "", text.lower()).split()


def words_as_written(text: str) -> list[str]:
    return text.lower().split()


def accuracy(segmenter: Segmenter, labelled: Labelled) -> tuple[float, float]:
    """Percent of tags that match an accepted segmentation: exactly but for case, and ignoring punctuation."""
    results = [(" ".join(segmenter(tag)), accepted) for tag, accepted in labelled]
    exact, lenient = (
        100 * sum(words(found) in map(words, accepted) for found, accepted in results) / len(results)
        for words in (words_as_written, words_without_punctuation)
    )
    return exact, lenient


def seconds(function: Callable[[str], object], inputs: list[str]) -> float:
    started = time.process_time()
    for text in inputs:
        function(text)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds segmentation/ and corpus/")
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    options = parser.parse_args()

    for function in (segment, probability):
        print(f"first call of {function.__name__}: {seconds(function, ['a']):.2f} s")
    wordsegment.load()
    labelled = read_stan(options.data, options.split)
    tags = sorted({tag for text in read_corpus(options.data) for tag in re.findall(r"[#@](\w+)", text)})
    random.Random(0).shuffle(tags)
    print(f"{len(labelled):,} hashtags of STAN-large {options.split}; {len(tags):,} tags of the corpus")
    print(f"{'':12} {'exact':>6} {'no punctuation':>15} {'µs a tag':>9}")
    systems: list[tuple[str, Segmenter, list[str]]] = [
        ("no split", lambda tag: [tag], tags),
        ("wordsegment", wordsegment.segment, tags[:_WORDSEGMENT_SAMPLE]),
        ("tkr-search", segment, tags),
    ]
    for name, segmenter, timed in systems:
        exact, lenient = accuracy(segmenter, labelled)
        print(f"{name:12} {exact:6.1f} {lenient:15.1f} {1e6 * seconds(segmenter, timed) / len(timed):9.0f}")


if __name__ == "__main__":
    main()
