"""Fuzz the reader with mutated files: `python -m tests.tables.fuzz [SECONDS [FIRST_SEED]]`.

Each file must give a table that satisfies the invariants, or a ValueError that the reader raises.
"""

import itertools
import json
import logging
import random
import sys
import time
import traceback
import warnings
from pathlib import Path

import numpy as np

from linreg_app.tables import MISSING_LEVEL, merge_overrides, read_table
from tests.tables.formats.test_delimited import DIALECTS
from tests.tables.formats.test_workbook import FIXTURE_DIRECTORY, build_workbook
from tests.tables.layout.test_data_rows import (
    ANNOTATION_CASES,
    REDUNDANT_ROW_CASES,
    SECOND_TABLE_CASES,
)
from tests.tables.layout.test_header import HEADER_CASES
from tests.tables.layout.test_summary_rows import SUMMARY_CASES
from tests.tables.parsing.test_dates import DATE_CASES
from tests.tables.parsing.test_numeric import NUMBER_CASES
from tests.tables.test_round_trip import generate_file

LAYOUT_CASES = (
    HEADER_CASES | ANNOTATION_CASES | REDUNDANT_ROW_CASES | SUMMARY_CASES | SECOND_TABLE_CASES
)
LAYOUTS = [*DIALECTS.values(), *(text for text, _ in LAYOUT_CASES.values())]
CELLS = [cell for cells, _ in NUMBER_CASES for cell in cells]
CELLS += [*DATE_CASES, "", "", "NA", "Total", "-999"]
CELLS += ["1e308", "-1e308", "inf", "9" * 350, "1e" + "9" * 30, "2020", "0000-00-00", "٣", "a b"]
FRAGMENTS = list(",;\t| \"'\n\r#-.:()%$e0\0é\u2028\x85")
FRAGMENTS += ['""', "\r\n", "\n\n", "sep=", "Total", "\ufeff"]
OVERRIDES = {
    "separator": [",", ";", "\t", " ", "|", "", ":", "\\", "]"],
    "header": [0, 1, 2, 3, 7],
    "decimal": [".", ","],
    "encoding": ["utf-8", "utf-16", "cp1251", "utf-7", "unicode_escape"],
    "require_numbers": [False],
    "row_names": [True, False],
    "sideways": [True],
    "join_tables": [True],
}


def generate_input(rng, include_workbooks):
    selector = rng.random()
    if selector < 0.35:
        return rng.choice(LAYOUTS).encode()
    if selector < 0.55:
        return generate_file(rng)[0][:3000]
    pools = [rng.sample(CELLS, rng.randint(1, 4)) for _ in range(rng.randint(1, 5))]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(1, 9))]
    if include_workbooks and selector > 0.99:
        return rng.choice(
            [build_workbook(S=rows), *map(Path.read_bytes, sorted(FIXTURE_DIRECTORY.iterdir()))]
        )
    return "\n".join(map(rng.choice([",", ";", "\t", " ", "   "]).join, rows)).encode()


def mutate_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([0, 1, 1, 2, 4, 12])):
        offset, length = rng.randint(0, len(data)), rng.choice([0, 0, 1, 1, 3, 20, 1000])
        data[offset : offset + length] = rng.choice(
            [
                b"",
                rng.choice(FRAGMENTS).encode(),
                rng.choice(FRAGMENTS).encode() * rng.choice([2, 3, 400]),
                rng.choice(CELLS).encode(),
                rng.randbytes(min(length, 3)),
                data[rng.randint(0, len(data)) :][:40],
            ]
        )
    return bytes(data)


def assert_table_invariants(table):
    frame = table.frame
    assert frame.size
    assert frame.columns.is_unique
    assert all(name and name == name.strip() and "\n" not in name for name in frame)
    assert (np.diff(frame.index, prepend=0) > 0).all()
    for name, values in frame.items():
        assert str(values.dtype) in ("float64", "datetime64[us]", "category", "str")
        if table.get_column_kind(name) == "number":
            assert not np.isinf(values).any()
        if table.get_column_kind(name) == "category":
            assert values.notna().all()
            assert MISSING_LEVEL not in values.cat.categories[:-1]
    for note in table.notes:
        assert set(note.columns) <= set(frame)
        assert note.kind != "doubt" or len(note.choices) > 1
        json.dumps([choice.overrides for choice in note.choices])


def run_iteration(rng, include_workbooks):
    """Read a mutated file, then read it again with one of its choices or with random types."""
    data = mutate_bytes(rng, generate_input(rng, include_workbooks))
    overrides = {
        key: rng.choice(values) for key, values in OVERRIDES.items() if rng.random() < 0.07
    }
    try:
        table = read_table(data, "fuzz", **overrides)
        assert_table_invariants(table)
        kinds = {name: rng.choice(["number", "date", "category", "text"]) for name in table.frame}
        choice_overrides = [choice.overrides for note in table.notes for choice in note.choices]
        overrides = merge_overrides(overrides, rng.choice([*choice_overrides, {"types": kinds}]))
        assert_table_invariants(read_table(data, "fuzz", **overrides))
    except ValueError as error:
        last_frame = traceback.extract_tb(error.__traceback__)[-1]
        if "linreg_app" not in last_frame.filename or not last_frame.line.startswith("raise "):
            raise


def run_seeds(seeds, include_workbooks=True):
    """Return a description of the failure for each of `seeds` that fails or times out."""
    failures = []
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for seed in seeds:
            start_time = time.process_time()
            try:
                run_iteration(random.Random(seed), include_workbooks)
            except Exception:
                failures.append(f"seed {seed}\n{traceback.format_exc(limit=-3)}")
            if time.process_time() - start_time > 5:
                failures.append(f"seed {seed} timed out\n")
    return failures


if __name__ == "__main__":
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 600
    first_seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    logging.disable()  # Beautiful Soup logs a warning for every byte that it cannot decode.
    deadline, seeds = time.monotonic() + seconds, itertools.count(first_seed)
    failures = run_seeds(itertools.takewhile(lambda _: time.monotonic() < deadline, seeds))
    print(*{text.partition("\n")[2]: text for text in failures}.values(), sep="\n")
    print(f"{next(seeds) - first_seed - 1:,} files, {len(failures)} failures")
    sys.exit(bool(failures))
