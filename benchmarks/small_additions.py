"""What 100 more posts cost on a server, under a small hashtag and under a large one.

python -m benchmarks.small_additions CORPUS http://HOST:PORT/NAME
"""

import statistics
import sys
import time
from collections.abc import Iterator
from itertools import islice

from tkr_search import Corpus, Post
from tkr_search.indexing.formats import read_posts

SIZES, ADDED, RUNS = (1000, 100_000), 100, 15


def main(path: str, location: str) -> None:
    texts = (post.text for post in read_posts([path]) if isinstance(post, Post) and "#" not in post.text)

    def posts(size: int, count: int) -> Iterator[str]:
        return (f"{text} #size{size}" for text in islice(texts, count))

    with Corpus(location, create=True) as corpus:
        for size in SIZES:
            corpus.add(posts(size, size), all_languages=True)
        seconds: dict[int, list[float]] = {size: [] for size in SIZES}
        for _ in range(RUNS):
            for size in SIZES:
                more, started = list(posts(size, ADDED)), time.perf_counter()
                corpus.add(more, all_languages=True)
                seconds[size].append(time.perf_counter() - started)
    for size, own in seconds.items():
        print(f"{size:,} posts: median {statistics.median(own):.2f} s, mean {statistics.mean(own):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
