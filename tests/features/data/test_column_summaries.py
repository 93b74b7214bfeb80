import numpy as np
import pytest

from linreg_app.features.data.column_summaries import ColumnSummary, summarize_columns
from linreg_app.tables import read_table
from tests.support.factories import build_analysis


def test_summarize_columns_gives_kind_missing_count_range_and_histogram():
    data = (
        b"n,g,day,none\n1,a,2020-01-05,\n1,a,2020-03-01,\n3,b,,\n,,2020-02-01,\n4,a,2020-02-02,\n"
    )
    summaries = summarize_columns(read_table(data, "t.csv"))
    category, date, empty = summaries["g"], summaries["day"], summaries["none"]
    assert summaries["n"] == ColumnSummary("number", 1, "1 to 4", [2, 0, 1, 1])
    assert (category.kind, category.missing_count, category.histogram) == ("category", 1, [3, 1, 1])
    assert (date.value_description, date.missing_count) == ("2020-01-05 to 2020-03-01", 1)
    assert (empty.missing_count, empty.histogram) == (5, [])


@pytest.mark.parametrize("scale", [1e-12, 1, 1e18])
def test_summarize_columns_histogram_matches_numpy(scale):
    values = np.random.default_rng(1).gamma(2, size=500) * scale
    summaries = summarize_columns(build_analysis({"x": values, "y": values}).table)
    assert summaries["x"].histogram == np.histogram(values, 16)[0].tolist()
