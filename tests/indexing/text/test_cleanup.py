import pytest

from tkr_search.indexing.text.cleanup import clean, retweeted_handles, without_retweet_comment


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


def test_only_the_opening_markers_are_cleaned_away():
    assert clean("mt  @ada: RT @bo Soup RT @cy") == "Soup RT @cy"
