import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import co2

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.cross_validation import cross_validate_model
from linreg_app.analysis.folds import get_folds
from linreg_app.analysis.inference import compute_estimates
from linreg_app.analysis.interpretation import interpret_coefficients
from linreg_app.analysis.prediction import compute_predictions
from linreg_app.analysis.seasons import TimeScale, add_season
from linreg_app.analysis.serialization import decode_study, encode_study
from linreg_app.analysis.study import Inference
from linreg_app.sharing.page_state import PageState
from linreg_app.sharing.query_string import build_link_query, parse_link_query
from linreg_app.tables import read_table
from tests.support.error_assertions import raises_fit_error
from tests.support.time_series import (
    build_series_analysis,
    fit_reference,
    generate_monthly_sales,
    to_days,
)


def assert_matches_statsmodels(frame, seasons, unit_days):
    estimates = compute_estimates(build_series_analysis(frame, *seasons).fitted_model, Inference())
    expected = fit_reference(frame, seasons, unit_days)
    order = [0, -1, *range(1, len(expected.params) - 1)]
    np.testing.assert_allclose(estimates.coefficients, expected.params.iloc[order], rtol=1e-7)
    np.testing.assert_allclose(estimates.standard_errors, expected.bse.iloc[order], rtol=1e-7)


@pytest.mark.parametrize("season", ["month", "quarter"])
def test_seasonal_coefficients_match_statsmodels_on_co2(season):
    frame = co2.load_pandas().data.reset_index(names="date").rename(columns={"co2": "y"})
    assert_matches_statsmodels(frame, [season], 365.25)


def test_seasonal_coefficients_match_statsmodels_on_seoul_bikes(reference):
    path = reference / "files" / "seoul_bike_cp1252.txt"
    source = read_table(path.read_bytes(), path.name).frame
    dates = source["Date"] + pd.to_timedelta(source["Hour"], "h")
    frame = pd.DataFrame({"date": dates, "y": source["Rented Bike Count"]})
    assert_matches_statsmodels(frame, ["hour", "weekday", "month"], 365.25 / 12)


@pytest.mark.parametrize(
    ("first", "last", "label"),
    [
        ("2019-03-01", "2023-12-01", "years since 2019-03-01"),
        ("2019-03-01", "2020-03-01", "months since 2019-03-01"),
        ("1950-03-01 13:00", "1950-03-20 00:00", "days since 1950-03-02"),
        ("2019-03-01 09:30", "2019-03-01 17:00", "hours since 2019-03-01 09:30"),
    ],
)
def test_time_scale_has_unit_of_span_and_origin_within_data(first, last, label):
    assert TimeScale.from_range(*to_days([first, last])).label == label


def test_add_season_replaces_season_of_same_cycle():
    assert add_season(("weekday", "quarter"), "month") == ("weekday", "month")


def test_interpretation_of_trend_has_its_coefficient():
    fitted_model = build_series_analysis(generate_monthly_sales(), "month").fitted_model
    descriptions = interpret_coefficients(fitted_model, Inference())
    assert len(descriptions) == 13
    assert f"{fitted_model.fit.coefficients[1]:.0f} higher for each year" in descriptions[1]
    assert "in December than in January" in descriptions[-1]


def test_unseen_weekday_gets_mean_effect_and_is_extrapolation():
    dates = pd.bdate_range("2024-01-01", periods=30)
    frame = pd.DataFrame({"date": dates, "y": 10.0 * dates.day_of_week})
    fitted_model = build_series_analysis(frame, "weekday").fitted_model
    new_rows = pd.DataFrame({"date": pd.to_datetime(["2024-01-12", "2024-01-13", None])})
    predictions = compute_predictions(fitted_model, Inference(), new_rows)
    np.testing.assert_allclose(predictions.point_estimates, [40, 20, np.nan])
    assert list(predictions.extrapolation_mask) == [False, True, False]


def test_cross_validation_is_finite_when_fold_lacks_months():
    fitted_model = build_series_analysis(generate_monthly_sales(30), "month").fitted_model
    assert np.isfinite(cross_validate_model(fitted_model, Inference()).rmse_by_fold).all()


def test_seasons_need_intercept():
    with raises_fit_error("needs-intercept"):
        _ = build_series_analysis(generate_monthly_sales(), "month", intercept=False).fitted_model


def test_link_stores_seasons():
    analysis = build_series_analysis(generate_monthly_sales(), "month")
    assert parse_link_query(build_link_query(analysis, PageState())).study == analysis.study


def test_version_1_date_feature_counts_days_from_1970():
    frame = generate_monthly_sales()
    analysis = build_series_analysis(frame)
    stored_study = encode_study(analysis.study) | {"version": 1}
    stored_study["model"]["features"] = [{"name": "date"}]
    fitted_model = Analysis(analysis.table, decode_study(stored_study)).fitted_model
    assert fitted_model.design.term_names == ["date (days)"]
    expected = np.polyfit(to_days(frame["date"]), frame["y"], 1)[::-1]
    np.testing.assert_allclose(fitted_model.fit.coefficients, expected)


def test_ordered_folds_train_on_more_than_one_cycle():
    fitted_model = build_series_analysis(generate_monthly_sales(48), "month").fitted_model
    folds = get_folds(fitted_model, Inference())
    sizes = [len(folds.split_indices(block_id)[0]) for block_id in folds.validation_block_ids]
    assert sizes == [16, 24, 32, 40]
