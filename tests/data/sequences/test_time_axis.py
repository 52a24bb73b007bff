import pytest

from annsim.data.readers.read import as_table
from annsim.data.sequences.spacing import extrapolated
from annsim.data.sequences.time_axis import clock_of, runs_backwards
from annsim.data.sequences.time_order import as_sequence


def clock(times):
    cells = times.split("|")
    noise = [place * 7 % 5 / 3 for place in range(len(cells))]
    return clock_of(
        as_table({"id": range(len(cells)), "date": cells, "u": noise, "y": noise}).columns
    )


@pytest.mark.parametrize(
    ("known", "later"),
    [
        ("2024-02-26|2024-02-27|2024-02-28", "2024-02-29|2024-03-01"),
        ("1960-10|1960-11|1960-12", "1961-01|1961-02"),
        ("2025年6月|2025年9月|2025年12月", "2026年3月|2026年6月"),
        ("Oct-98|Nov-98|Dec-98", "Jan-99|Feb-99"),
        ("31.10.2025|30.11.2025|31.12.2025", "31.01.2026|28.02.2026"),
        ("1/11/2025|1/12/2025|1/1/2026", "1/2/2026|1/3/2026"),
        ("1/17/2026|1/24/2026|1/31/2026", "2/7/2026|2/14/2026"),
        ("2026/1/5 10:00 PM|2026/1/5 11:00 PM", "2026/1/6 00:00|2026/1/6 01:00"),
        ("23:59:00|23:59:30|00:00:00", "00:00:30|00:01:00"),
        ("2024Q3|2024Q4|2025Q1", "2025Q2|2025Q3"),
        ("Q2 2024|Q3 2024|Q4 2024", "Q1 2025|Q2 2025"),
        ("2024年第二季度|2024年第三季度|2024年第四季度", "2025年第一季度|2025年第二季度"),
        ("2024M10|2024M11|2024M12", "2025M01|2025M02"),
        ("2020-W50|2020-W51|2020-W52", "2020-W53|2021-W01"),
        ("March 2024|April 2024|May 2024", "June 2024|July 2024"),
        ("2026-01-08|2026-01-09|2026-01-12|2026-01-13|2026-01-15", "2026-01-16|2026-01-19"),
        ("2025-08-29|2025-09-30|2025-10-31", "2025-11-28|2025-12-31"),
        ("20260129|20260130|20260131", "20260201|20260202"),
    ],
)
def test_regular_times_go_on_as_they_were_spelled(known, later):
    n_known = known.count("|") + 1
    longer = extrapolated(clock(known), n_known + 2)
    assert "|".join(map(longer.text_at, range(n_known + 2))) == f"{known}|{later}"


@pytest.mark.parametrize(
    "known",
    ["2026-01-01|2026-01-02|2026-01-09", "1/1/2026|1/2/2026|1/3/2026", "9999-12-30|9999-12-31"],
)
def test_times_that_are_uneven_or_ambiguous_are_not_guessed(known):
    assert extrapolated(clock(known), 13) is None


def test_dates_that_run_backwards_within_a_year_are_known():
    assert runs_backwards(clock("15/3/2026|14/3/2026|13/3/2026"))
    assert not runs_backwards(clock("30/1/2026|31/1/2026|1/2/2026"))
    assert not runs_backwards(clock("15/3/2026|16/3/2026|13/3/2026|14/3/2026"))


@pytest.mark.parametrize(
    ("days", "hours", "later"),
    [
        ("2026-01-31|2026-01-31|2026-02-01", "22:00|23:00|00:00", "2026-02-01 01:00"),
        ("30/01/2026||31/01/2026", "08.00.00|16.00.00|00.00.00", "31/01/2026 08:00:00"),
        ("20260131|20260131|20260131", "23:30|23:45|24:00", "20260201 00:15"),
    ],
)
def test_a_column_of_dates_and_one_of_times_make_one_clock(days, hours, later):
    def log(step):
        columns = {
            "time": hours.split("|"),
            "date": days.split("|"),
            "u": [3, 1, 2],
            "y": [1, 5, 2],
        }
        return as_table({name: cells[::step] for name, cells in columns.items()})

    longer = extrapolated(clock_of(log(1).columns), 4)
    assert (longer.name, longer.text_at(3)) == ("date time", later)
    if "||" not in days:
        assert as_sequence(log(-1)).columns == as_sequence(log(1)).columns
