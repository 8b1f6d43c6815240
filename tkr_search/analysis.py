"""What indexing would find in a text, without a store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Post
from tkr_search.indexing.text import analysis
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key
from tkr_search.indexing.text.spellings import readable
from tkr_search.indexing.text.tokens import tag_words

_POSTS_AT_ONCE = 512


@dataclass(frozen=True)
class Description:
    """What indexing finds in a post. `hashtag_words` has each of `hashtags` split into words."""

    id: str
    text: str
    hashtags: list[str]
    hashtag_words: list[str]
    concepts: list[str]


@dataclass(frozen=True)
class DescriptionWithGuess(Description):
    inferred_hashtag: str | None


def _described(post: Post) -> Description:
    found = analysis.analyze_post(post)
    written = {hashtag_key(tag): tag for tag in reversed(find_hashtags(clean(post.text)))}
    words = [tag_words(written.get(key, key)) for key in found.hashtags]
    return Description(post.id, post.text, list(found.hashtags), words, list(map(readable, found.concepts)))


def analyze(
    posts: str | Iterable[str | Post],
    *,
    infer: bool = False,
    extractor: str | Path | None = None,
    device: str = "auto",
) -> Iterator[Description]:
    """The hashtags and concepts of each post. A text's id is its position, from 1.

    With `infer`, or a folder from `tkr train extractor`, each also gets an `inferred_hashtag`.
    """
    several = enumerate([posts] if isinstance(posts, str | Post) else posts, start=1)
    described = (_described(each if isinstance(each, Post) else Post(str(at), each)) for at, each in several)
    if not (infer or extractor):
        yield from described
        return
    from tkr_search.knowledge.extractor import HashtagExtractor
    from tkr_search.models.runtime import Runtime

    model = HashtagExtractor.load(extractor, Runtime(device))
    for some in batched(described, _POSTS_AT_ONCE):
        for each, guess in zip(some, model.infer([each.text for each in some]), strict=True):
            yield DescriptionWithGuess(**vars(each), inferred_hashtag=guess)
