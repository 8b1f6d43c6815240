"""Do a hashtag's top 8 concepts say what it is about? Hide the hashtag of held-out posts, and pick the one
whose concepts the post mentions.

python -m benchmarks.hidden_hashtag POSTS [ELASTICSEARCH_URL]
"""

import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.baselines import rival_concepts
from tkr_search import Corpus
from tkr_search.evaluation.significance import paired_bootstrap
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.text.cleanup import clean, fold
from tkr_search.indexing.text.hashtags import GLUED_HASHTAGS, find_hashtags, hashtag_key
from tkr_search.indexing.text.language import is_english
from tkr_search.indexing.text.tokens import tag_words
from tkr_search.training.recipes import split_by_text

K, FEWEST_POSTS, MOST_TRIALS = 8, 30, 20
Tagged = tuple[str, set[str]]


def match_key(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def mentions(text: str) -> set[str]:
    """Every run of up to five words, so that each method's idea of a concept can match."""
    words = re.findall(r"[^\W_]+", fold(text))
    return {"".join(words[start : start + size]) for start in range(len(words)) for size in range(1, 6)}


def without_own_words(hashtag: str, concepts: Sequence[str]) -> list[str]:
    own, words = match_key(hashtag), set(tag_words(hashtag).split())
    kept = (key for concept in concepts if (key := match_key(concept)) and not set(concept.split()) <= words)
    return list(dict.fromkeys(key for key in kept if key != own and not (len(key) > 3 and key in own)))[:K]


def accuracies(described: dict[str, list[str]], trials: dict[str, list[Tagged]]) -> list[float]:
    """For each hashtag, the percentage of its held-out posts for which it is picked.

    A mention counts for more the higher the concept ranks; ties share the credit.
    """
    owners = defaultdict(list)
    for hashtag, concepts in described.items():
        for rank, key in enumerate(concepts):
            owners[key].append((hashtag, 1 / math.log2(rank + 2)))

    def credit(text: str, hidden: set[str]) -> float:
        shown = GLUED_HASHTAGS.sub(
            lambda run: " ".join(t for t in run.captures("tag") if hashtag_key(t) not in hidden), text
        )
        scores: dict[str, float] = defaultdict(float)
        for key in sorted(mentions(shown)):
            for hashtag, weight in owners.get(key, ()):
                scores[hashtag] += weight
        best = [hashtag for hashtag, score in scores.items() if score > max(scores.values()) - 1e-9]
        return fmean(hashtag in hidden for hashtag in best) if best else 0.0

    return [
        100 * fmean(credit(text, tags & described.keys()) for text, tags in own) for own in trials.values()
    ]


def our_concepts(training: list[Tagged], hashtags: list[str]) -> dict[str, list[str]]:
    with TemporaryDirectory() as folder, Corpus(Path(folder) / "s.db", create=True) as corpus:
        corpus.add(text for text, _ in training)
        return {
            tag: [each.concept for each in corpus.concepts(tag, 4 * K, related=0).concepts]
            for tag in hashtags
        }


def main(path: str, server: str | None = None) -> None:
    texts = {clean(post.text) for post in read_posts([path]) if isinstance(post, Post) and "#" in post.text}
    tagged = [
        (text, set(map(hashtag_key, find_hashtags(text)))) for text in sorted(texts) if is_english(text)
    ]
    random.Random(0).shuffle(tagged)
    training, held_out = split_by_text(tagged, lambda each: each[0], 0.2)
    sizes = Counter(tag for _, tags in training for tag in tags)
    hashtags = sorted(tag for tag, size in sizes.items() if size >= FEWEST_POSTS)
    trials: dict[str, list[Tagged]] = defaultdict(list)
    for text, tags in held_out:
        for tag in sorted(tags):
            if sizes[tag] >= FEWEST_POSTS and len(trials[tag]) < MOST_TRIALS:
                trials[tag].append((text, tags))
    methods: dict[str, Callable[[list[Tagged], list[str]], dict[str, list[str]]]] = {
        "tkr-search": our_concepts,
        "the paper's recipe, literally": rival_concepts.literal_recipe,
        "c-TF-IDF": rival_concepts.class_tf_idf,
        "c-TF-IDF, told the candidates": lambda posts, tags: rival_concepts.class_tf_idf(
            [(text, own.intersection(tags)) for text, own in posts], tags
        ),
    }
    if server:
        methods["significant_terms"] = lambda posts, tags: rival_concepts.significant_terms(
            server, posts, tags
        )
    print(f"{len(hashtags)} hashtags, {sum(map(len, trials.values()))} trials; mean accuracy by hashtag")
    reference: list[float] = []
    for name, method in methods.items():
        described = {
            tag: without_own_words(tag, concepts) for tag, concepts in method(training, hashtags).items()
        }
        scores = accuracies(described, trials)
        reference = reference or scores
        lead = "{:+.1f} ({:+.1f} to {:+.1f})".format(*paired_bootstrap(reference, scores))
        print(
            f"{name:30} {fmean(scores):5.1f}   our lead {lead}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
