"""Rebuild the word counts and the segmentation model: python -m scripts.build_segmentation DATA_DIR"""

import argparse
from itertools import accumulate
from pathlib import Path

from benchmarks.segmentation import read_corpus, read_stan, words_without_punctuation
from scripts.build_segmentation.evidence import count_tweets
from scripts.build_segmentation.features import FeatureSource
from scripts.build_segmentation.training import Example, Trainer
from tkr_search.indexing.text.segmentation import save_tweet_counts


def training_examples(data: Path) -> list[Example]:
    examples = []
    for tag, accepted in read_stan(data, "train") + read_stan(data, "dev"):
        spelled_alike = [
            words for words in map(words_without_punctuation, accepted) if "".join(words) == tag.lower()
        ]
        if spelled_alike and tag.isascii():
            examples.append((tag, {tuple(accumulate(map(len, words))) for words in spelled_alike}))
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds segmentation/ and corpus/")
    data = parser.parse_args().data

    examples = training_examples(data)
    tweets = count_tweets(read_corpus(data))
    source = FeatureSource(tweets)
    trainer = Trainer(source)
    weights = trainer.fit(examples)
    model = trainer.model(weights)
    model.save()

    def is_run_together(word: str) -> bool:
        """A tag written without its #, such as "prayforboston", must not become a known word."""
        return word not in source.web and word.isascii() and word.isalpha() and len(model.word_ends(word)) > 1

    save_tweet_counts(
        {word: count for word, count in tweets.lower_case_words().items() if not is_run_together(word)}
    )
    print(f"{len(model.words):,} words, {len(model.pairs):,} pairs, {len(weights)} weights: {weights}")


if __name__ == "__main__":
    main()
