"""Replacement of categorical levels by their indices, so that a query holds no cell of a file."""

from collections.abc import Callable
from copy import replace
from functools import cache
from typing import Any, cast

import msgspec

from linreg_app.analysis.study import Feature, FileSource, Filter, Groups
from linreg_app.analysis.transforms import to_categorical
from linreg_app.tables import Table


def encode_levels[Value](value: Value, table: Table) -> Value:
    """Return the Study or record `value` with each level of `table` replaced by its index."""
    return _convert_levels(value, table, lambda index, level: (level, str(index)))


def decode_levels[Value](value: Value, table: Table) -> Value:
    """Return the inverse of `encode_levels`."""
    return _convert_levels(value, table, lambda index, level: (str(index), level))


def _convert_levels[Value](
    root: Value, table: Table, build_entry: Callable[[int, str], tuple[str, str]]
) -> Value:
    """Map the levels in `root` by the pairs from `build_entry`. Drop those that have no pair."""

    @cache
    def get_mapping(column: str | None) -> dict[str, str]:
        if column is None or column not in table.frame:
            return {}
        levels = to_categorical(table.frame[column]).categories
        return dict(build_entry(index, level) for index, level in enumerate(levels))

    return cast(Value, _convert_value(root, None, get_mapping))


def _convert_value(
    value: Any, column: str | None, get_mapping: Callable[[str | None], dict[str, str]]
) -> Any:
    """Convert `value`. The keys of an outermost dict are columns, and its strings their levels."""
    match value:
        case FileSource():
            return value
        case Filter(levels=(_, *_) as levels) | Groups(levels=(_, *_) as levels):
            mapping = get_mapping(value.column)
            return replace(value, levels=tuple(mapping[key] for key in levels if key in mapping))
        case Feature(baseline=str(baseline)):
            return replace(value, baseline=get_mapping(value.name).get(baseline))
        case msgspec.Struct():
            fields = msgspec.structs.asdict(value).items()
            changes = {name: _convert_value(item, column, get_mapping) for name, item in fields}
            return msgspec.structs.replace(value, **changes)
        case tuple():
            return tuple(_convert_value(item, column, get_mapping) for item in value)
        case dict():
            return {
                key: _convert_value(item, column or key, get_mapping) for key, item in value.items()
            }
        case str() if column:
            return get_mapping(column).get(value)
    return value
