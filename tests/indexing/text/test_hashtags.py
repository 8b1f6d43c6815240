import pytest
import yaml

from tkr_search import analyze
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key


def test_every_hashtag_case_of_twitters_conformance_suite(shared_data):
    suite = yaml.safe_load((shared_data / "conformance" / "extract.yml").read_text())["tests"]
    cases = [case for name, group in suite.items() if name.startswith("hashtags") for case in group]
    assert len(cases) > 60
    for case in cases:
        expected = [each["hashtag"] if isinstance(each, dict) else each for each in case["expected"]]
        assert find_hashtags(case["text"]) == expected, case["description"]
        assert next(analyze(case["text"])).hashtags == list(dict.fromkeys(map(hashtag_key, expected)))


@pytest.mark.parametrize(
    ("text", "hashtags"),
    [
        ("#one#two", ["one", "two"]),
        ("word#one", []),
        ("#one— Ada Quill (@quill) May 1, 2020", ["one"]),
        ("#onehttps://example.com/a #twopic.twitter.com/b", ["one", "two"]),
        ("https://example.com/#part example.org/#part", []),
        ("it&#39;s &#x1F600; &amp;#x27; #real", ["real"]),
        ("#2020 #1st", ["1st"]),
        ("#" + "a" * 101, []),
    ],
)
def test_hashtags_in_context(text, hashtags):
    assert next(analyze(text)).hashtags == hashtags


@pytest.mark.parametrize(
    "forms", [("#Tag", "tag", "TAG", "＃Ｔａｇ"), ("Café", "cafe\u0301", "CAFÉ"), ("Straße", "STRASSE")]
)
def test_unicode_forms_and_letter_case_fold_to_one_key(forms):
    assert len(set(map(hashtag_key, forms))) == 1


def test_a_retweet_cut_in_a_hashtag_does_not_invent_one():
    text = "RT @quill: " + "the river is rising " * 6 + "#Osselby #OsselbyFl…"
    assert next(analyze(text)).hashtags == ["osselby"]
