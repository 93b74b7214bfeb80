"""Time the forecast view, with its backtest, against a fixed limit.

The view and the search for seasons each start from a finished fit, with nothing else cached.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.caches import clear_results_except_fit
from benchmarks.timing import format_duration, time_interleaved
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.season_detection import detect_seasons
from linreg_app.analysis.transforms import to_numeric_values
from linreg_app.figures.views import render
from linreg_app.tables import Table

MAX_SECONDS = 2.9
"""The duration of scikit-learn's cross-validation of boosted trees on a million rows."""
FREQUENCIES_BY_ROW_COUNT = {100: "MS", 1_000_000: "2min"}


def generate_series(row_count: int, frequency: str) -> Table:
    """Return a trend plus noise, with an effect of the hour, the weekday and the month."""
    dates = pd.date_range("2015-01-01", periods=row_count, freq=frequency)
    effects = sum(np.sin(part.to_numpy()) for part in (dates.hour, dates.day_of_week, dates.month))
    y = np.linspace(0, 9, row_count) + 3 * effects + np.random.default_rng(0).normal(size=row_count)
    return Table("synthetic", pd.DataFrame({"date": dates, "y": y}))


def time_forecast(row_count: int, frequency: str) -> bool:
    """Print the durations for one series, and return whether the view is within the limit."""
    analysis = Analysis.from_table(generate_series(row_count, frequency))
    fitted_model = analysis.fitted_model
    days, y = (to_numeric_values(fitted_model.frame[name]) for name in ("date", "y"))

    def render_forecast() -> None:
        clear_results_except_fit(analysis)
        render("forecast", analysis)

    seconds, search_seconds = time_interleaved(render_forecast, lambda: detect_seasons(days, y))
    is_met = seconds <= MAX_SECONDS
    print(
        f"| {row_count:,} x {len(fitted_model.design.terms)} | {format_duration(search_seconds)} "
        f"| {format_duration(seconds)} | {MAX_SECONDS} s{'' if is_met else ' (missed)'} |",
        flush=True,
    )
    return is_met


def main() -> bool:
    print("| Rows x terms | Search for seasons | Forecast view | Limit |\n|---|---|---|---|")
    results = [time_forecast(*case) for case in FREQUENCIES_BY_ROW_COUNT.items()]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
