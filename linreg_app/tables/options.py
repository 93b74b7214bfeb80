"""Overrides with which the caller replaces the reader's automatic detection."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from linreg_app.tables.table import ColumnFormat, ColumnKind, LevelMerging

MAX_COLUMN_NAME_LENGTH = 200

type _ColumnName = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_COLUMN_NAME_LENGTH)]
type DecimalSeparator = Literal[".", ","]
type SuspectKind = Literal["totals", "remarks", "long_periods", "duplicates"]


class Overrides(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The keyword options of `read_table`, which docs/reference/reader.md describes.

    An option that is None, or that omits a column, is detected from the file. Column names that
    are not in the file are ignored.
    """

    encoding: str | None = None
    separator: Annotated[str, msgspec.Meta(pattern=r"\A[\t -!#-/:-@\[-`{-~]?\Z")] | None = None
    """One punctuation mark or a tab; " " for space-aligned text; "" for a single column."""
    decimal: DecimalSeparator | None = None
    decimals: dict[str, DecimalSeparator] = {}
    header: Annotated[int, msgspec.Meta(ge=0)] | None = None
    names: dict[str, _ColumnName] = {}
    """New names for columns. This and all other options refer to the names in the file."""
    types: dict[str, ColumnKind] = {}
    day_first: dict[str, bool] = {}
    year_first: dict[str, bool] = {}
    minutes_first: dict[str, bool] = {}
    magnitudes: dict[str, bool] = {}
    scales: dict[str, Annotated[float, msgspec.Meta(ge=1e-12, le=1e12)]] = {}
    percent_fractions: bool = False
    """Whether a workbook's cell that displays 12% is read as the 0.12 that it stores."""
    ignore_units: dict[str, bool] = {}
    merge_levels: dict[str, LevelMerging] = {}
    keep_na: dict[str, bool] = {}
    missing_codes: dict[str, list[float]] = {}
    keep_codes: list[str] = []
    expected_formats: dict[str, ColumnFormat] = {}
    """The formats of another file's columns, which settle what this file leaves ambiguous."""
    keep_totals: bool = False
    keep_remarks: bool = False
    drop_rows: dict[SuspectKind, bool] = {}
    """Whether to leave out each kind of row that may not be data, where nothing proves it."""
    keep_long_rows: bool | None = None
    join_tables: bool | None = None
    row_names: bool | None = None
    sideways: bool | None = None
    require_numbers: bool = True


def parse_overrides(overrides: Mapping[str, Any]) -> Overrides:
    """Convert `overrides` to a struct. Raise ValueError for an unknown key or invalid value."""
    non_null_overrides = {key: value for key, value in overrides.items() if value is not None}
    try:
        options = msgspec.convert(non_null_overrides, Overrides)
    except msgspec.ValidationError as error:
        raise ValueError(f"A reading option is not valid: {error}.") from None
    if options.encoding is not None:
        try:
            "a".encode(options.encoding)
        except LookupError, ValueError:
            raise ValueError(f"“{options.encoding}” is not a known text encoding.") from None
    return options


def merge_overrides(current: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """Return `current` updated with `extra`.

    Per-column options are merged, and a value of None in `extra` removes the option.
    """
    merged = dict(current)
    for key, value in extra.items():
        if isinstance(value, Mapping):
            merged[key] = merge_overrides(current.get(key) or {}, value)
        elif isinstance(value, list | tuple):
            merged[key] = list(dict.fromkeys([*(current.get(key) or ()), *value]))
        else:
            merged[key] = value
    return {key: value for key, value in merged.items() if value is not None}
