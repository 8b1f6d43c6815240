"""How often the intervals of `tkr estimate` hold the truth, and how wide they are.

python -m benchmarks.estimates AIRLINES [SAMPLES] [SIZE]

AIRLINES is a table with `text` and `airline_sentiment`. The classifiers learn from half of its rows, and the
shares are those of the other half.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pandas
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from tkr_search import Corpus


def with_predictions(table: pandas.DataFrame) -> pandas.DataFrame:
    """Half of the rows, with the labels of a good classifier, a biased one and a random one."""
    shuffled = table.drop_duplicates().sample(frac=1, random_state=0)
    learned, rows = shuffled[::2], shuffled[1::2].reset_index(drop=True)
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    classifier = make_pipeline(make_union(words, letters), LinearSVC(C=0.3, random_state=0))
    good = classifier.fit(learned.text, learned.airline_sentiment).predict(rows.text)
    dice, names = random.Random(0), sorted(set(good))
    return rows[["text"]].assign(
        id=rows.index,
        truth=rows.airline_sentiment,
        good=good,
        biased=[names[-1] if dice.random() < 0.6 else each for each in good],
        chance=dice.choices(names, k=len(rows)),
    )


def main(airlines: str, samples: str = "200", size: str = "300") -> None:
    rows = with_predictions(pandas.read_csv(airlines))
    truth = rows.truth.value_counts(normalize=True)
    held, widths = defaultdict(list), defaultdict(list)
    with TemporaryDirectory() as folder, Corpus(Path(folder, "posts.db"), create=True) as corpus:
        corpus.add(rows)
        for seed in range(int(samples)):
            labels = {post.id: post.fields["truth"] for post in corpus.sample(int(size), seed)}
            for predicted in (None, "good", "biased", "chance"):
                found = {each.value: each for each in corpus.estimate(labels, predicted=predicted).estimates}
                for label, share in truth.items():
                    low, high = (found[label].low, found[label].high) if label in found else (0, 0)
                    held[predicted, label].append(low <= share <= high)
                    widths[predicted, label].append(high - low)
    print(f"{len(rows):,} posts; {samples} samples of {size}")
    for (predicted, label), own in held.items():
        right = f"{(rows[predicted] == rows.truth).mean():4.0%} right" if predicted else ""
        width, plain = fmean(widths[predicted, label]), fmean(widths[None, label])
        print(
            f"{predicted or 'none':7} {label:9} held {fmean(own):6.1%}  width {100 * width:4.1f} points"
            f"  narrower by {1 - width / plain:5.1%}  {right}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
