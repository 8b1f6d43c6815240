"""What 100 more posts cost on a server, under a small hashtag and under a large one.

python -m benchmarks.small_additions CORPUS http://HOST:PORT/NAME [--sizes SMALL LARGE] [--added N] [--runs N]
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from itertools import islice

from tkr_search import Corpus, Post
from tkr_search.indexing.formats import read_posts


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("store")
    parser.add_argument("--sizes", type=int, nargs=2, default=(1000, 100_000))
    parser.add_argument("--added", type=int, default=100)
    parser.add_argument("--runs", type=int, default=15)
    given = parser.parse_args()
    texts = (
        post.text for post in read_posts([given.corpus]) if isinstance(post, Post) and "#" not in post.text
    )

    def posts(size: int, count: int) -> Iterator[str]:
        return (f"{text} #size{size}" for text in islice(texts, count))

    with Corpus(given.store, create=True) as corpus:
        for size in given.sizes:
            corpus.add(posts(size, size))
        seconds: dict[int, list[float]] = {size: [] for size in given.sizes}
        for _ in range(given.runs):
            for size in given.sizes:
                more, started = list(posts(size, given.added)), time.perf_counter()
                corpus.add(more)
                seconds[size].append(time.perf_counter() - started)
    for size, own in seconds.items():
        print(f"{size:,} posts: median {statistics.median(own):.2f} s, mean {statistics.mean(own):.2f} s")


if __name__ == "__main__":
    main()
