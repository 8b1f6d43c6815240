"""Precision at 30 on TREC Microblog after each stage of a broad search, with 95% intervals over queries.

python -m benchmarks.search DATA_FOLDER STORE_PREFIX

DATA_FOLDER has microblog_YEAR_posts.jsonl.gz, and microblog_YEAR_queries.jsonl with `query` and the
`relevant` ids. Each year is indexed into STORE_PREFIX + YEAR, a path or http://HOST:PORT/NAME.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.baselines.bm25 import bm25_posts
from tkr_search import Corpus
from tkr_search.evaluation.significance import bootstrap_mean, paired_bootstrap
from tkr_search.indexing.files import Record, read_records
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.terms import query_terms
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.expansion import Widened
from tkr_search.retrieval.protocol import Retriever
from tkr_search.retrieval.rerankers import ByMeaning, ByRelevance
from tkr_search.retrieval.words import ByWords, make_search

DEPTH = 30
BROAD = "+ meaning: tkr search --broad"


def systems(corpus: Corpus, location: str, models: SearchModels) -> dict[str, Callable[[str], list[str]]]:
    """The searches to compare, from a query to its best ids. Copies of a text count, as at TREC."""
    store = corpus.store

    def ids(retriever: Retriever, query: str) -> list[str]:
        hits = retriever.retrieve(make_search(store, query, Selection()), DEPTH).hits
        texts = [hit.analysis.fingerprint for hit in hits]
        return [post.id for post, _ in store.copies(Selection(), texts, DEPTH)]

    words = ByWords(store)
    return {
        "every word: tkr search": lambda query: [post.id for post in corpus.search(query, DEPTH)],
        "BM25 on any word": lambda query: [
            id for id, _ in bm25_posts(location, query_terms(query), DEPTH, True)
        ],
        "words": partial(ids, words),
        "+ concepts": partial(ids, Widened(words, store)),
        "+ relevance": partial(ids, ByRelevance(Widened(words, store), models)),
        BROAD: lambda query: [post.id for post in corpus.search(query, DEPTH, broad=True)],
        "the same without concepts": partial(ids, ByMeaning(ByRelevance(words, models), models)),
    }


def main(folder: str, prefix: str) -> None:
    models = SearchModels(Runtime(int8=True))
    scores: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for path in sorted(Path(folder).glob("microblog_*_queries.jsonl")):
        year = path.name.split("_")[1]
        queries = [
            each.fields for each in read_records(path, header_names=["query"]) if isinstance(each, Record)
        ]
        with Corpus(prefix + year, create=True) as corpus:
            corpus.index(path.with_name(f"microblog_{year}_posts.jsonl.gz"))
            for name, search in systems(corpus, prefix + year, models).items():
                found = (set(search(each["query"])) & set(each["relevant"]) for each in queries)
                scores[name][year] = [100 * len(relevant) / DEPTH for relevant in found]
    above = None
    for name, years in scores.items():
        # Each year weighs the same, whatever its number of queries.
        size = fmean(map(len, years.values()))
        weighted = [score * size / len(own) for own in years.values() for score in own]
        each_year = "  ".join(f"{year}: {fmean(own):4.1f}" for year, own in years.items())
        mean = "mean {:.1f} ({:.1f} to {:.1f})".format(*bootstrap_mean(weighted))
        gain = (
            "over the row above {:+.1f} ({:+.1f} to {:+.1f})".format(*paired_bootstrap(weighted, above))
            if above
            else ""
        )
        print(f"{name:30} {each_year}  {mean}  {gain}")
        above = weighted


if __name__ == "__main__":
    main(*sys.argv[1:])
