import pytest

from tkr_search.answering.candidates import merged
from tkr_search.answering.findings import Findings
from tkr_search.answering.gather import Gathered, Source
from tkr_search.answering.read import Proposal
from tkr_search.answering.route import Route
from tkr_search.indexing.post import Post
from tkr_search.reader.protocol import Reading


def voted(*answers, question="", is_list=False):
    """Each answer is a whole post, and weighs a little less than the one before."""
    proposals = [
        Proposal("first", Source(Post("", each), "corpus"), Reading(each, 0.5 - at / 100, 0, len(each), 1.0))
        for at, each in enumerate(answers)
    ]
    candidates = merged(proposals, Gathered(question, Route()), is_list)
    return {each.answer: len(each.proposals) for each in candidates}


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
        ("South Varden", "North Varden"),
        ("3 May", "3 June"),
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


def test_the_questions_own_words_do_not_keep_figures_apart():
    assert voted("3 dead", "three killed", "3 people", question="How many people died?") == {"3 dead": 3}


def test_each_thing_of_a_list_is_a_candidate():
    listed = voted("Baker Row, Mill Lane and Quay Side", "#MillLane &amp; Tanner Street", is_list=True)
    assert listed == {"Baker Row": 1, "Mill Lane": 2, "Quay Side": 1, "Tanner Street": 1}


@pytest.mark.parametrize(
    ("answer", "is_list"), [("Ada, Bo and Cy", True), ("Paris, Texas, USA", False), ("Ada and Bo", False)]
)
def test_a_run_of_names_is_a_list_though_one_thing_was_asked_for(answer, is_list):
    proposal = Proposal("first", Source(Post("", answer), "corpus"), Reading(answer, 1, 0, len(answer), 1))
    assert Findings(Gathered("Who?", Route()), [proposal]).is_list == is_list
