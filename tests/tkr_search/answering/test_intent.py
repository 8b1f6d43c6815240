import pytest

from tkr_search.answering.intent import as_statement, intent_of


@pytest.mark.parametrize(
    ("question", "wrong", "right"),
    [
        ("When did the river peak?", "Flooding", "Tuesday night"),
        ("What time does it start?", "the match", "3pm"),
        ("Which neighbourhoods were evacuated?", "9", "Tanner Street"),
        ("Who scored?", "three", "Teo Maravich"),
        ("According to police, how many were hurt?", "people", "dozens"),
        ("What was the final death toll?", "rising", "fourteen"),
    ],
)
def test_an_answer_has_the_type_asked_for(question, wrong, right):
    assert intent_of(question).fits(right) and not intent_of(question).fits(wrong)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Did the bridge reopen?", "yes_or_no"),
        ("After the flood, was the school open?", "yes_or_no"),
        ("Is it true that he left when it rained?", "yes_or_no"),
        ("Was it red or green?", None),
        ("Can you tell me who won?", None),
        ("Who said, is it over?", None),
        ("Does anyone know how many died?", None),
        ("Is it known who left?", None),
        ("Will Brandt is married to whom?", None),
        ("Will Brandt starred in which film?", None),
        ("Did the mayor know what happened?", "yes_or_no"),
        ("Which streets flooded?", "several"),
        ("What relief groups were there?", "several"),
        ("Who is in the cast?", "several"),
        ("Which firm makes toys?", None),
        ("Which school was hit?", None),
        ("How many streets flooded?", None),
        ("What is the latest count?", "latest"),
    ],
)
def test_the_kind_of_question(question, kind):
    intent = intent_of(question)
    assert [name for name in ("yes_or_no", "several", "latest") if getattr(intent, name)] == [kind] * bool(
        kind
    )


@pytest.mark.parametrize(
    ("date", "first", "last"),
    [
        ("2025", "2025-01-01", "2025-12-31"),
        ("February 2024", "2024-02-01", "2024-02-29"),
        ("4 March 2025", "2025-03-04", "2025-03-04"),
        ("March 4th, 2025", "2025-03-04", "2025-03-04"),
        ("2025-03-04", "2025-03-04", "2025-03-04"),
        ("2025-03", "2025-03-01", "2025-03-31"),
    ],
)
def test_dates_leave_the_subject_and_give_a_period(date, first, last):
    during, as_of = intent_of(f"Who left in {date}?"), intent_of(f"As of {date}, how many left?")
    assert (during.period.since[:10], during.period.until[:10], during.as_of) == (first, last, None)
    assert (as_of.as_of, as_of.period) == (f"{last}T23:59:59Z", None)
    assert not any(map(str.isdigit, during.subject + as_of.subject))


def test_an_impossible_date_is_no_period():
    assert intent_of("Who left on 31 February 2025?").period is None


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Was the old bridge closed on Monday?", "the old bridge was closed on Monday."),
        ("Did Ada win?", "Ada win."),
        ("Is the water safe?", "the water is safe."),
    ],
)
def test_a_question_as_a_statement(question, statement):
    assert as_statement(question) == statement
