import pytest

from tkr_search.indexing.text.cleanup import (
    clean,
    retweeted_handles,
    without_addressees,
    without_retweet_comment,
)


@pytest.mark.parametrize(
    ("text", "handles", "passed_on"),
    [
        ("RT @ada: Soup", ["ada"], "Soup"),
        ("So true rt@ada.example.social: MT @bo Soup", ["ada.example.social", "bo"], "Soup"),
        ("Please RT @ada and follow her", [], None),
        ("We climbed Mt @Osselby", [], None),
    ],
)
def test_what_a_retweet_marker_is(text, handles, passed_on):
    assert retweeted_handles(text) == handles
    assert without_retweet_comment(text).strip() == (passed_on or text)


@pytest.mark.parametrize("opening", ["", "@ada ", ".@ada, @bo: ", "@ada@varden.example @bo.sky.example "])
def test_only_the_opening_handles_are_addressees(opening):
    assert without_addressees(f"{opening}ask @cy") == "ask @cy"


def test_a_word_after_an_addressees_full_stop_stays():
    assert without_addressees("@ada.Not true") == ".Not true"


def test_only_the_opening_markers_are_cleaned_away():
    assert clean("mt  @ada: RT @bo Soup RT @cy") == "Soup RT @cy"
