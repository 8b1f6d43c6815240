"""The extractor's exact match, overall and on phrases that its training file lacks.

python -m benchmarks.extractor TRAIN_FILE TEST_FILE [EXTRACTOR_FOLDER]
"""

import sys
from pathlib import Path
from statistics import fmean

from tkr_search.indexing.files import ReadOptions
from tkr_search.knowledge.extractor import HashtagExtractor, phrase_words
from tkr_search.training.extractor import exact_matches, read_phrase_examples


def main(train: str, test: str, folder: str | None = None) -> None:
    learned, examples = (list(read_phrase_examples([Path(path)], ReadOptions())) for path in (train, test))
    seen = {phrase_words(example.phrases[0]) for example in learned}
    matches = exact_matches(HashtagExtractor.load(folder), examples)
    unseen = [
        hit for hit, each in zip(matches, examples, strict=True) if phrase_words(each.phrases[0]) not in seen
    ]
    for name, hits in (("all", matches), ("unseen phrases", unseen)):
        print(f"{name:15} {100 * fmean(hits):.1f}% of {len(hits)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
