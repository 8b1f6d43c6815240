"""Do the stores agree with each other, and with a count made by brute force?

python -m benchmarks.agreement POSTS STORE...
"""

import math
import random
import sys
from collections import Counter, defaultdict

from benchmarks.processes import tkr
from tkr_search import Corpus
from tkr_search.concepts.aliases import find_aliases, merge_aliases
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Counts, merge_spellings
from tkr_search.indexing.text.analysis import analyze_post
from tkr_search.indexing.text.spellings import concept_key

HASHTAGS, K = 200, 20
SIZES = ((1, 2), (3, 19), (20, 199), (200, math.inf))


def count_directly(path: str) -> dict[str, Counter[str]]:
    """For each hashtag, the number of texts with each spelling of a concept."""
    posts = {}
    for post in read_posts([path]):
        if isinstance(post, Post):
            posts[post.key] = post
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for analysis in {analyze_post(post) for post in posts.values() if "#" in post.text or "＃" in post.text}:
        for hashtag in analysis.hashtags:
            counts[hashtag].update(analysis.concepts)
    return counts


def main(path: str, *stores: str) -> None:
    for store in stores:
        run = tkr("index", path, "--store", store, "--json")
        print(f"{store}: {run.seconds:.0f} s, {run.megabytes:.0f} MB, {run.output.strip()}", flush=True)
    counts = count_directly(path)
    pool = Counter(key for own in counts.values() for key in set(map(concept_key, own)))
    dice, corpora = random.Random(0), list(map(Corpus, stores))
    sizes = {hashtag: max(own.values(), default=0) for hashtag, own in sorted(counts.items())}
    bands = ([hashtag for hashtag, size in sizes.items() if low <= size <= high] for low, high in SIZES)
    sample = [
        hashtag for band in bands for hashtag in dice.sample(band, min(len(band), HASHTAGS // len(SIZES)))
    ]
    identical = exact = 0
    for hashtag in sample:
        merged, total = merge_spellings(counts[hashtag].items()), counts[hashtag].total()
        scored = []
        for _, concept, n, spellings in merge_aliases(Counts(concepts=merged), find_aliases(merged)).concepts:
            p = max(pool[concept_key(spelling)] for spelling in spellings)
            scored.append((concept, n / total * math.log(len(counts) / (p + 1)), n, p))
        expected = sorted(scored, key=lambda entry: -entry[1])[:K]
        first, *others = (corpus.concepts(hashtag, K) for corpus in corpora)
        identical += all(other == first for other in others)
        exact += [(c.concept, c.score, c.count, c.pool_count) for c in first.concepts] == expected
    print(f"Of {len(sample)} hashtags, {identical} agree in all stores and {exact} equal the direct count.")


if __name__ == "__main__":
    main(*sys.argv[1:])
