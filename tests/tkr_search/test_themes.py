import itertools
from collections import Counter

import numpy
import pytest
from sklearn.preprocessing import normalize

from tkr_search import Corpus, Post, TkrError
from tkr_search.concepts.sample import Text
from tkr_search.indexing.text.analysis import analyze
from tkr_search.themes import discovery
from tkr_search.themes.clusters import text_vectors
from tkr_search.themes.membership import named_groups
from tkr_search.themes.names import Vocabulary

SUBJECTS = {
    "bag": ("my suitcase", "my luggage", "the checked bag", "our baggage"),
    "wifi": ("the wifi", "the internet connection", "the wireless signal", "the wifi login"),
    "meal": ("the sandwich", "the hot meal", "the vegetarian meal", "the coffee"),
}
TROUBLES = {
    "bag": (
        "is lost",
        "never reached baggage claim",
        "came off the carousel torn",
        "is missing since Monday",
    ),
    "wifi": ("keeps dropping", "will not load any website", "is too slow for email", "shows a network error"),
    "meal": ("was served cold", "tasted stale", "was too salty to eat", "ran out before lunch"),
}
POSTS = [
    {
        "text": f"@{line} {subject} {trouble} #ferry",
        "kind": kind,
        "date": f"2025-03-0{day}T12:00Z",
        "lang": "en",
    }
    for day, kind in enumerate(SUBJECTS, 1)
    for subject, trouble, line in itertools.product(
        SUBJECTS[kind], TROUBLES[kind], ("PetrelAir", "TernLines")
    )
]
COPIES = [{**POSTS[0], "id": at, "text": f"RT @fan{at}: {POSTS[0]['text']}", "date": None} for at in range(5)]
WORDLESS = {"text": "@PetrelAir 😡 https://example.org/1", "kind": "none", "lang": "en"}
STRAYS = [
    {"text": f"{text} #ferry", "kind": "none", "lang": "en"}
    for text in (
        "My niece passed her violin exam",
        "Tulips bloom early this spring",
        "The mayor resigned over the tax scandal",
        "What a goal in extra time",
        "Saturn has a hexagon at its pole",
        "Knitting a scarf for grandpa",
        "Medieval castles fascinate me",
        "Our puppy chased a squirrel",
        "Algebra homework again",
        "That horror film gave me nightmares",
    )
]


def as_text(wording):
    return Text(Post("1", wording), analyze(wording), 1, wording)


def planted(subjects):
    """Forty texts on each subject, and vectors that lie around a point for each."""
    words = "otter heron badger walrus falcon beetle salmon lizard turtle".split()[:subjects]
    dice = numpy.random.default_rng(0)
    meanings = dice.normal(size=(subjects, 32)).repeat(40, axis=0) + dice.normal(0, 0.3, (40 * subjects, 32))
    return [as_text(f"{word} {at}") for word in words for at in range(40)], text_vectors(list(meanings))


def kinds_by_theme(found):
    pairs = Counter((theme and theme.theme, post.fields["kind"]) for post, theme in found.assigned())
    return {theme: (kind, posts) for (theme, kind), posts in pairs.items()}, len(pairs)


def test_themes_follow_the_subject_and_not_the_shared_handles(location):
    with Corpus(location, create=True) as corpus:
        corpus.add([*POSTS, *COPIES, WORDLESS], all_languages=True)
        found = corpus.themes(3)
        by_theme, pairs = kinds_by_theme(found)
        assert (by_theme[1], by_theme[None], pairs) == (("bag", 37), ("none", 1), 4)
        assert (found.posts, found.texts, found.unassigned, found.undated) == (102, 97, 1, 6)
        first = found.themes[0]
        assert (first.posts, first.texts, [vars(each) for each in first.trend]) == (
            37,
            32,
            [{"period": "2025-03-01T12", "posts": 32}],
        )
        for theme in found.themes:
            words = " ".join(SUBJECTS[by_theme[theme.theme][0]] + TROUBLES[by_theme[theme.theme][0]]).lower()
            assert all(part in words for part in theme.name.split(", "))
            assert {post.fields["kind"] for post in theme.examples} == {by_theme[theme.theme][0]}
        assert corpus.themes(3) == found and list(found.to_frame()["posts"]) == [37, 32, 32]


def test_posts_outside_the_sample_are_assigned_by_their_words(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "SAMPLE", 70)
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        corpus.add(POSTS)
        found = corpus.themes(3)
        assert (found.sampled, found.texts, kinds_by_theme(found)[1]) == (70, 96, 3)
        assert [theme.posts for theme in found.themes] == [32] * 3


def test_it_picks_a_number_that_keeps_the_examples_events_apart(example_store):
    found = Corpus(example_store).themes()
    numbers = {theme.theme for post, theme in found.assigned() if "#PetrelLaunch" in post.text}
    assert 4 <= len(found.themes) <= 8 and len(numbers) == 1
    assert "petrel" in found.themes[numbers.pop() - 1].name


def test_posts_on_no_shared_subject_are_unassigned_and_counted(tkr, tmp_path):
    Corpus(tmp_path / "tkr.db", create=True).add([*POSTS, *STRAYS], all_languages=True)
    found = Corpus(tmp_path / "tkr.db").themes()
    kinds = Counter((theme is None, post.fields["kind"]) for post, theme in found.assigned())
    assert {pair for pair in kinds if pair[0]} == {(True, "none")} and kinds[True, "none"] >= 8
    assert found.unassigned == kinds[True, "none"] == found.posts - sum(each.posts for each in found.themes)
    said = f"In no theme: {found.unassigned} of 106 posts"
    assert said in tkr("themes", "--store-as", "theme").out and said in tkr("themes", "--csv").err
    assert len(tkr("export", "--where", "theme=0").lines) == found.unassigned


@pytest.mark.parametrize("subjects", [2, 5, 9])
def test_the_number_of_themes_and_their_names_come_from_the_posts(subjects):
    texts, vectors = planted(subjects)
    groups, names = named_groups(vectors, Vocabulary(texts, [text.wording for text in texts]), None)
    assert [names[group].words for group in groups] == [text.wording.split()[0] for text in texts]
    assert len(names) == subjects


def test_a_word_that_many_subjects_share_does_not_make_them_one_theme():
    texts, vectors = planted(9)
    vectors[:160] += 0.5 * vectors[:160].mean(axis=0)  # so that four subjects are one branch of the tree
    texts[:160] = [as_text(f"ferry, {text.wording if at % 4 else at}") for at, text in enumerate(texts[:160])]
    groups, _ = named_groups(normalize(vectors), Vocabulary(texts, [text.wording for text in texts]), None)
    assert len(set(groups[1::40])) == 9


def test_a_name_rests_on_what_most_of_its_texts_hold():
    wordings = [f"Halvik Comet, at {at}" for at in range(30)] + [f"Halvik is {at}" for at in range(10)]
    wordings += [f"the comet of the quillfeather, {at}" for at in range(2)]
    texts = [as_text(f"{each} #ferry") for each in [*wordings, *(f"a sandbag, {at}" for at in range(40))]]
    vocabulary = Vocabulary(texts, [text.wording for text in texts])
    name = vocabulary.name(numpy.arange(len(texts)) < len(wordings))
    assert (name.words, name.agreement) == ("halvik comet", pytest.approx(0.95, abs=0.01))


def test_a_small_selections_names_say_more_than_its_own_words(tmp_path):
    (corpus := Corpus(tmp_path / "s.db", create=True)).add(POSTS)
    found = corpus.themes(query="wifi")
    assert found.posts == 16 and len(found.themes) > 1
    assert not any({"wifi", "ferry"} & {*theme.name.split(", ")} for theme in found.themes)


def test_texts_that_nothing_sets_apart_have_no_themes(tmp_path):
    (corpus := Corpus(tmp_path / "s.db", create=True)).add(
        {"text": f"@rider{at} the ferry is late", "lang": "en"} for at in range(30)
    )
    for number in (None, 3):
        found = corpus.themes(number)
        assert (found.themes, found.unassigned) == ([], 30)


def test_trends_are_in_the_time_zone(tkr, tmp_path):
    Corpus(tmp_path / "tkr.db", create=True).add(POSTS)
    printed = " ".join(tkr("themes", "-n", 3, "--timezone", "Asia/Kolkata").out.split())
    assert "from 2025-03-01 17:00 to 2025-03-03 17:00 Asia/Kolkata" in printed


def test_the_command_assigns_and_stores(tkr, tmp_path):
    Corpus(tmp_path / "tkr.db", create=True).add([*POSTS, WORDLESS], all_languages=True)
    found = tkr("themes", "-n", 3, "--store-as", "theme", "--json").json
    lines = tkr("themes", "-n", 3, "--assign").lines
    assert Counter(line["theme"] for line in lines) == {1: 32, 2: 32, 3: 32, None: 1}
    selected = tkr("export", "--where", "theme=2").lines
    assert {post["id"] for post in selected} == {line["id"] for line in lines if line["theme"] == 2}
    assert selected[0]["fields"]["theme_name"] == found["themes"][1]["name"]
    run = tkr("themes", "-n", 50, "--where", "kind=bag", "--store-as", "theme")
    assert "at most 10 themes" in run.err and "65 other posts keep an earlier theme" in run.err
    assert "32 posts" in run.out


def test_a_theme_that_is_split_under_its_own_field_lists_all_its_posts(tkr, tmp_path):
    Corpus(tmp_path / "tkr.db", create=True).add(POSTS)
    tkr("themes", "-n", 3, "--store-as", "theme")
    assert len(tkr("themes", "-n", 2, "--where", "theme=1", "--store-as", "theme", "--assign").lines) == 32


@pytest.mark.parametrize("name", ["Kind", "author"])
def test_the_users_own_field_is_not_replaced(tkr, tmp_path, name):
    (corpus := Corpus(tmp_path / "tkr.db", create=True)).add(POSTS)
    assert f"their own {name.lower()}" in tkr("themes", "--store-as", name).err
    assert corpus.size(where="kind=bag").posts == 32


def test_a_pair_of_the_users_columns_is_not_taken_for_an_earlier_runs(tkr, tmp_path):
    Corpus(tmp_path / "tkr.db", create=True).add(post | {"ward": 3, "ward_name": "North"} for post in POSTS)
    assert "their own ward" in tkr("themes", "--store-as", "ward").err
    assert len(tkr("export", "--where", "ward_name=North").lines) == 96


@pytest.mark.parametrize("query", ["absent", "halvik comet"])
def test_too_few_posts_get_a_plain_message(tkr, example_store, query):
    run = tkr("themes", "--query", query, "--store", example_store, "--json")
    assert run.json["themes"] == [] and f"{run.json['posts']} posts selected; themes need 10" in run.err
    assert run.json["posts"] == len(Corpus(example_store).search(query)) == run.json["unassigned"]
    with pytest.raises(TkrError, match="from 1 to 200"):
        Corpus(example_store).themes(0)


def test_a_feed_of_set_messages_has_them_as_its_themes(tmp_path):
    messages = ("Flood warning issued for the river at", "Trains are cancelled by a strike at")
    towns = "Ardvey Brill Corran Dunnet Ellery Fenby Gannet Halvik Idwal Jura Kelmore Lowell".split()
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        corpus.add({"text": f"{message} {town}", "lang": "en"} for message in messages for town in towns)
        themes = corpus.themes().themes
    assert sorted(("flood" in each.name, each.posts) for each in themes) == [(False, 12), (True, 12)]
