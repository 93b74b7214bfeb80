"""Time cross-validation and the exports on a million rows. Each starts from a finished fit."""

import io
import sys
from collections.abc import Callable
from copy import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.caches import clear_results_except_fit
from benchmarks.checks import generate_frame
from benchmarks.timing import print_speedup_header, report_speedup, time_interleaved
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource, create_study
from linreg_app.export.html import view_html
from linreg_app.export.result_tables import build_prediction_export, build_residual_export
from linreg_app.features.model.tree_baseline import MAX_TREE_ROWS
from linreg_app.figures.views import find, render
from linreg_app.player.plotly_script import load_plotly_script
from linreg_app.tables import Table
from linreg_app.tables.csv_writer import encode_csv

ROW_COUNT = 1_000_000
VARIANTS = ("squares", "ridge", "lasso", "huber", "category", "missing values", "spline", "dates")
FRAME_BUILDERS = {"Residual": build_residual_export, "Prediction": build_prediction_export}

type Task = Callable[[Analysis], object]


def build_analysis(variant: str) -> Analysis:
    """Return a regression on five features, with the loss or the first feature of `variant`."""
    frame = generate_frame(ROW_COUNT, 5)
    study = create_study(FileSource("", "synthetic"), "y", tuple(frame.columns[:-1]))
    model = study.model
    match variant:
        case "ridge" | "lasso" | "huber":
            model = replace(model, loss=variant)
        case "category":
            frame["x0"] = pd.qcut(frame["x0"], 12, labels=list("abcdefghijkl"))
        case "missing values":
            frame.loc[::20, "x0"], model = np.nan, replace(model, fill=True)
        case "spline":
            model = model.with_feature("x0", knots=4)
        case "dates":
            frame["x0"] = pd.date_range("2020-01-01", periods=ROW_COUNT, freq="min")
    return Analysis(Table("synthetic", frame), study.with_model(model))


def time_tasks(*tasks: tuple[Task, Analysis]) -> tuple[float, ...]:
    """Return the duration of each (task, analysis) pair, with no cached result but the fit."""

    def run_task(task: Task, analysis: Analysis) -> None:
        clear_results_except_fit(analysis)
        task(analysis)

    for _, analysis in tasks:
        clear_results_except_fit(analysis)  # This computes the fit outside the timing.
    return time_interleaved(*(partial(run_task, *pair) for pair in tasks))


def cross_validate_sklearn_trees(analysis: Analysis) -> None:
    """Fit and score the tree baseline with scikit-learn alone, omitting the model and the mean."""
    X, y = analysis.fitted_model.fit.X[:], analysis.fitted_model.fit.y
    regressor = HistGradientBoostingRegressor(
        learning_rate=0.15, max_iter=50, max_leaf_nodes=24, max_bins=127, early_stopping=False
    )
    with threadpool_limits(1):
        for X_validation in *np.split(X, 5), X[:MAX_TREE_ROWS]:
            regressor.fit(X[:MAX_TREE_ROWS], y[:MAX_TREE_ROWS]).predict(X_validation)


def compare_cross_validation() -> list[bool]:
    analyses = [build_analysis(variant) for variant in VARIANTS]
    baseline_seconds, *durations = time_tasks(
        (cross_validate_sklearn_trees, analyses[0]),
        *((partial(render, "accuracy"), analysis) for analysis in analyses),
    )
    return [
        report_speedup(
            f"Cross-validation, {variant}", "scikit-learn's trees", seconds, baseline_seconds, 3.0
        )
        for variant, seconds in zip(VARIANTS, durations, strict=True)
    ]


def compare_csv_exports(name: str, least_squares: Analysis, huber: Analysis) -> list[bool]:
    build_frame = FRAME_BUILDERS[name]

    def export_csv(analysis: Analysis) -> None:
        encode_csv(build_frame(analysis))

    def export_with_arrow(analysis: Analysis) -> None:
        csv.write_csv(pa.table(build_frame(analysis)), io.BytesIO())

    seconds, huber_seconds, arrow_seconds = time_tasks(
        (export_csv, least_squares), (export_csv, huber), (export_with_arrow, least_squares)
    )
    return [
        report_speedup(f"{name} CSV", "Arrow's writer", seconds, arrow_seconds, 2.0),
        report_speedup(f"{name} CSV, Huber", "least squares", huber_seconds, seconds, 0.5),
    ]


def compare_web_pages(view_name: str, least_squares: Analysis, huber: Analysis) -> bool:
    """Time the export of a view that is on the page, and whose own Scene is therefore cached."""
    exports = [partial(view_html, find(view_name), analysis) for analysis in (huber, least_squares)]
    for analysis in huber, least_squares:
        render(view_name, analysis)
    load_plotly_script()
    seconds, baseline_seconds = time_interleaved(*exports, rounds=1)
    label = f"Web page of `{view_name}`, Huber"
    return report_speedup(label, "least squares", seconds, baseline_seconds, 0.5)


def main() -> bool:
    threadpool_limits(1, user_api="blas")  # As in the app.
    print_speedup_header()
    results = compare_cross_validation()
    analyses = build_analysis("squares"), build_analysis("huber")
    for name in FRAME_BUILDERS:
        results += compare_csv_exports(name, *analyses)
    results += [compare_web_pages(name, *analyses) for name in ("huber-weights", "descent")]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
