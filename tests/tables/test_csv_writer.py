"""CSV encoding of data frames."""

import codecs
import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg_app.tables.csv_writer import encode_csv


def encode_and_parse(frame, **dialect):
    """Encode `frame`, and return the rows that the csv module parses with `dialect`."""
    data = encode_csv(frame)
    assert data.startswith(codecs.BOM_UTF8)
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_encode_csv_round_trips_floats_unquoted(values):
    rows = encode_and_parse(pd.DataFrame({"x": values}), quoting=csv.QUOTE_NONNUMERIC)
    assert [value for (value,) in rows[1:]] == values


def test_encode_csv_formats_each_dtype_for_spreadsheets():
    frame = pd.DataFrame(
        {
            "id": [1700000001000.0, np.nan],
            "size": [-0.5, -np.inf],
            "day": pd.to_datetime(["2020-03-01", None]),
            "time": pd.to_datetime(["2020-03-01 12:30", "2020-03-02 00:00"]),
            "Städte": pd.Categorical(["Zürich", None]),
            "text": ['say "a,b"\nagain', None],
            "count": [3, -4],
        }
    )
    assert encode_and_parse(frame) == [
        list(frame.columns),
        [
            "1700000001000",
            "-0.5",
            "2020-03-01",
            "2020-03-01 12:30:00",
            "Zürich",
            frame.text[0],
            "3",
        ],
        ["", "", "", "2020-03-02 00:00:00", "", "", "-4"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", '=HYPERLINK("x")', "＝1"])
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_encode_csv_escapes_formulas(text, dtype):
    assert encode_and_parse(pd.DataFrame({text: [text]}, dtype=dtype)) == [[f"'{text}"]] * 2


@given(st.text('=+-@a; \t\r\n"', max_size=8))
def test_encode_csv_escapes_formulas_under_any_delimiter(text):
    frame = pd.DataFrame({"first": [1], "text": [text]})
    for delimiter in ",;\t":
        cells = [cell for row in encode_and_parse(frame, delimiter=delimiter) for cell in row]
        assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)
    assert encode_and_parse(frame)[1][1].replace("'", "") == text


def test_encode_csv_preserves_text_that_is_not_formula():
    texts = ["-5", "+3.2e4", "a-b", "me@example.org", "it's"]
    assert [text for (text,) in encode_and_parse(pd.DataFrame({"t": texts}))[1:]] == texts


def test_encode_csv_writes_header_of_empty_frame():
    assert encode_and_parse(pd.DataFrame({"a": [1.0], "b": ["x"]})[:0]) == [["a", "b"]]


def test_encode_csv_keeps_row_order_and_one_header_across_chunks():
    values = np.arange(300_000) + 0.5
    rows = encode_and_parse(pd.DataFrame({"x": values, "text": "=1"}))
    assert rows == [["x", "text"], *([str(value), "'=1"] for value in values.tolist())]
