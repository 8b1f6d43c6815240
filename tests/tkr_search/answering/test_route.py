import pytest

from tkr_search.answering.dates import named_dates, with_calendar_date, without_date
from tkr_search.answering.route import routes
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels


@pytest.fixture(scope="module")
def route():
    models = SearchModels(Runtime("cpu", int8=True))
    return lambda question: routes([question], models)[0]


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Did the bridge reopen?", "yes_no"),
        ("After the flood, was the school open?", "yes_no"),
        ("Is it true that he left when it rained?", "yes_no"),
        ("Can you tell me who won?", "fact"),
        ("Will Tarrant is married to whom?", "fact"),
        ("Who won the cup final?", "fact"),
        ("Which firm makes toys?", "fact"),
        ("Which streets were evacuated?", "list"),
        ("name the bands that played at the harbour", "list"),
        ("How many people died in the mill explosion?", "changing"),
        ("osselby flood death toll", "changing"),
    ],
)
def test_the_kind_of_a_question(route, question, kind):
    assert route(question).kind == kind


@pytest.mark.parametrize(
    ("words", "end"),
    [
        ("as of 4 March 2025", "2025-03-04T23:59:59Z"),
        ("as of 2025-03-04", "2025-03-04T23:59:59Z"),
        ("as of 2pm on 4 March 2025", "2025-03-04T14:00:00Z"),
        ("by noon on March 4th", "2025-03-04T12:00:00Z"),
        ("as of 9:30pm EST on 4 March 2025", "2025-03-05T02:30:00Z"),
        ("as of February 2025", "2025-02-28T23:59:59Z"),
        ("as of 30 December", "2024-12-30T23:59:59Z"),
    ],
)
def test_a_cut_off_honours_the_time_of_day_and_takes_the_nearest_year(route, words, end):
    question = f"How many homes were flooded {words}?"
    cut_off = route(question).cut_off
    assert cut_off.bounds(near="2025-03-06T00:00:00Z")[1] == end
    assert without_date(question, cut_off) == "How many homes were flooded?"


@pytest.mark.parametrize(
    ("words", "end"),
    [
        ("as of 4 March 2025", "2025-03-04T22:59:59Z"),
        ("as of 2pm on 4 July 2025", "2025-07-04T12:00:00Z"),
        ("as of 2pm EST on 4 March 2025", "2025-03-04T19:00:00Z"),
        ("as of 2:30am on 30 March 2025", None),
    ],
)
def test_a_cut_off_is_in_the_selections_zone_unless_it_names_its_own(route, words, end):
    bounds = route(f"How many homes were flooded {words}?").in_zone("Europe/Paris").cut_off.bounds()
    assert (bounds and bounds[1]) == end


def test_a_date_that_only_names_the_event_cuts_nothing_off(route):
    found = route("How many people died in the March 2025 flood?")
    assert found.cut_off is None
    assert found.period.bounds() == ("2025-03-01T00:00:00Z", "2025-03-31T23:59:59Z")
    assert route("How many of the 1,200 homes were flooded?").period is None


AMERICAN_HOURS = [f"2025-04-04T{hour:02}:00:00Z" for hour in (0, 2, 3, 15, 17, 19, 21)]
ASIAN_HOURS = [f"2025-04-04T{hour:02}:00:00Z" for hour in (0, 3, 6, 7, 8, 9, 10, 11)]


@pytest.mark.parametrize(
    ("answer", "hour", "others", "dated"),
    [
        ("tonight", "09", [], "5 April 2025"),
        ("7pm tonight", "01", AMERICAN_HOURS, "7pm on 4 April 2025"),
        ("7pm tonight", "01", ASIAN_HOURS, "7pm on 5 April 2025"),
        ("tomorrow", "01", AMERICAN_HOURS, "5 April 2025"),
        ("last night", "14", [], "4 April 2025"),
        ("today", "05", [], "today (posted 5 April 2025, 05:00 UTC)"),
        ("after a day", "09", [], "after a day"),
        ("Friday", "09", [], "Friday"),
        ("this week", "09", [], "this week"),
    ],
)
def test_tonight_is_the_day_that_it_was_for_the_author(answer, hour, others, dated):
    assert with_calendar_date(answer, f"2025-04-05T{hour}:00:00Z", others) == dated


@pytest.mark.parametrize(
    ("question", "left"),
    [
        ("How many died in the US as of 4 March 2025?", "How many died in the US?"),
        ("Who was first as of 4 March 2025?", "Who was first?"),
        ("How many used #flood2013 by 2013?", "How many used #flood2013?"),
        ("As of 4 March, who leads?", "who leads?"),
    ],
)
def test_taking_a_date_out_leaves_the_subject(question, left):
    [found] = named_dates(question)
    assert without_date(question, found) == left


@pytest.mark.parametrize("date", ["Wednesday", "yesterday", "2/4/2025", "4 March 1850"])
def test_a_date_that_cannot_be_placed_has_no_bounds(date):
    [found] = named_dates(f"How many may have died as of {date}?")
    assert (found.words, found.bounds("2025-03-06T00:00:00Z")) == (date, None)


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00Z", "9999-12-31T00:00:00Z"])
def test_a_post_with_an_absurd_time_gives_no_year(time):
    assert named_dates("as of 4 March")[0].bounds(time) is None
