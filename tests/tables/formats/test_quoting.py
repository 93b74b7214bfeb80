"""Repair of irregular quotes."""

import pytest

from tests.tables.helpers import get_columns, read_text


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (['5" nail', "bolt", '2" pin'], ['5" nail', "bolt", '2" pin']),
        (['"nail', "bolt", "pin"], ['"nail', "bolt", "pin"]),
        (["nail", "bolt", '"pin'], ["nail", "bolt", '"pin']),
        (['"nail', '"bolt, big"', "pin"], ['"nail', "bolt, big", "pin"]),
        (['"a, b\nc, d"', "e", "f"], ["a, b\nc, d", "e", "f"]),
        (["nail", '"', '"'], ["nail", '"', '"']),
        (['"a ""b"", c"', "d", '"e\nf"'], ['a "b", c', "d", "e\nf"]),
        ([r'"a \"b, c\" d"', "e", "f"], ['a "b, c" d', "e", "f"]),
    ],
)
def test_irregular_quotes_preserve_every_row(cells, expected):
    rows = "".join(f"{x},{cell},{x * x}\n" for x, cell in enumerate(cells, 2))
    table = read_text("x,item,y\n" + rows)
    assert get_columns(table) == {"x": [2, 3, 4], "item": expected, "y": [4, 9, 16]}
