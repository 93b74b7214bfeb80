"""Time the `groups` view against the `accuracy` view. Both start from a finished fit."""

import sys
from copy import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.caches import clear_results_except_fit
from benchmarks.timing import print_speedup_header, report_speedup, time_interleaved
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource, create_study
from linreg_app.figures.views import render
from linreg_app.tables import Table

CASES = ((100, 3), (1_000_000, 3), (1_000_000, 28))
"""The row count and the level count of each case."""


def build_analysis(row_count: int, level_count: int) -> Analysis:
    """Return a regression with a separate slope for each level."""
    rng = np.random.default_rng(0)
    codes, (x, noise) = rng.integers(level_count, size=row_count), rng.normal(size=(2, row_count))
    levels = pd.Categorical.from_codes(codes, pd.Index([f"level {i}" for i in range(level_count)]))
    frame = pd.DataFrame({"x": x, "group": levels, "y": codes + (1 + codes / 10) * x + noise})
    study = create_study(FileSource("", "synthetic"), "y", ("x", "group"))
    model = replace(study.model, interactions=(("x", "group"),))
    return Analysis(Table("synthetic", frame), study.with_model(model))


def render_uncached(analysis: Analysis, view_name: str) -> None:
    """Clear every cached result of `analysis` except the fit, and build the view `view_name`."""
    clear_results_except_fit(analysis)
    render(view_name, analysis)


def run_case(row_count: int, level_count: int) -> bool:
    analysis = build_analysis(row_count, level_count)
    _ = analysis.fitted_model
    seconds, baseline_seconds = time_interleaved(
        lambda: render_uncached(analysis, "groups"), lambda: render_uncached(analysis, "accuracy")
    )
    label = f"Groups, {row_count:,} rows in {level_count} levels"
    return report_speedup(label, "cross-validation", seconds, baseline_seconds, 1.0)


if __name__ == "__main__":
    threadpool_limits(1, user_api="blas")  # As in the app.
    print_speedup_header()
    results = [run_case(*case) for case in CASES]
    sys.exit(not all(results))
