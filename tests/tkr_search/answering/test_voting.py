import pytest

from tkr_search.answering.results import Evidence
from tkr_search.answering.voting import vote
from tkr_search.knowledge.results import Knowledge
from tkr_search.reader.protocol import Reading


def voted(*answers):
    """Each answer is a little less sure than the one before."""
    evidence = [Evidence.of("", Reading(), Knowledge(), 0.5 - at / 100) for at in range(len(answers))]
    return {each.answer: len(each.posts) for each in vote(list(zip(answers, evidence, strict=True)))}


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
    ],
)
def test_different_answers_stay_apart(one, other):
    assert voted(one, other) == voted(other, one) == {one: 1, other: 1}


def test_a_surname_does_not_join_two_people():
    assert voted("Quill", "Ada Quill", "Bo Quill", "") == {"Quill": 2, "Bo Quill": 1}
