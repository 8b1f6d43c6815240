from datetime import date, datetime, timedelta, timezone

import pytest

from tkr_search.indexing.times import parse_end, parse_time


@pytest.mark.parametrize(
    "value",
    [
        "2013-06-21T04:05:00Z",
        "2013-06-21T04:05:00.999Z",
        " 2013-06-21 04:05 ",
        "2013-06-21T06:05:00+02:00",
        "2013-06-20 21:05:00 -0700",
        "2013-06-21 04:05:00 UTC",
        "2013/6/21 4:05",
        "Fri Jun 21 04:05:00 +0000 2013",
        "Thu Jun 20 21:05:00 PDT 2013",
        "Fri, 21 Jun 2013 04:05:00 GMT",
        *(f"2013-06-21 {each}" for each in ("05:05 BST", "14:05 AEST", "13:35 ACST", "17:05 NZDT")),
        "Fri Jun 21 2013 06:05:00 GMT+0200 (Central European Summer Time)",
        "June 21, 2013 at 4:05 AM",
        "Jun 21, 2013 · 4:05 AM UTC",
        "21/06/2013 04:05",
        "6/21/13 4:05",
        "21.06.2013 04:05",
        "20130621040500",
        1371787500,
        1371787500.25,
        "1371787500000",
        1371787500000000,
        41446.17013888889,
        datetime(2013, 6, 21, 4, 5),
        datetime(2013, 6, 21, 5, 5, tzinfo=timezone(timedelta(hours=1))),
    ],
)
def test_spellings_of_one_moment(value):
    assert parse_time(value) == "2013-06-21T04:05:00Z"


@pytest.mark.parametrize(
    "value", ["2024", "2024-01", "20240101", "January 2024", "1/1/2024", date(2024, 1, 1)]
)
def test_a_period_is_its_start(value):
    assert parse_time(value) == "2024-01-01T00:00:00Z"


@pytest.mark.parametrize("value", [None, "", "  ", float("nan")])
def test_empty(value):
    assert parse_time(value) is None


@pytest.mark.parametrize(
    "value",
    [
        "soon",
        "June 21",
        "09:30",
        "2013-02-30",
        "2013-02-30T00:00:00Z",
        "31/31/2013",
        "2013-06-21 4:05 XYZ",
        7,
        1e99,
    ],
)
def test_unreadable_names_the_value_and_the_fix(value):
    with pytest.raises(ValueError, match="write it as 2024-01-31") as error:
        parse_time(value)
    assert str(value) in str(error.value)


def test_day_and_month_are_never_guessed():
    with pytest.raises(ValueError, match=r"'01/02/2024' could be day/month or month/day.*YYYY-MM-DD"):
        parse_time("01/02/2024")
    assert parse_time("01/02/2024", day_first=True) == "2024-02-01T00:00:00Z"
    assert parse_time("01/02/2024", day_first=False) == "2024-01-02T00:00:00Z"
    assert parse_time("2024/01/02", day_first=True) == "2024-01-02T00:00:00Z"


@pytest.mark.parametrize("spelling", ["Wednesday 2025", "Wed March 2025", "Sat March 2025", "10:30 2025"])
def test_no_month_or_day_is_made_up(spelling):
    with pytest.raises(ValueError, match="cannot read"):
        parse_time(spelling)
    assert parse_time("March 2025") == parse_time("Sat 1 March 2025") == "2025-03-01T00:00:00Z"


@pytest.mark.parametrize(
    ("spelling", "end"),
    [
        ("2025", "2025-12-31T23:59:59Z"),
        ("2024-02", "2024-02-29T23:59:59Z"),
        ("March of 2025", "2025-03-31T23:59:59Z"),
        ("2025-W10", "2025-03-09T23:59:59Z"),
        *((day, "2025-03-01T23:59:59Z") for day in ("2025-03-01", "20250301", "1 March 2025", "2025-W09-6")),
        *((hour, "2025-03-04T09:00:00Z") for hour in ("2025-03-04T09", "4 March 2025 9h", "1741078800")),
    ],
)
def test_a_period_ends_with_its_last_second(spelling, end):
    assert parse_end(spelling) == end
