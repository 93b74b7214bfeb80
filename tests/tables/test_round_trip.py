"""Random tables that are written in random dialects are read with the same values."""

import csv
import datetime
import io
import random
from functools import partial

import pytest

from linreg_app.tables import MISSING_LEVEL, read_table
from tests.tables.helpers import get_columns

NAMES = ["price", "Größe", "area, total", 'the "best"', "rate (%)", "a;b", "when", "Kind", "x1"]
LEVELS = ["north", "São Paulo", "a, b", 'say "hi"', "x;y", "None", "two\nlines", "p|q", "€ zone"]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]
MISSING_MARKERS = ["", "", "NA", "n/a", "null", "?", "#N/A"]


def generate_numbers(rng, row_count, decimal):
    digits, magnitude = rng.choice([0, 1, 2, 3, 5]), 10 ** rng.randint(0, 8)
    thousands_separator = rng.choice(["", "", "," if decimal == "." else ".", " ", "\u00a0", "'"])
    separators = {ord(","): thousands_separator, ord("."): decimal}
    affix_format = rng.choice(["{}", "{}", "{}", "${}", "{} €", "{}%", "{} kg", " {} "])
    negative_format = rng.choice(["-{}", "-{}", "({})"])
    values = [round(rng.uniform(-0.3, 1) * magnitude, digits) for _ in range(row_count)]
    # One value in each column is unambiguous, so that the decimal separator is determined.
    values[rng.randrange(row_count)] = 0.125 if digits == 3 else 1234567.0

    def format_value(value):
        text = affix_format.format(f"{abs(value):,.{digits}f}".translate(separators))
        return negative_format.format(text.strip()) if value < 0 else text

    return values, [format_value(value) for value in values]


def generate_dates(rng, row_count):
    start = datetime.date(1990, 1, 1)
    days = [start + datetime.timedelta(rng.randrange(15_000)) for _ in range(row_count)]
    days[rng.randrange(row_count)] = datetime.date(2001, 5, 27)
    pattern = rng.choice(DATE_FORMATS)
    return [str(day) for day in days], [day.strftime(pattern) for day in days]


def generate_labels(rng, row_count):
    values = rng.choices(rng.sample(LEVELS, 2), k=row_count)
    return values, list(values)


def generate_file(rng):
    """Return the bytes of a random file, and its expected columns."""
    row_count, decimal = rng.choice([1, 2, 3, 8, 40, 300]), rng.choice(".,")
    names = rng.sample(NAMES, rng.randint(2, 6))
    expected, cell_columns = {}, []
    kinds = ["number", *rng.choices(["number", "number", "date", "label"], k=len(names) - 1)]
    rotation = rng.randrange(len(names))
    generators = {
        "number": partial(generate_numbers, decimal=decimal),
        "date": generate_dates,
        "label": generate_labels,
    }
    for name, kind in zip(names, kinds[rotation:] + kinds[:rotation], strict=True):
        values, cells = generators[kind](rng, row_count)
        if row_count > 3 and name != names[-rotation]:
            for index in rng.sample(range(row_count), rng.choice([0, 0, row_count // 4])):
                if values[index] not in (0.125, 1234567.0, "2001-05-27"):
                    values[index] = MISSING_LEVEL if kind == "label" else None
                    cells[index] = rng.choice(MISSING_MARKERS)
        expected[name] = values
        cell_columns.append(cells)

    preamble_rows = rng.choice([[], [], [["Survey of 2020"], []], [["# exported"]], [[], []]])
    footer_rows = rng.choice([[], [], [[]], [[], ["Source: our own count"]], [[""] * len(names)]])
    trailing_cells = rng.choice([[], [], [""]])
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    if writer.dialect.lineterminator == "\r":  # The csv module would leave line feeds unquoted.
        writer = csv.writer(text, writer.dialect, quoting=csv.QUOTE_ALL)
    table = [[*row, *trailing_cells] for row in [names, *zip(*cell_columns, strict=True)]]
    writer.writerows(preamble_rows + table + footer_rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), expected


@pytest.mark.parametrize("seed", range(300))
def test_random_table_round_trips_in_random_dialect(seed):
    data, expected = generate_file(random.Random(seed))
    assert get_columns(read_table(data, "random.csv")) == expected
