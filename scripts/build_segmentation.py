"""Rebuilds the shipped word counts and hashtag segmentation model.

python -m scripts.build_segmentation DATA

It counts words and pairs in the corpus, turns the counts into features, fits their weights to STAN-large's
segmented hashtags, and folds the weights into lookup tables.
"""

import argparse
import gzip
import html
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise, product
from math import log, log1p
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import regex

from tkr_search.indexing.text.segmentation import (
    CUT_KINDS,
    LONGEST_WORD,
    WEB_TOTAL,
    SegmentationModel,
    cut_kinds,
    lookup_key,
    save_tweet_counts,
)

Labelled = list[tuple[str, list[str]]]
_LINK = regex.compile(r"https?:\S*|www\.\S+|\w+\.(?:com|co|ly)/\S*|\S*…")
_TOKEN = regex.compile(r"[#@]?\w+(?:'\w+)*|[^\w\s]")
_HUMP = regex.compile(r"(?:Mc)?[A-Z][a-z]+|[A-Z]+(?![a-z])|[a-z]+|[0-9]+(?:(?:st|nd|rd|th)(?![a-z]))?")
_INNER_CAPITAL = regex.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
Features = dict[str, float]
_ALPHABET = ascii_lowercase + "0"
_RARE_ON_WEB = 40_000  # rarer words need a second source
_USES_FOR_A_WORD = 3
_TAGS_FOR_A_WORD = 5  # a part of a CamelCase tag is often two words with a capital missing
_LONGEST_CODE = 4  # "ps3" and "21st" are words; "sandy2012" is two
Ends = tuple[int, ...]
Example = tuple[str, set[Ends]]  # a run of ASCII letters and digits, and its accepted segmentations
_PRIOR = {"probability": 1.0, "pair_anywhere": 0.5, "unknown": -8.0, "unknown_letters": 0.7}
_PRIOR_STRENGTH = 0.3
_FIXED = {"inside_number": -50.0, "after_mc": -10.0}  # too rare in the examples to learn
_RIVALS = 12
_ROUNDS = 3
_WEAKEST_PAIR = 1.2  # weaker pairs cost more loading time than they are worth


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
    """Lower-case words only, since STAN-large adds apostrophes and hyphens, and has underscores as words."""
    return re.sub(r"[^\w\s]|_", "", text.lower()).split()


@dataclass
class TweetCounts:
    """Counts of words and pairs in tweets and tags. All but `written` go by lookup key."""

    written: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    pairs: Counter[str] = field(default_factory=Counter)
    tag_words: Counter[str] = field(default_factory=Counter)
    tag_pairs: Counter[str] = field(default_factory=Counter)
    plain_tags: Counter[str] = field(default_factory=Counter)

    def lower_case_words(self) -> dict[str, int]:
        """The words seen more than once, in alphabetical order."""
        counts: Counter[str] = Counter()
        for word, count in self.written.items():
            counts[word.lower()] += count
        return {word: count for word, count in sorted(counts.items()) if count > 1}

    def spellings(self) -> list[str]:
        """Words with a capital inside that are written joined more often than apart."""
        return sorted(
            word
            for word, count in self.written.items()
            if count > 1
            and word.isalpha()
            and _INNER_CAPITAL.search(word)
            and self.words[word.lower()] > self.pairs[" ".join(_HUMP.findall(word)).lower()]
        )


def count_tweets(texts: Iterable[str]) -> TweetCounts:
    """Counts each distinct text once, and each distinct hashtag or handle once."""
    counts = TweetCounts()
    tags: set[str] = set()
    for text in {_LINK.sub(".", html.unescape(text)).replace("’", "'") for text in texts}:
        tokens = _TOKEN.findall(text)
        tags.update(token[1:] for token in tokens if token[0] in "#@")
        counts.written.update(token for token in tokens if token[0].isalnum() and "_" not in token)
        keys = lookup_key(" ".join(tokens)).replace("'", "").split()
        keys = [key if key.isascii() and key.isalnum() else "" for key in keys]
        counts.words.update(filter(None, keys))
        counts.pairs.update(f"{left} {right}" for left, right in pairwise(keys) if left and right)
    for tag in filter(str.isascii, tags):
        keys = [lookup_key(hump) for hump in _HUMP.findall(tag)]
        if _INNER_CAPITAL.search(tag) or "_" in tag:
            counts.tag_words.update(keys)
            counts.tag_pairs.update(map(" ".join, pairwise(keys)))
        else:
            counts.plain_tags.update(keys)
    return counts


class FeatureSource:
    """Describes words and pairs by their counts on the web, in tweets and in CamelCase tags."""

    def __init__(self, tweets: TweetCounts) -> None:
        self.tweets = tweets
        self.web = _web_counts("unigrams.txt")
        self.web_pairs = _web_counts("bigrams.txt")
        self.dictionary = set((files("wordsegment") / "words.txt").read_text().split())
        seen = tweets.words + tweets.tag_words
        self.vocabulary = set(_ALPHABET)
        self.vocabulary.update(
            word
            for word, count in self.web.items()
            if count >= _RARE_ON_WEB or word in self.dictionary or word in seen
        )
        self.vocabulary.update(
            word
            for word in seen
            if (tweets.words[word] >= _USES_FOR_A_WORD or tweets.tag_words[word] >= _TAGS_FOR_A_WORD)
            and (word.isalpha() or word.isdigit() or len(word) <= _LONGEST_CODE)
        )
        self.trigrams = _letter_trigrams(list(seen.keys() & self.vocabulary))
        self.tweet_total, self.tag_total = tweets.words.total(), tweets.tag_words.total()

    def probability(self, word: str) -> float:
        in_tweets = self.tweets.words[word] / self.tweet_total
        in_tags = self.tweets.tag_words[word] / self.tag_total
        return 0.5 * self.web.get(word, 2000) / WEB_TOTAL + 0.4 * in_tweets + 0.1 * in_tags

    def word(self, word: str) -> Features:
        padded = f"^{word}$"
        letters = sum(self.trigrams.get(padded[at : at + 3], 0.0) for at in range(len(word)))
        if word not in self.vocabulary:
            return {"word": 1, **unknown_length(len(word)), "unknown_letters": letters}
        commonness = log(self.probability(word))
        if not word.isalpha():
            return {"word": 1, "number" if word.isdigit() else "code": 1, "probability": commonness}
        web = log(self.web.get(word, 10_000) / 10_000)
        in_tweets, in_tags = self.tweets.words[word], self.tweets.tag_words[word]
        return {
            "word": 1,
            "probability": commonness,
            "above_rare": max(commonness + 13, 0),
            "above_common": max(commonness + 9, 0),
            "one_letter_word": word in ("a", "i"),
            f"length_{min(len(word), 5)}": 1,
            "length": len(word),
            "letters": letters,
            "web": web,
            "web_rare": min(web, 3),
            "tweets": log1p(in_tweets),
            "tweets_rare": min(log1p(in_tweets), 2),
            "tags": log1p(in_tags),
            "plain_tags": log1p(self.tweets.plain_tags[word]),
            "dictionary": word in self.dictionary,
            "short_dictionary": word in self.dictionary and len(word) < 4,
            **self._compound(word),
        }

    def _compound(self, word: str) -> Features:
        """Signs that a counted word is several words that someone ran together."""
        if len(word) < 5 or word in self.dictionary:
            return {}
        halves = [(word[:at], word[at:]) for at in range(2, len(word) - 1)]
        pairs = [f"{left} {right}" for left, right in halves]
        return {
            "apart_in_tweets": log1p(max(self.tweets.pairs.get(pair, 0) for pair in pairs)),
            "apart_in_tags": log1p(max(self.tweets.tag_pairs.get(pair, 0) for pair in pairs)),
            "two_common_words": any(
                min(len(left), len(right)) > 2 and min(self.web.get(left, 0), self.web.get(right, 0)) > 2e6
                for left, right in halves
            ),
        }

    def known_pairs(self) -> set[str]:
        repeated = (pair for pair, count in self.tweets.pairs.items() if count > 1)
        return {
            pair
            for pair in {*self.web_pairs, *repeated, *self.tweets.tag_pairs}
            if self.vocabulary.issuperset(pair.split())
        }

    def pair(self, pair: str) -> Features:
        """How much more often than by chance each source has the pair."""
        left, right = pair.split()
        chance = self.probability(left) * self.probability(right)
        in_tweets = max(self.tweets.pairs[pair] - 1, 0) / self.tweet_total
        in_tags = self.tweets.tag_pairs[pair] / self.tag_total
        on_web = self.web_pairs[pair] / WEB_TOTAL
        return {
            "pair": 1,
            "pair_count_in_tweets": log1p(self.tweets.pairs[pair]),
            "pair_count_in_tags": log1p(self.tweets.tag_pairs[pair]),
            "pair_anywhere": log1p((on_web + in_tweets + 0.1 * in_tags) / chance),
            "pair_on_web": log1p(on_web / chance),
            "pair_in_tweets": log1p(in_tweets / chance),
            "pair_in_tags": log1p(0.1 * in_tags / chance),
        }


def unknown_length(length: int) -> Features:
    return {
        "unknown": 1,
        "unknown_length": length,
        "unknown_long": max(length - 8, 0),
        "unknown_short": length < 5,
    }


def _web_counts(name: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in (files("wordsegment") / name).read_text(encoding="utf-8").splitlines():
        text, count = line.split("\t")
        counts[text] += int(count)  # a pair can be listed twice
    return counts


def _letter_trigrams(words: list[str]) -> dict[str, float]:
    """Log probability of a character after two others; "^ab" covers both of a word's first characters."""
    counts: Counter[str] = Counter()
    for word in words:
        padded = f"^^{word}$"
        counts.update(padded[at : at + size] for size in (1, 2, 3) for at in range(len(padded) - size + 1))
    characters = sum(map(len, words))

    def likelihood(first: str, second: str, third: str) -> float:
        alone = (counts[third] + 1) / characters
        after_one = (counts[second + third] + 20 * alone) / (counts[second] + 20)
        return log((counts[first + second + third] + 20 * after_one) / (counts[first + second] + 20))

    return {
        a + b + c: likelihood(a, b, c) + (likelihood("^", "^", b) if a == "^" else 0.0)
        for a, b, c in product("^" + _ALPHABET, _ALPHABET, _ALPHABET + "$")
    }


class Trainer:
    """Maximises the probability of the accepted segmentations among their best-scoring rivals."""

    def __init__(self, source: FeatureSource) -> None:
        self.source = source
        self.spellings = set(source.tweets.spellings())
        self.known_pairs = source.known_pairs()
        self._word_features = cache(source.word)

    def fit(self, examples: list[Example]) -> Features:
        weights = _PRIOR | _FIXED
        seen: list[dict[Ends, Features]] = [{} for _ in examples]
        for _ in range(_ROUNDS):
            for (run, accepted), candidates in zip(examples, seen, strict=True):
                for ends in sorted({*accepted, *self._rivals(run, weights)} - candidates.keys()):
                    candidates[ends] = self._features(run, ends)
            weights = _maximise_likelihood(seen, [accepted for _, accepted in examples]) | _FIXED
        return weights

    def model(self, weights: Features) -> SegmentationModel:
        source = self.source
        pairs = {pair: _dot(source.pair(pair), weights) for pair in self.known_pairs}
        trigrams: dict[str, dict[str, float]] = defaultdict(dict)
        for trigram, score in source.trigrams.items():
            two, other = (trigram[1:], "^") if trigram[0] == "^" else (trigram[:2], trigram[2])
            trigrams[two][other] = round(weights["unknown_letters"] * score, 1)
        model = SegmentationModel(
            words={word: _dot(source.word(word), weights) for word in source.vocabulary},
            pairs={pair: score for pair, score in pairs.items() if score >= _WEAKEST_PAIR},
            cuts={kind: weights.get(kind, 0.0) for kind in CUT_KINDS},
            spellings=self.spellings,
            compounds=set(),
            trigrams=dict(trigrams),
            unknown_lengths=[
                round(weights["word"] + _dot(unknown_length(length), weights), 2)
                for length in range(LONGEST_WORD + 1)
            ],
            whole_known=weights["whole_known"],
            whole_unknown=weights["whole_unknown"],
        )
        model.compounds = {word for word in source.dictionary if len(model.word_ends(word)) > 1}
        return model

    def _features(self, run: str, ends: Ends) -> Features:
        key, kinds = lookup_key(run), cut_kinds(run, self.spellings)
        words = [key[start:end] for start, end in pairwise((0, *ends))]
        parts = [self._word_features(word) for word in words]
        parts += [
            self.source.pair(pair) for pair in map(" ".join, pairwise(words)) if pair in self.known_pairs
        ]
        parts.append(dict(Counter(kinds[end - 1] for end in ends[:-1])))
        if len(words) == 1:
            parts.append({"whole_known" if key in self.source.vocabulary else "whole_unknown": 1})
        total: Features = defaultdict(float)
        for part in parts:
            for name, value in part.items():
                total[name] += value
        return total

    def _rivals(self, run: str, weights: Features) -> list[Ends]:
        """The best segmentations by words and cuts alone, and the run left whole."""
        key = lookup_key(run)
        cuts = [weights.get(kind, 0.0) for kind in cut_kinds(run, self.spellings)] + [0.0]
        beams: list[list[tuple[float, Ends]]] = [[(0.0, ())]]
        for end in range(1, len(run) + 1):
            paths = []
            for start in range(max(end - LONGEST_WORD, 0), end):
                step = _dot(self._word_features(key[start:end]), weights) + cuts[end - 1]
                paths += [(score + step, ends) for score, ends in beams[start]]
            beams.append([(score, (*ends, end)) for score, ends in sorted(paths, reverse=True)[:_RIVALS]])
        return [(len(run),), *(ends for _, ends in beams[-1])]


def _dot(features: Features, weights: Features) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items())


def _maximise_likelihood(candidates: list[dict[Ends, Features]], accepted: list[set[Ends]]) -> Features:
    """The best weights, by damped Newton steps on a softmax over each example's candidates."""
    rows = [features for group in candidates for features in group.values()]
    names = sorted({name for features in rows for name in features})
    values = np.array([[features.get(name, 0.0) for name in names] for features in rows])
    right = np.array(
        [ends in gold for group, gold in zip(candidates, accepted, strict=True) for ends in group]
    )
    sizes = [len(group) for group in candidates]
    firsts = np.cumsum([0, *sizes[:-1]])

    def softmax(scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts).repeat(sizes))
        return odds / np.add.reduceat(odds, firsts).repeat(sizes)

    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    weights = prior / 2
    for _ in range(50):
        scores = values @ weights
        predicted, wanted = softmax(scores), softmax(np.where(right, scores, -np.inf))
        gradient = (wanted - predicted) @ values - _PRIOR_STRENGTH * (weights - prior)
        weighted = values * predicted[:, None]
        means = np.add.reduceat(weighted, firsts)
        curvature = weighted.T @ values - means.T @ means + _PRIOR_STRENGTH * np.eye(len(names))
        step = np.linalg.solve(curvature, gradient)
        weights = weights + step / max(1.0, np.abs(step).max())
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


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
