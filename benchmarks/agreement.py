"""Do the stores agree with each other, and with a count made by brute force?

python -m benchmarks.agreement POSTS STORE...
"""

import math
import random
import sys
from collections import Counter, defaultdict

from benchmarks.processes import tkr
from tkr_search import Corpus
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.text.analysis import analyze
from tkr_search.indexing.text.cleaning import clean
from tkr_search.indexing.text.language import is_english
from tkr_search.indexing.text.spelling import concept_key

HASHTAGS, K = 200, 20
SIZES = ((1, 2), (3, 19), (20, 199), (200, math.inf))


def count_directly(path: str) -> dict[str, Counter[str]]:
    posts = {}
    for post in read_posts([path]):
        if isinstance(post, Post) and is_english(text := clean(post.text), post.lang):
            posts[post.key] = text
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for analysis in (analyze(text) for text in set(posts.values()) if "#" in text or "＃" in text):
        for hashtag in analysis.hashtags:
            counts[hashtag].update(map(concept_key, analysis.concepts))
    return counts


def main(path: str, *stores: str) -> None:
    for store in stores:
        run = tkr("index", path, "--store", store, "--json")
        print(f"{store}: {run.seconds:.0f} s, {run.megabytes:.0f} MB, {run.output.strip()}", flush=True)
    counts = count_directly(path)
    pool = Counter(key for own in counts.values() for key in own)
    dice, corpora = random.Random(0), list(map(Corpus, stores))
    sizes = {hashtag: max(own.values(), default=0) for hashtag, own in sorted(counts.items())}
    bands = ([hashtag for hashtag, size in sizes.items() if low <= size <= high] for low, high in SIZES)
    sample = [
        hashtag for band in bands for hashtag in dice.sample(band, min(len(band), HASHTAGS // len(SIZES)))
    ]
    identical = exact = 0
    for hashtag in sample:
        total = counts[hashtag].total()
        scored = [
            (key, n / total * math.log(len(counts) / (pool[key] + 1)), n, pool[key])
            for key, n in counts[hashtag].items()
        ]
        expected = sorted(scored, key=lambda entry: (-entry[1], -entry[2], entry[0]))[:K]
        first, *others = (corpus.concepts(hashtag, K) for corpus in corpora)
        identical += all(other == first for other in others)
        exact += [
            (concept_key(c.concept), c.score, c.count, c.pool_count) for c in first.concepts
        ] == expected
    print(f"Of {len(sample)} hashtags, {identical} agree in all stores and {exact} equal the direct count.")


if __name__ == "__main__":
    main(*sys.argv[1:])
