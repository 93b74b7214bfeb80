"""Time the importance and inverse prediction views against the Accuracy section's view.

Each timing starts from a finished fit with no other cached result.
"""

import sys
from copy import replace
from functools import partial

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.caches import clear_results_except_fit
from benchmarks.checks import generate_frame
from benchmarks.timing import print_speedup_header, report_speedup, time_interleaved
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource, create_study
from linreg_app.figures.views import render
from linreg_app.tables import Table

ROW_COUNTS = (100, 1_000_000)
FEATURE_COUNTS_BY_VIEW = {"importance": 5, "inverse-prediction": 1}


def render_without_cache(view_name: str, analysis: Analysis) -> None:
    clear_results_except_fit(analysis)
    render(view_name, analysis)


def build_analysis(row_count: int, feature_count: int) -> Analysis:
    frame = generate_frame(row_count, feature_count)
    study = create_study(FileSource("", "synthetic"), "y", tuple(frame.columns[:-1]))
    return Analysis(Table("synthetic", frame), study)


def build_wide_lasso_analysis() -> Analysis:
    """Return a lasso with the shape of the Ames housing data: 36 numbers and 43 categories."""
    analysis = build_analysis(2930, 79)
    frame = analysis.table.frame.copy()
    for name in frame.columns[:43]:
        frame[name] = pd.cut(frame[name], 6, labels=list("abcdef"))
    study = analysis.study.with_model(replace(analysis.study.model, loss="lasso"))
    return Analysis(Table("synthetic", frame), study)


def compare_with_cross_validation(view_name: str, analysis: Analysis) -> bool:
    """Report the speedup of the view, and return whether it is at least 1."""
    seconds, baseline_seconds = time_interleaved(
        *(partial(render_without_cache, name, analysis) for name in (view_name, "accuracy"))
    )
    row_count, model = len(analysis.table.frame), analysis.study.model
    label = f"View `{view_name}`, {row_count:,} x {len(model.features)}, {model.loss}"
    return report_speedup(label, "cross-validation", seconds, baseline_seconds, target=1.0)


def main() -> bool:
    threadpool_limits(1, user_api="blas")  # As in the app.
    print_speedup_header()
    results = [
        compare_with_cross_validation(view_name, build_analysis(row_count, feature_count))
        for view_name, feature_count in FEATURE_COUNTS_BY_VIEW.items()
        for row_count in ROW_COUNTS
    ]
    results.append(compare_with_cross_validation("importance", build_wide_lasso_analysis()))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
