import random

import pytest

from tests.indexing.stores import brute_force
from tkr_search import Corpus, TkrError
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.spellings import concept_key


def skewed_posts(seed):
    dice = random.Random(seed)
    words = [f"w{a}{b}{c}1" for a in "bcdfghjk" for b in "aeiou" for c in "klmnpqrstv"]
    tags = [f"#tag{letter}{number}" for letter in "abcdef" for number in range(8)]

    def text():
        chosen = dice.choices(words, [1 / (rank + 1) for rank in range(len(words))], k=8)
        return " ".join([*chosen, *dice.choices(tags, [1 / (rank + 6) for rank in range(len(tags))], k=2)])

    return [
        Post(str(at), text(), created_at=f"2025-03-{1 + at % 9:02}T00:00:00Z", lang="en") for at in range(500)
    ]


def test_the_top_k_is_the_true_one_by_equation_2_and_the_same_in_any_order_and_store(new_location):
    posts = skewed_posts(0)
    first, second = (Corpus(new_location(kind), create=True) for kind in ("sqlite", "elasticsearch"))
    first.add(posts)
    second.add(posts[::-1])
    cases = [{"hashtag": tag} for tag in ("taga0", "tagb3", "tagf7")]
    cases += [{"hashtag": "taga1", "since": "2025-03-05T00:00:00Z"}, {"query": "wbak1"}]
    for case in cases:
        selection = Selection(case.get("hashtag"), tuple(case.get("query", "").split()), case.get("since"))
        expected = brute_force.top(posts, selection, 300)
        for k in (1, 8, 40, 300):
            summary = first.concepts(k=k, **case)
            assert summary.ranking == "pool" and summary == second.concepts(k=k, **case)
            assert [
                (concept_key(c.concept), c.score, c.count, c.pool_count) for c in summary.concepts
            ] == expected[:k]


@pytest.mark.parametrize(
    ("other_hashtags", "event_posts", "ranking"),
    [(18, 3, "background"), (19, 3, "pool"), (30, 11, "background"), (30, 10, "pool")],
)
def test_a_small_or_one_sided_pool_gives_way_to_general_english(
    tmp_path, other_hashtags, event_posts, ranking
):
    corpus = Corpus(tmp_path / "s.db", create=True)
    corpus.add(f"southpaw house {at} #event" for at in range(event_posts))
    corpus.add(f"southpaw #other{at}" for at in range(other_hashtags))
    summary = corpus.concepts("event")
    order = [concept.concept for concept in summary.concepts if concept.concept != "event"]
    assert summary.ranking == ranking
    assert order == (["southpaw", "house"] if ranking == "background" else ["house", "southpaw"])


def test_retweets_and_spam_count_once(tmp_path):
    corpus = Corpus(tmp_path / "s.db", create=True)
    corpus.add(f"RT @bot{at}: cheap pills #flood https://t.co/{at}" for at in range(30))
    corpus.add(["sandbags needed #flood", "sandbags here #flood"])
    summary = corpus.concepts("flood")
    assert (summary.posts, summary.texts) == (32, 3)
    assert {c.concept: c.count for c in summary.concepts}.items() >= {("sandbags", 2), ("pills", 1)}


def test_an_unknown_hashtag_gets_near_matches(example_store):
    with pytest.raises(TkrError, match="Did you mean #osselbyflood"):
        Corpus(example_store).concepts("#OselbyFlod")


def test_until_includes_its_whole_day_unless_it_has_a_time(example_store):
    corpus = Corpus(example_store)
    times = {post.created_at for post in corpus.search(limit=100, since="2025-03-03", until="3 March 2025")}
    assert {"2025-03-03T07:48:00Z", "2025-03-03T18:40:00Z"} <= times and {time[:10] for time in times} == {
        "2025-03-03"
    }
    assert len(corpus.search(until="2025-03-03T07:48")) == 1
    march = corpus.search(limit=200, until="2025-03-31")
    assert corpus.search(limit=200, until="2025-03") == corpus.search(limit=200, until="March 2025") == march
    assert len(corpus.search(limit=200, until="2025")) == corpus.stats().posts
