"""The hashtag segmenter's accuracy on STAN-large, and its speed on the corpus's tags.

python -m benchmarks.segmentation DATA
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import wordsegment

from scripts.build_segmentation import Labelled, read_corpus, read_stan, words_without_punctuation
from tkr_search.indexing.text.segmentation import probability, segment

Segmenter = Callable[[str], Sequence[str]]

_WORDSEGMENT_SAMPLE = 1000  # it is too slow to time on every tag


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
