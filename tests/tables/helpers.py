"""Helpers that read a table from literal text and extract values and notes from the result."""

import re

import pandas as pd

from linreg_app.tables import merge_overrides, read_table

CITY_HEADER = "city,x,y\n"
CITY_ROWS = "Oslo,1.5,10\nNew York,2.5,25\nRome,4,31\n"
CITY_CSV = CITY_HEADER + CITY_ROWS
CITY_COLUMNS = {"city": ["Oslo", "New York", "Rome"], "x": [1.5, 2.5, 4], "y": [10, 25, 31]}


def read_text(text, **overrides):
    """Read `text` as the content of a UTF-8 file."""
    return read_table(text.encode(), "test.csv", **overrides)


def read_column(cells, **overrides):
    """Read a table with `cells` as column "x", and integers that imply no format as column "n"."""
    rows = "".join(f"{7 * index % 11}\t{cell}\n" for index, cell in enumerate(cells))
    return read_text(f"n\tx\n{rows}", **overrides)


def get_columns(table):
    """Return the columns of `table` as lists, with None for missing values and dates as text."""

    def to_comparable(value):
        if pd.isna(value):
            return None
        return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else value

    return {name: [to_comparable(value) for value in table.frame[name]] for name in table.frame}


def get_doubts(table):
    return [note for note in table.notes if note.kind == "doubt"]


def get_choice_overrides(table):
    """Return the overrides of every choice in the notes of `table`."""
    return [choice.overrides for note in table.notes for choice in note.choices]


def select_choice(table, **overrides):
    """Assert that exactly one choice of `table` has `overrides`, and return them."""
    assert get_choice_overrides(table).count(overrides) == 1
    return merge_overrides({}, overrides)


def parse_row_numbers(note):
    """Return the row numbers that the text of `note` cites."""
    text = re.sub("“.*?”", "", note.text)
    citation = re.search(r"\b[Rr]ows? (\d+(?:(?:, | to | and )\d+)*)", text)
    ranges = re.findall(r"(\d+)(?: to (\d+))?", citation[1] if citation else "")
    return [
        number for first, last in ranges for number in range(int(first), int(last or first) + 1)
    ]


def parse_quoted_texts(note):
    """Return the cell texts that `note` quotes, without the column names that prefix it."""
    return re.findall("“(.*?)”", note.text)[len(note.columns) :]


def summarize_notes(table):
    """Return the kind, cited row numbers and offered override names of each note of `table`."""
    return [
        (
            note.kind,
            parse_row_numbers(note),
            {name for choice in note.choices for name in choice.overrides},
        )
        for note in table.notes
    ]
