import pytest

from tkr_search import Corpus
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.retrieval.copies import WithoutCopies, as_hit, is_near_copy, is_same_post
from tkr_search.retrieval.words import ByWords, make_search

POST = "Police say 5 dead as the Tarrow bridge collapses near the bakery, and the water is safe for 2 days"


@pytest.mark.parametrize(
    "copy",
    [
        f"RT @desk7: {POST} https://t.co/a1",
        f"{POST}— Ada Quill (@quill9) March 4, 2025",
        f"Terrible! {POST} via @7news",
        POST.replace("5", "five"),
        POST.removesuffix(" 2 days") + "… https://t.co/b2",
    ],
)
def test_a_copy_adds_no_figure_or_negation(copy):
    assert is_near_copy(as_hit(copy), as_hit(POST))
    assert is_same_post(as_hit(copy), as_hit(POST)) and is_same_post(as_hit(POST), as_hit(copy))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("5", "9"),
        ("5", "nine"),
        ("5", "1.5"),
        ("2", "-2"),
        ("5 ", ""),
        ("is", "is not"),
        ("is", "isn't"),
        ("is", "is never"),
    ],
)
def test_another_figure_or_a_negation_makes_another_post(old, new):
    post, changed = as_hit(POST), as_hit(POST.replace(old, new))
    assert not (is_near_copy(changed, post) or is_near_copy(post, changed) or is_same_post(post, changed))


@pytest.mark.parametrize("ending", ["... http://t.co/a", "…"])
def test_dots_at_the_end_excuse_only_what_was_cut_off(ending):
    safe, unsafe = (
        f"Osselby council says the Tarrow bridge is {each} for lorries" for each in ("safe", "not safe")
    )
    assert not is_same_post(as_hit(safe + ending), as_hit(unsafe))


def test_the_place_of_a_figure_or_a_negation_matters():
    for one, other in (("5 dead and 9 hurt", "9 dead and 5 hurt"), ("safe, not closed", "not safe, closed")):
        assert not is_near_copy(*(as_hit(f"Tarrow bridge police: {each}") for each in (one, other)))


def test_a_retweet_that_disagrees_is_worth_reading_but_is_not_the_posts_knowledge():
    post, retweet = as_hit(POST), as_hit(f"Not true! RT @desk: {POST}")
    assert not is_near_copy(retweet, post) and is_same_post(post, retweet)


def test_retrieval_drops_copies_and_keeps_corrections(tmp_path):
    corpus = Corpus(tmp_path / "s.db", create=True)
    corpus.add([POST, f"Terrible! {POST}", POST.replace("5", "9")])
    search = make_search(corpus.store, "How many are dead?", Selection())
    texts = [hit.post.text for hit in WithoutCopies(ByWords(corpus.store)).retrieve(search, 10).hits]
    assert sorted(text[text.index(" dead") - 1] for text in texts) == ["5", "9"]
