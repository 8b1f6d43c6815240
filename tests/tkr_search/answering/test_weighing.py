"""What is made of readings, with the reader's part given."""

import pytest

from tkr_search.answering.lists import listed
from tkr_search.answering.weighing import weighed


@pytest.mark.parametrize(
    "post",
    [
        "If [the Rovers] win the cup I will eat my hat",
        "[The Rovers] will win the cup",
        "[The Rovers] have won the cup three times. Hard to see an upset",
        "[My cat] won the cup. Just kidding",
        "So [the Rovers] won the cup?",
        "Look who won: [them]",
        "They won [the cup]",
        "They won by [3]",
    ],
)
def test_predictions_jokes_conditions_and_idle_answers_are_no_evidence(witness, post):
    assert weighed(witness("Who won the cup?", post)).weight < 0.2


@pytest.mark.parametrize(
    ("question", "post"),
    [
        ("Who won the cup?", "[The Otters] won the cup. If only dad had seen it. Who knew?"),
        ("Who will win the cup?", "[The Rovers] will win the cup"),
        ("Who does Ada predict to win?", "I predict [the Rovers]"),
        ("Was it the Otters or the Rovers?", "It was [the Otters]"),
    ],
)
def test_a_plain_statement_counts_in_full(witness, question, post):
    assert weighed(witness(question, post)).weight == 1


@pytest.mark.parametrize(
    ("post", "time", "answer"),
    [
        ("It opens [tonight]", "2025-03-04T09:00:00Z", "4 March 2025"),
        ("It opens [Tomorrow at 8pm]", "2025-03-31T09:00:00Z", "1 April 2025 at 8pm"),
        ("It opened [last night]", "2025-01-01T09:00:00Z", "31 December 2024"),
        ("It opens at [5 tomorrow]", "2025-03-04T09:00:00Z", "5 on 5 March 2025"),
        ("It opens [tonight]", None, "tonight"),
    ],
)
def test_when_is_resolved_by_the_posts_time(witness, post, time, answer):
    assert weighed(witness("When does it open?", post, time)).reading.answer == answer


def test_a_list_gathers_the_names_beside_each_answer(witness):
    posts = [
        "Evacuated: Tanner Street, [Mill Lane] and #FerryRoad. Go to Larkfield School",
        "They evacuated [Mill Lane &amp; Quay Side]",
        "They evacuated [9] streets",
    ]
    items = listed([witness("Which streets were evacuated?", post, relevance=0.5) for post in posts])
    found = {item.answer: [each.text[each.start : each.end] for each in item.evidence()] for item in items}
    assert found == {
        "Mill Lane": ["Mill Lane", "Mill Lane"],
        "Tanner Street": ["Tanner Street"],
        "Ferry Road": ["#FerryRoad"],
        "Quay Side": ["Quay Side"],
    }


def test_a_tenth_victim_makes_a_count_of_ten(witness):
    assert weighed(witness("How many died?", "A [10th] person has died")).reading.answer == "10"
