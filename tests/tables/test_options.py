"""Validation and merging of reader overrides."""

import json

import pytest

from linreg_app.tables import merge_overrides
from tests.tables.helpers import CITY_CSV, read_text


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"seperator": ";"}, "unknown field `seperator`"),
        ({"separator": "ab"}, "separator"),
        ({"separator": '"'}, "separator"),
        ({"decimal": ";"}, "decimal"),
        ({"header": -1}, "header"),
        ({"types": {"x": "float"}}, "types"),
        ({"keep_codes": "x"}, "keep_codes"),
        ({"encoding": "klingon"}, "not a known text encoding"),
        ({"encoding": "zip"}, "not a known text encoding"),
        ({"sheet": 3}, "by its name"),
    ],
)
def test_invalid_override_error_names_cause(overrides, message):
    with pytest.raises(ValueError, match=message):
        read_text(CITY_CSV, **overrides)


def test_merge_overrides_merges_by_column_into_new_json_value():
    current = {"types": {"a": "text"}, "keep_codes": ["a"], "header": 2, "decimal": ","}
    extra = {"types": {"b": "date"}, "keep_codes": ("b", "a"), "header": 0, "decimal": None}
    merged = merge_overrides(current, extra)
    assert merged == {"types": {"a": "text", "b": "date"}, "keep_codes": ["a", "b"], "header": 0}
    assert json.loads(json.dumps(merged)) == merged
    assert current["types"] == {"a": "text"}
