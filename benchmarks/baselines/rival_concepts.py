"""Other ways to describe a hashtag. Each takes (text, hashtags) pairs and gives ranked concepts."""

import math
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import spacy
import wordsegment
from elasticsearch import Elasticsearch, helpers
from sklearn.feature_extraction.text import CountVectorizer

Tagged = tuple[str, set[str]]
DEPTH = 40


def _counts(posts: list[Tagged], words: Callable[[str], Iterable[str]]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, hashtags in posts:
        own = list(words(text))
        for hashtag in hashtags:
            counts[hashtag].update(own)
    return counts


def _best(counts: Counter[str], weight: Callable[[str], float]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word] * weight(word), word))[:DEPTH]


def literal_recipe(posts: list[Tagged], hashtags: list[str]) -> dict[str, list[str]]:
    """Every spaCy token, segmented, by Eq. 2. Segmenting only puts spaces into a token, and a concept is
    matched without them, so the slow step is left out."""
    tokenizer = spacy.blank("en").tokenizer
    counts = _counts(
        posts, lambda text: filter(None, (wordsegment.clean(token.text) for token in tokenizer(text)))
    )
    pool = Counter(word for own in counts.values() for word in own)
    return {
        tag: _best(counts[tag], lambda word: math.log(len(counts) / (pool[word] + 1))) for tag in hashtags
    }


def class_tf_idf(posts: list[Tagged], hashtags: list[str]) -> dict[str, list[str]]:
    """BERTopic's tf × ln(1 + A / f) without stop words, each hashtag being a class: A is the mean number of
    words in a class, and f a word's frequency in all classes."""
    counts = _counts(posts, CountVectorizer(stop_words="english").build_analyzer())
    overall: Counter[str] = Counter()
    for own in counts.values():
        overall.update(own)
    average = overall.total() / len(counts)
    return {tag: _best(counts[tag], lambda word: math.log(1 + average / overall[word])) for tag in hashtags}


def significant_terms(server: str, posts: list[Tagged], hashtags: list[str]) -> dict[str, list[str]]:
    """Elasticsearch's aggregation, with its default scoring, on lower-case words."""
    client, index = Elasticsearch(server, request_timeout=120), f"tkr-benchmark-{uuid.uuid4().hex[:8]}"
    client.indices.create(
        index=index, mappings={"properties": {f: {"type": "keyword"} for f in ("words", "tags")}}
    )
    try:
        documents = ({"words": re.findall(r"\w+", text.lower()), "tags": list(tags)} for text, tags in posts)
        helpers.bulk(client, documents, index=index, chunk_size=5000)
        client.indices.refresh(index=index)
        asked = {"top": {"significant_terms": {"field": "words", "size": DEPTH}}}
        replies = {
            tag: client.search(index=index, size=0, query={"term": {"tags": tag}}, aggs=asked)
            for tag in hashtags
        }
        return {
            tag: [each["key"] for each in reply["aggregations"]["top"]["buckets"]]
            for tag, reply in replies.items()
        }
    finally:
        client.indices.delete(index=index)
