"""Parsing of formatted numbers, units and missing-value markers."""

import math

import pytest

from tests.tables.helpers import get_columns, get_doubts, read_column

NUMBER_CASES = [
    (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
    (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
    (["1 234,5", "1\u00a0000", "2\u202f000,25"], [1234.5, 1000, 2000.25]),
    (["1'234.5", "1’000", "12.-"], [1234.5, 1000, 12]),
    (["1,23,456", "12,34,567.5", "1,000"], [123456, 1234567.5, 1000]),
    (["$5", "-$1,200.50", "$(3.00)", "($4)", "$ -"], [5, -1200.5, -3, -4, 0]),
    (["5,5 €", "1.200 €", "-3 €"], [5.5, 1200, -3]),
    (["USD 5", "USD 7.5"], [5, 7.5]),
    (["R$ 1.200,50", "R$ 3,00"], [1200.5, 3]),
    (["12%", "7.5 %", "(3%)", "-1%"], [12, 7.5, -3, -1]),
    (["−5", "–2.5", "7-", "+3", "(1.5)"], [-5, -2.5, -7, 3, -1.5]),
    (["1e3", "2.5E-2", "1.234e3", "1.0D+02", "-.5", "5."], [1000, 0.025, 1234, 100, -0.5, 5]),
    (["1,5E+03", "2,25"], [1500, 2.25]),
    (["1.5*", "2#", "3 (p)", "4[1]", "5.5E", "6 b", "7²"], [1.5, 2, 3, 4, 5.5, 6, 7]),
    (["000123", "000456"], [123, 456]),
    (["5 kg", "7.5kg", "8"], [5, 7.5, 8]),
    (["21.5°C", "-3 °C"], [21.5, -3]),
    (["80 m²", "95 m²"], [80, 95]),
    (["5m", "7m"], [5, 7]),
    (["1 year", "3 years"], [1, 3]),
    (["23.4 kmpl", "17 kmpl"], [23.4, 17]),
    (["$1.1M", "$300K", "$2bn", "$50"], [1.1e6, 3e5, 2e9, 50]),
    (["1.5k", "900", "2M"], [1500, 900, 2e6]),
    (["１２", "3", '="4"', "'5"], [12, 3, 4, 5]),
    (["01", "02", "10"], [1, 2, 10]),
    (["1700000000000", "1700000001000"], [1700000000000, 1700000001000]),
    (["123456789012345678901234", "5"], [123456789012345678901234.0, 5]),
    (["0.1234567890123456789", "1e-320"], [0.1234567890123456789, 1e-320]),
    (["6:30", "18:00:00", "12:15 AM", "1 pm"], [6.5, 18, 0.25, 13]),
    (["18.00.00", "06.30.00", "00.00.00"], [18, 6.5, 0]),
    (["1:30:00", "45:00"], [1.5, 0.75]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("cells", "expected"), NUMBER_CASES, ids=[cells[0] for cells, _ in NUMBER_CASES]
)
def test_formatted_numbers_parse_without_doubt(cells, expected):
    table = read_column(cells)
    assert get_columns(table)["x"] == expected
    assert not get_doubts(table)


def test_number_parses_to_nearest_float():
    values = [math.pi * 10.0**power for power in range(-20, 20)]
    assert get_columns(read_column([repr(value) for value in values]))["x"] == values
    prices = [f"${value!r}".replace(".", ",") for value in values]
    assert get_columns(read_column(prices))["x"] == values


@pytest.mark.parametrize(
    "marker",
    ["", " ", "NA", "n/a", "NaN", "NULL", "None", "?", "-", "..", "***", "—", "Missing", "#N/A",
     "#DIV/0!", "#VALUE!", "#NAME?", "Err:502", "inf", "-Infinity", "1e999", "\\N"],
)  # fmt: skip
def test_missing_value_marker_parses_as_nan(marker):
    table = read_column([marker, marker, "1.5", marker, "2"])
    assert get_columns(table)["x"] == [None, None, 1.5, None, 2]


@pytest.mark.parametrize("cells", [["300 g", "7", "8"], ["5 CR", "6 DR", "7", "8"], ["5%", "0.2"]])
def test_possibly_mixed_units_are_doubt(cells):
    assert get_doubts(read_column(cells))
