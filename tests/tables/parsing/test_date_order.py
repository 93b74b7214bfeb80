"""Resolution of the order of day, month and year."""

import pytest

from tests.tables.helpers import (
    get_columns,
    get_doubts,
    read_column,
    read_text,
    select_choice,
    summarize_notes,
)


@pytest.mark.parametrize(("day_first", "expected"), [(True, "2024-02-01"), (False, "2024-01-02")])
def test_ambiguous_order_is_doubt_that_choice_resolves(day_first, expected):
    cells = ["01/02/2024", "03/04/2024"]
    table = read_column(cells)
    assert get_doubts(table)[0].columns == ("x",)
    resolved_table = read_column(cells, **select_choice(table, day_first={"x": day_first}))
    assert (get_columns(resolved_table)["x"][0], resolved_table.notes) == (expected, ())


def test_last_of_many_cells_resolves_order():
    assert get_columns(read_column(["01/02/2024"] * 3000 + ["13/02/2024"]))["x"][0] == "2024-02-01"


def test_other_column_resolves_order():
    table = read_text("a,b,y\n01/02/2024,25/02/2024,1\n03/04/2024,05/04/2024,2\n")
    assert (get_columns(table)["a"][0], table.notes) == ("2024-02-01", ())


def test_conflicting_orders_are_doubt():
    table = read_column(["13/02/2024", "02/14/2024"])
    assert summarize_notes(table) == [("doubt", [], {"day_first"})]


@pytest.mark.parametrize("cells", [["01/02/2024", "01/03/2024"], ["02/01/2024", "03/01/2024"]])
def test_default_order_prefers_first_days_of_months(cells):
    assert get_columns(read_column(cells))["x"] == ["2024-02-01", "2024-03-01"]


def test_leading_two_digit_year_is_doubt_that_choice_resolves():
    cells = ["24-01-31", "24-02-05", "24-03-11"]
    table = read_column(cells)
    assert get_columns(table)["x"] == ["2024-01-31", "2024-02-05", "2024-03-11"]
    year_last_table = read_column(cells, **select_choice(table, year_first={"x": False}))
    assert get_columns(year_last_table)["x"][0] == "2031-01-24"
    assert not get_doubts(read_column(cells, **select_choice(table, year_first={"x": True})))


def test_leading_field_above_31_is_year():
    assert get_columns(read_column(["99-01-31", "55-02-05"]))["x"] == ["1999-01-31", "1955-02-05"]
