"""Phrases, OR and -word, against pandas on the same invented rows."""

import random

import pandas
import pytest

from tkr_search import Corpus, TkrError
from tkr_search.query import only_leaving_out, topic_of
from tkr_search.selection import Subset, resolve, select

WORDS = ["lost", "bag", "the", "soup", "ferry", "#late", "@tern"]


def any_clause(dice, texts, depth=0):
    """A part of a query, and which of the texts meet it."""
    kind = dice.choice(["word", "word", "phrase", "either", "both"][: 5 if depth < 2 else 3])
    if kind in ("word", "phrase"):
        words = dice.choices(WORDS, k=1 if kind == "word" else dice.choice([2, 2, 3]))
        found = texts.str.contains(r"\W+".join(f"{word}s?" for word in words), case=False)
        return (words[0] if kind == "word" else dice.choice(['"{}"', "“{}”"]).format(" ".join(words))), found
    (one, first), (other, second) = (any_clause(dice, texts, depth + 1) for _ in range(2))
    if kind == "either":
        return ("({} OR {})" if depth else "{} OR {}").format(one, other), first | second
    return dice.choice([(f"({one} {other})", first & second), (f"({one} -{other})", first & ~second)])


def test_any_query_finds_what_pandas_does(location):
    dice = random.Random(1)
    spellings = [*WORDS, "Lost", "bags", "BAG"]
    texts = [dice.choice([" ", " ", ", ", " - "]).join(dice.choices(spellings, k=4)) for _ in range(120)]
    frame = pandas.DataFrame({"id": map(str, range(150)), "text": texts + texts[:30], "lang": "en"})
    with Corpus(location, create=True) as corpus:
        corpus.add(frame)
        for _ in range(40):
            parts = [any_clause(dice, frame.text) for _ in range(dice.randint(0, 2))]
            for _ in range(dice.randint(not parts, 1)):
                query, found = any_clause(dice, frame.text, depth=1)
                parts.insert(dice.randint(0, len(parts)), (f"-{query}", ~found))
            query = " ".join(query for query, _ in parts)
            chosen = frame[pandas.concat([found for _, found in parts], axis=1).all(axis=1)]
            hits, size = corpus.search(query, 200), corpus.size(query=query)
            assert sorted(post.id for post in hits) == sorted(chosen.id), query
            assert (hits.total, size.posts, size.texts) == (len(chosen), len(chosen), chosen.text.nunique())


POSTS = [
    "Lost bags at the check-in",
    "lost my bag, in a check shirt",
    "#LostBag #CheckIn",
    "Petrel's crew said no, no 👍🏽 thanks",
    "no crew on flight 737 for AT&amp;T staff",
    "東京タワーに行った",
    "タワーから東京を見た",
    "Las maletas perdidas siguen en el aeropuerto de la ciudad",
    "thanks @ann.bsky.social for the Café Noir",
    "I can wait 1 day or 5, but don't",
    "RT @petrel: can’t wait 1.5 days",
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    with Corpus(tmp_path_factory.mktemp("queries") / "posts.db", create=True) as opened:
        opened.add({"id": f"{at:x}", "text": text} for at, text in enumerate(POSTS))
        yield opened


@pytest.mark.parametrize(
    ("query", "ids"),
    {
        "lost bag": "012",
        '"lost bag"': "0",
        '"bag lost"': "",
        '"lost my bag"': "1",
        "check-in": "02",
        "lost -check-in": "1",
        "lost –shirt": "02",
        "lost -- shirt": "1",
        "lost - shirt": "1",
        "lost -#CheckIn": "01",
        "can't": "a",
        "wait -can't": "9",
        "1.5": "a",
        "wait -RT": "9",
        "wait -(RT soup)": "9a",
        "lost AND shirt :)": "1",
        "crew flight OR shirt": "4",
        "(crew flight) OR shirt": "14",
        "crew or shirt": "",
        '"no no"': "3",
        '"petrel crew"': "3",
        '"no 👍 thanks"': "3",
        'crew -"737"': "3",
        '"for AT&T staff"': "4",
        '"東京 タワー"': "5",
        '"maleta perdida"': "7",
        '"thanks @ann.bsky.social" "cafe noir"': "8",
        "thanks -@ann.bsky.social": "3",
    }.items(),
)
def test_queries_as_people_type_them(corpus, query, ids):
    assert "".join(sorted(post.id for post in corpus.search(query))) == ids


@pytest.mark.parametrize(
    ("query", "advice"),
    {
        '"lost bag': "not closed",
        'bag ""': "no words",
        "bag OR": "OR needs a word or a phrase after",
        "bag OR OR soup": "OR needs a word or a phrase after",
        "OR bag": "before it",
        "bag -soup OR tea": "cannot join",
        "bag- soup -": "none after it",
        "bag -soup,tea": "write -one -other",
        '"lost bag"-soup': "a space before",
        "bag -!": "- needs a word",
        "cold -5": 'write -"5"',
        "bag NOT soup": "write -word",
        "a AND b OR c": "brackets",
        "(a OR b": "not closed",
        "a OR b)": "has no",
        "a OR (-b)": "need a word",
        "(" * 50 + "a OR b" + ")" * 50: "deep",
    }.items(),
)
def test_a_broken_query_says_how_to_mend_it(query, advice):
    with pytest.raises(TkrError, match=advice):
        select(query=query)


def test_marks_and_notes_follow_the_operators(corpus):
    found = corpus.search('"the check" OR shirt -crew', sort="oldest")
    marked = {post.text[start:end] for post in found for start, end in found.marks(post)}
    assert marked == {"the check", "shirt"}
    assert "Did you mean #checkin?" in corpus.size(query="lost -#chekin").notes[0]
    assert "OR joins only" in corpus.size(query="lost bag OR lost luggage").notes[0]
    assert "write -word" in corpus.size(query="lost - shirt").notes[0]
    assert "RT @petrel" in corpus.size(query="wait -@petrel").notes[0]
    assert corpus.size(query='"lost bag" OR luggage -petrel').notes == []


def test_a_broad_search_takes_the_sought_words_as_its_topic_and_obeys_a_minus(corpus):
    query = '"lost bag" OR luggage -"check shirt"'
    within = only_leaving_out(resolve(corpus.store, {"query": query}, is_topic=True))
    assert (topic_of(query), corpus.store.size(within).posts) == ("lost bag luggage", len(POSTS) - 1)
    assert [hit.post.id for hit in corpus.store.rank(within, {"shirt": 2, "flight": 1}, 5)] == ["4"]


def test_a_phrase_finds_the_posts_that_came_since_it_was_last_sought(location):
    with Corpus(location, create=True) as corpus:
        for posts in (1, 2):
            corpus.add([f"cold soup {posts}"])
            assert corpus.size(query='"cold soup"').posts == posts


def test_a_subset_narrows_a_query(corpus):
    texts = tuple(
        analysis.fingerprint for post, analysis in corpus.store.by_text(corpus.select(query="shirt"))
    )
    assert [post.id for post in corpus.search('lost OR "no crew"', where=[Subset("a theme", texts)])] == ["1"]
    assert corpus.size(where=[Subset("an empty theme", ())]).posts == 0
    for beside in (None, {"query": "lost"}):
        summary = corpus.concepts(query="-flight", where=[corpus.holding("crew", {"query": "no"}, beside)])
        assert (summary.posts, summary.where) == (1, ['the concept "crew"'])
