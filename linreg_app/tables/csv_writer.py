"""Encoding of a data frame as a CSV file that spreadsheets open correctly."""

import codecs
import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

_NUMBER_PATTERN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# A spreadsheet that splits on semicolons or tabs ignores the quotes and starts a new cell there.
_FORMULA_PATTERN = r'(^\s*|[;\t\r\n][\s"]*)([-+=@－＋＝＠])'
_THREAD_COUNT = 4
_CELLS_PER_CHUNK = 100_000


def encode_csv(frame: pd.DataFrame) -> bytes:
    """Return `frame`, without its index, as CSV in UTF-8 with a byte order mark.

    A missing value is an empty cell. A cell or column name that a spreadsheet would evaluate as a
    formula is prefixed with an apostrophe.
    """
    buffer = io.BytesIO()
    buffer.write(codecs.BOM_UTF8)
    # Formatting the floats takes most of the time, and Arrow releases the GIL while it does so.
    with ThreadPoolExecutor(_THREAD_COUNT) as executor:
        arrays = executor.map(_to_arrow_array, (column for _, column in frame.items()))
        table = pa.table(list(arrays), names=escape_column_names(frame.columns))
        chunk_size = 1 + _CELLS_PER_CHUNK // max(table.num_columns, 1)

        def encode_chunk(start: int) -> Any:
            stream = pa.BufferOutputStream()
            options = csv.WriteOptions(include_header=start == 0, batch_size=chunk_size)
            csv.write_csv(table.slice(start, chunk_size), stream, options)
            return stream.getvalue()

        starts = range(0, max(len(table), 1), chunk_size)
        buffer.writelines(executor.map(encode_chunk, starts, buffersize=2 * _THREAD_COUNT))
    return buffer.getvalue()


def escape_column_names(names: Iterable[object]) -> list[str]:
    """Return `names` as `encode_csv` writes them in the header."""
    return list(_escape_formulas(pa.array(map(str, names), pa.string())).to_pylist())


def _to_arrow_array(column: pd.Series[Any]) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        levels = _to_arrow_array(column.cat.categories.to_series())
        return levels.take(pa.array(codes, mask=codes < 0))
    if pd.api.types.is_float_dtype(column):
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
        missing_mask = ~np.isfinite(values)
        if has_missing := missing_mask.any():
            values = np.where(missing_mask, 0.0, values)
        # As a float, a long integer such as an ID would be written with an exponent.
        if (values == np.round(values)).all() and (np.abs(values) < 2**53).all():
            values = values.astype(np.int64)
        return pa.array(values, mask=missing_mask if has_missing else None)
    if pd.api.types.is_datetime64_any_dtype(column):
        timestamps = column.dt.tz_localize(None)
        for unit, arrow_type in (("D", pa.date32()), ("s", pa.timestamp("s"))):
            if timestamps.dt.floor(unit).equals(timestamps):
                return pa.array(timestamps).cast(arrow_type)
        return pa.array(timestamps)
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    return _escape_formulas(pa.array(column.astype("str"), from_pandas=True))


def _escape_formulas(texts: Any) -> Any:
    """Insert an apostrophe before each formula in `texts`. Signed numbers are unchanged."""
    if not pc.any(pc.match_substring_regex(texts, _FORMULA_PATTERN)).as_py():
        return texts
    escaped = pc.replace_substring_regex(texts, _FORMULA_PATTERN, r"\1'\2")
    return pc.if_else(pc.match_substring_regex(texts, _NUMBER_PATTERN), texts, escaped)
