"""Fits on unmodified published files, compared with reference fits in 50-digit precision."""

import json

import numpy as np
import pandas as pd
import pytest

from linreg_app.tables import read_table
from tests.tables.helpers import select_choice

FILE_NAMES = [
    "advertising_index.csv",
    "air_quality_uci.csv",
    "airbnb_weekly_utf16.csv",
    "factbook_accounting.csv",
    "fama_french_factors.csv",
    "fbi_ny_crime_2013.csv",
    "gapminder_semicolon.txt",
    "heathrow_weather.txt",
    "nasa_giss_temperature.csv",
    "school_earnings_dup_names.csv",
    "seoul_bike_cp1252.txt",
    "us_census_states.csv",
    "world_bank_databank.xlsx",
]


def read_file(path, **overrides):
    return read_table(path.read_bytes(), path.name, **overrides)


def fit_least_squares(table, columns):
    """Regress the first of `columns` on the others. Return the row count and the coefficients."""
    names = [
        table.frame.columns[column] if isinstance(column, int) else " ".join(column.split())
        for column in columns
    ]
    frame = table.frame[names].dropna()
    for name in names:
        if table.get_column_kind(name) == "date":
            frame[name] = (frame[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    values = frame.to_numpy()
    centered = values - values.mean(axis=0)
    slopes = np.linalg.lstsq(centered[:, 1:], centered[:, 0])[0]
    return len(frame), [values[:, 0].mean() - values[:, 1:].mean(axis=0) @ slopes, *slopes]


@pytest.fixture(scope="module")
def expected_fits(reference):
    return json.loads((reference / "files/expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", FILE_NAMES)
def test_published_file_gives_reference_fit_without_overrides(reference, expected_fits, name):
    expected = expected_fits[name]
    table = read_file(reference / "files" / name)
    row_count, coefficients = fit_least_squares(table, [expected["target"], *expected["features"]])
    assert (len(table.frame), row_count) == (expected["data_rows"], expected["complete_rows"])
    assert coefficients == pytest.approx([expected["intercept"], *expected["coefficients"]], 1e-9)


def test_keep_totals_choice_restores_census_totals(reference, expected_fits):
    path = reference / "files/us_census_states.csv"
    table = read_file(path, **select_choice(read_file(path), keep_totals=True))
    row_count, coefficients = fit_least_squares(table, ["2019", "2010"])
    expected = expected_fits[path.name]["alternative"]
    assert row_count == expected["complete_rows"]
    assert coefficients == pytest.approx([expected["intercept"], *expected["coefficients"]], 1e-9)


def test_keep_codes_choice_restores_air_quality_sentinel(reference):
    path = reference / "files/air_quality_uci.csv"
    (choice,) = (choice for note in read_file(path).notes for choice in note.choices)
    row_count, coefficients = fit_least_squares(
        read_file(path, **choice.overrides), ["C6H6(GT)", "CO(GT)", "T"]
    )
    assert (row_count, round(coefficients[1], 3)) == (9357, 0.019)


def test_numeric_first_row_is_not_header(reference):
    path = reference / "courses/ex1data1.txt"
    np.testing.assert_array_equal(read_file(path).frame, np.loadtxt(path, delimiter=","))


@pytest.mark.parametrize("name", ["AmesHousing.csv", "Auto.csv"])
def test_tidy_file_numbers_equal_pandas(reference, name):
    path = reference / "courses" / name
    expected = pd.read_csv(path, na_values="?", dtype={"PID": str}).select_dtypes("number")
    actual = read_file(path).frame.select_dtypes("number")
    assert list(actual) == list(expected)
    np.testing.assert_array_equal(actual, expected)


def test_nist_datasets_are_read_exactly(reference):
    paths = sorted((reference / "nist").glob("*.csv"))
    assert len(paths) == 11
    for path in paths:
        table = read_file(path)
        np.testing.assert_array_equal(table.frame, np.loadtxt(path, delimiter=",", skiprows=1))
        assert table.notes == ()
