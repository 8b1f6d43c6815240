"""Rebuilds indexing/text/lexicon.json.gz, the ordinary words and fixed phrases of posts.

python -m scripts.build_lexicon POSTS...
"""

import gc
import math
import sys
from collections import Counter
from collections.abc import Iterator

from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.text.analysis import concept_tokens
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.concepts import TITLES, find_concepts, is_headline
from tkr_search.indexing.text.language import is_english
from tkr_search.indexing.text.lexicon import LEXICON_FILE, LONGEST_PHRASE, Lexicon
from tkr_search.indexing.text.spellings import run_together
from tkr_search.indexing.text.stop_words import VAGUE_WORDS
from tkr_search.indexing.text.tokens import BREAK, Kind, Token

Posts = list[list[Token]]
PROSE = (Kind.STOP, Kind.WORD)


def capitalised_shares(posts: Posts, before_capital: bool) -> dict[str, float]:
    """How often each word is capitalised in mid-sentence, after a word that is not."""
    seen: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for tokens in posts:
        for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], BREAK], strict=False):
            in_sentence = before.kind in PROSE and token.kind in PROSE and not before.capitalised
            if in_sentence and (after.capitalised or not before_capital):
                seen[token.word] += 1
                capitalised[token.word] += token.capitalised
    return {word: capitalised[word] / count for word, count in seen.items() if count >= 3}


def word_runs(tokens: list[Token]) -> Iterator[str]:
    for start in range(len(tokens)):
        for end in range(start, min(start + LONGEST_PHRASE, len(tokens))):
            if tokens[end].kind not in PROSE:
                break
            yield " ".join(token.word for token in tokens[start : end + 1])


def phrases(posts: Posts, capitals_only: Lexicon) -> set[str]:
    """Runs of words that are mostly written as a name, or that keep together and serve as a hashtag."""
    runs = Counter(run for tokens in posts for run in set(word_runs(tokens)))
    tags = Counter(run_together(token.word) for tokens in posts for token in tokens if token.kind is Kind.TAG)
    content_words = {
        token.word for tokens in posts for token in tokens if token.kind is Kind.WORD
    } - VAGUE_WORDS
    names = Counter(
        name
        for tokens in posts
        if not is_headline(tokens, capitals_only)
        for name in set(find_concepts(tokens, capitals_only))
    )

    def is_name(run: str) -> bool:
        return names[run] >= 8 and names[run] >= 0.5 * runs[run] and is_cohesive(run, 0.3)

    def is_cohesive(run: str, threshold: float) -> bool:
        first, *_, last = run.split()
        mutual_information = math.log(runs[run] * len(posts) / (runs[first] * runs[last]))
        return mutual_information / math.log(len(posts) / runs[run]) >= threshold

    def is_collocation(run: str) -> bool:
        first, *_, last = run.split()
        is_titled = first in TITLES
        return (
            not is_titled
            and tags[run_together(run)] >= 3
            and {first, last} <= content_words
            and is_cohesive(run, 0.45)
        )

    common = (run for run, count in runs.items() if count >= 8 and " " in run)
    return {run for run in common if is_name(run) or is_collocation(run)}


def main(paths: list[str]) -> None:
    gc.disable()  # millions of tuples, and no cycles
    texts = {clean(post.text) for post in read_posts(paths) if isinstance(post, Post)}
    posts = [concept_tokens(text) for text in texts if is_english(text)]
    ordinary = {word for word, share in capitalised_shares(posts, False).items() if share < 0.25}
    opening = capitalised_shares(posts, True)
    # Without evidence, a verb or adverb is taken to stand before a name, and any other word to open it.
    before_names = {
        word for word in ordinary if opening.get(word, not word.endswith(("ed", "ing", "ly"))) < 0.6
    }
    lexicon = Lexicon(ordinary, before_names, phrases(posts, Lexicon(ordinary, before_names, ())))
    lexicon.save(LEXICON_FILE)
    print(f"{len(lexicon.ordinary_words)} ordinary words, {len(lexicon.phrases)} phrases")


if __name__ == "__main__":
    main(sys.argv[1:])
