"""Measure the build time and the size of worksheets."""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.timing import format_duration
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.export.worksheet import (
    MAX_WORKSHEET_BYTES,
    Worksheet,
    build_worksheet_html,
    resolve_worksheet_epochs,
)
from linreg_app.tables import Table


def build_random_analysis(row_count: int, feature_count: int) -> Analysis:
    """Return the fitted Analysis of correlated features, whose runs converge slowly."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, feature_count)) + rng.normal(size=(row_count, 1))
    X = X * rng.uniform(1, 5, feature_count) + 3
    features = pd.DataFrame(X).add_prefix("x")
    frame = features.assign(y=X @ rng.normal(size=feature_count) + rng.normal(size=row_count))
    analysis = Analysis.from_table(Table("random", frame), "y", list(features))
    _ = analysis.fitted_model
    return analysis


def main() -> None:
    cases = {
        "100 rows, 1 term": Analysis.of(Study()),
        "5,000 rows, 1 term": build_random_analysis(5_000, 1),
        "5,000 rows, 30 terms": build_random_analysis(5_000, 30),
        "5,000 rows, 100 terms": build_random_analysis(5_000, 100),
        "1M rows, 2 terms": build_random_analysis(1_000_000, 2),
    }
    print("| Data | Optimizers | Epochs | Build time | File size (limit 8 MB) |")
    print("|---|---|---|---|---|")
    max_byte_count = 0
    for label, analysis in cases.items():
        for has_optimizer_control in (False, True):
            worksheet = Worksheet(has_optimizer_control=has_optimizer_control)
            start_time = time.process_time()
            byte_count = len(build_worksheet_html(worksheet, analysis).encode())
            seconds = time.process_time() - start_time
            max_byte_count = max(max_byte_count, byte_count)
            print(
                f"| {label} | {'All' if has_optimizer_control else 'One'} "
                f"| {resolve_worksheet_epochs(worksheet, analysis)} | {format_duration(seconds)} "
                f"| {byte_count / 1e6:.2f} MB |",
                flush=True,
            )
    sys.exit(max_byte_count > MAX_WORKSHEET_BYTES)


if __name__ == "__main__":
    main()
