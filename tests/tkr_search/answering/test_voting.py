import pytest

from tkr_search.answering.voting import vote
from tkr_search.answering.witnesses import Witness
from tkr_search.reader.protocol import Reading


def voted(*answers):
    """Each answer weighs a little less than the one before."""
    witnesses = [
        Witness("", None, None, reading=Reading(each), weight=0.5 - at / 100)
        for at, each in enumerate(answers)
    ]
    return {each.answer: len(each.witnesses) for each in vote(witnesses)}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Three", "3"),
        ("5 to 15", "5-15"),
        ("$1B", "$1 billion"),
        ("£2.5m", "2,500,000 pounds"),
        ("twenty-one", "21"),
        ("16%", "sixteen percent"),
        ("isn't safe", "is not safe"),
        ("the River Tarrow", "rivertarrow"),
        ("Mayor Brandwick", "Brandwick"),
        ("New Varden Otters", "Otters"),
        ("First Lady Ada Quill", "Ada Quill"),
        ("50%", "50"),
        ("at least 3", "three people"),
    ],
)
def test_one_answer_in_two_spellings_merges(one, other):
    assert voted(one, other) == {one: 2} and voted(other, one) == {other: 2}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("guilty", "not guilty"),
        ("safe", "isn't safe"),
        ("injuries", "no injuries"),
        ("$1.5 million", "$15 million"),
        ("2-1", "21"),
        ("2-1", "1-2"),
        ("-40", "40"),
        ("9:30", "930"),
        ("$5", "£5"),
        ("dead", "five dead"),
        ("Varden", "North Varden"),
        ("🌊", "🔥"),
        ("<5%", ">5%"),
        ("3 dead", "3 hurt"),
        ("safe", "hardly safe"),
    ],
)
def test_different_answers_stay_apart(one, other):
    assert voted(one, other) == voted(other, one) == {one: 1, other: 1}


def test_a_surname_does_not_join_two_people():
    assert voted("Quill", "Ada Quill", "Bo Quill", "") == {"Quill": 2, "Bo Quill": 1}
