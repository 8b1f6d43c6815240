"""The features of words and word pairs. Used only to build the shipped model."""

from collections import Counter
from importlib.resources import files
from itertools import product
from math import log, log1p
from string import ascii_lowercase

from scripts.build_segmentation.evidence import TweetCounts
from tkr_search.indexing.text.segmentation import WEB_TOTAL

Features = dict[str, float]

_ALPHABET = ascii_lowercase + "0"
_RARE_ON_WEB = 40_000  # rarer words need a second source
_USES_FOR_A_WORD = 3
_TAGS_FOR_A_WORD = 5  # a part of a CamelCase tag is often two words with a capital missing
_LONGEST_CODE = 4  # "ps3" and "21st" are words; "sandy2012" is two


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
