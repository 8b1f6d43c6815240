import pytest

from tkr_search.indexing.text.statements import plain_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It isn't $1.5B", "it is not 1500000000 dollars"),
        ("cannot, dont, WON’T", "can not do not will not"),
        ("1,200.50 or 1.2k or twelve hundred", "1200.5 or 1200 or 1200"),
        ("two hundred and thirty-eight, a million, a mill", "238 1000000 a mill"),
        ("sixteen sixty six, someone", "16 66 someone"),
        ("the twenty-first five-year-old", "the 21th 5 year old"),
        ("a few hundred, hundreds of thousands", "a few hundred hundreds of thousands"),
        ("a trillion, 3 million two days ago", "1000000000000 3000000 2 days ago"),
        ("zero one,two hundred, a thirty second ad", "0 1 200 a 30 2th ad"),
        ("-40° or minus forty, covid-19", "-40 degrees or -40 covid 19"),
        ("5-15, $5 - $15, 2–1", "5 to 15 5 dollars to 15 dollars 2 to 1"),
        ("16% or 16 per cent, .5", "16 percent or 16 percent 0.5"),
        ("a 5m wall at 9:30 on the third or 3rd", "a 5 m wall at 9:30 on the 3th or 3th"),
        ("the U.S. and O'Neill", "the us and oneill"),
        ("9" * 40 + "1", "9" * 40 + "1"),
        ("\U00011f51 🌊", ""),
        ("–40, update -5 dead, wow!-3, <5", "-40 update 5 dead wow 3 under 5"),
    ],
)
def test_figures_and_negations_have_one_spelling(text, words):
    assert plain_words(text) == words.split()
