"""A post's analysis in readable form."""

from indexing.text.analysis import analyze
from indexing.text.cleaning import clean
from indexing.text.hashtags import find_hashtags, hashtag_key
from indexing.text.spelling import readable
from indexing.text.tokens import tag_words


def describe(text: str) -> dict[str, list[str]]:
    cleaned = clean(text)
    analysis = analyze(cleaned)
    written = {hashtag_key(tag): tag for tag in reversed(find_hashtags(cleaned))}
    return {
        "hashtags": list(analysis.hashtags),
        "hashtag_words": [tag_words(written.get(key, key)) for key in analysis.hashtags],
        "concepts": list(map(readable, analysis.concepts)),
    }
