"""A few posts are selected without reading the others. SQLite's own count of its steps shows it."""

import random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tkr_search import Corpus
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.stores.sqlite import ranking

OTHERS = 5000
WORDS = "rain rainbow river road school soup town water".split()
DAY = {"since": "2025-03-04", "until": "2025-03-04"}
LOOK_UPS = {
    "a field": lambda corpus: corpus.search(where="town=Osselby").total,
    "a field and a language": lambda corpus: corpus.search(where="town=Osselby", language="en").total,
    "an author and a range": lambda corpus: corpus.search(author="ilsa", where="likes>0").total,
    "a hashtag but not a value": lambda corpus: corpus.search(hashtag="flood", where="town!=Marl").total,
    "a day": lambda corpus: corpus.size(**DAY).posts,
    "a day's mentions": lambda corpus: corpus.count("mention", **DAY).counts[0].posts,
    "a hashtag's authors": lambda corpus: corpus.count("author", hashtag="flood").counts[0].posts,
    "a brief": lambda corpus: (
        corpus.brief("flood", language="en", models=False).accounts["mentioned"][0].posts
    ),
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    def post(number, text, author, town, day):
        own = {"id": number, "text": f"{text} {number}", "author": author, "town": town}
        return own | {"created_at": f"2025-03-{day}T10:00:00Z", "lang": "en", "likes": number + 1}

    with Corpus(tmp_path_factory.mktemp("plans") / "tkr.db", create=True) as corpus:
        corpus.add(post(at, "@ada the river is up #flood", "ilsa", "Osselby", "04") for at in range(3))
        corpus.add(post(at, f"@fan{at} what a goal", f"fan{at}", "Marl", "20") for at in range(3, 3 + OTHERS))
        yield corpus


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    dice = random.Random(0)
    texts = (" ".join(dice.sample(WORDS, dice.randint(1, 4))) for _ in range(100))
    with Corpus(tmp_path_factory.mktemp("mixed") / "tkr.db", create=True) as corpus:
        corpus.add({"id": at, "text": text, "lang": "en", "town": at % 3} for at, text in enumerate(texts))
        yield corpus


@pytest.mark.parametrize("name", LOOK_UPS)
def test_a_small_selection_takes_fewer_steps_than_the_store_has_posts(corpus, name):
    steps = []
    corpus.store._reader.db.set_progress_handler(lambda: steps.append(1), 1)
    assert LOOK_UPS[name](corpus) == 3
    assert len(steps) < OTHERS


def test_a_ranking_does_not_list_the_posts_of_a_common_word(corpus):
    steps = []
    corpus.store._reader.db.set_progress_handler(lambda: steps.append(1), 1)
    hits = corpus.store.rank(Selection(), {"river": 90, "goal": 6, "up": 4}, 3)
    assert [hit.score for hit in hits] == [94] * 3
    assert len(steps) < OTHERS


def test_a_ranking_of_no_posts_is_empty_even_if_none_holds_the_heaviest_word(mixed):
    assert mixed.store.rank(Selection(), {"absent": 9, "rain": 1}, 0) == []


@given(
    weights=st.dictionaries(st.sampled_from(WORDS), st.integers(1, 60), min_size=1),
    limit=st.integers(1, 5) | st.integers(1, 80),
    town=st.sampled_from([None, "0"]),
    reads=st.sampled_from([0, 0.05, 1]),
)
def test_passing_over_light_words_and_tied_texts_changes_no_ranking(mixed, weights, limit, town, reads):
    selection = mixed._selected({"where": town and f"town={town}"})
    texts = [analysis for _, analysis in mixed.store.by_text(selection)]
    scores = {each.fingerprint: sum(weights.get(term, 0) for term in each.terms.split()) for each in texts}
    best = sorted(((-score, text) for text, score in scores.items() if score))[:limit]
    with patch.object(ranking, "_READS_PER_LISTING", reads):
        hits = mixed.store.rank(selection, weights, limit)
    assert [(-hit.score, hit.analysis.fingerprint) for hit in hits] == best
