from copy import replace

import numpy as np
import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study, example
from linreg_app.figures.views import find
from linreg_app.tables import Table
from linreg_app.talk.learning_rate_variants import (
    build_descent_controls,
    build_learning_rate_variants,
    build_view_variants,
)
from linreg_app.talk.rendering import iter_rendered_slides
from tests.support.talk_factories import build_talk, decode_final_readout_values


def test_rendered_variants_match_reference_gradient_descent():
    analysis = Analysis.of(Study().with_descent(epochs=4))
    X, y = np.c_[np.ones(100), analysis.table.frame["x"]], analysis.table.frame["y"].to_numpy()
    limit = 2 / np.linalg.eigvalsh(X.T @ X / 100).max()
    (rendered_slide,) = iter_rendered_slides(build_talk(("descent", analysis)))
    rates = [float(label.split()[0]) for label in rendered_slide.rate_labels]
    assert rates == sorted(set(rates))
    assert rates[rendered_slide.selected_index] == 0.1
    assert sum(rate < limit for rate in rates) >= 10
    assert sum(rate > limit for rate in rates) >= 3
    variants = [variant for _, variant in build_learning_rate_variants(analysis)]
    for rate, variant, scene in zip(
        rates, variants, rendered_slide.serialized_scenes["scenes"], strict=True
    ):
        theta = np.zeros(2)
        for _ in range(4):
            theta -= rate * X.T @ (X @ theta - y) / 100
        coefficients = decode_final_readout_values(rendered_slide, scene, "equation")
        assert coefficients == pytest.approx(theta)
        assert (variant.run.status == "diverged") == (rate > limit)


@pytest.mark.parametrize(
    "settings",
    [{"optimizer": name} for name in ("momentum", "nesterov", "adam", "backoff")]
    + [{"batch_size": 10, "epochs": 20}],
)
def test_build_learning_rate_variants_gives_12_rates_and_preserves_other_settings(settings):
    analysis = Analysis.of(Study().with_descent(**settings))
    variants = [variant for _, variant in build_learning_rate_variants(analysis)]
    assert len(variants) >= 12
    assert analysis in variants
    for variant in variants:
        assert variant.study.with_descent(learning_rate=0.1) == analysis.study


@pytest.mark.parametrize(
    ("loss", "row_count", "has_other_rates"),
    [("huber", 5_000, True), ("huber", 400_000, False), ("squares", 400_000, True)],
)
def test_build_view_variants_omits_other_rates_only_if_epochs_are_slow(
    loss, row_count, has_other_rates
):
    x, noise = np.random.default_rng(0).normal(size=(2, row_count))
    table = Table("rows", pd.DataFrame({"x": x, "y": x + noise}))
    study = Analysis.from_table(table).study
    analysis = Analysis(table, study.with_model(replace(study.model, loss=loss)))
    variants, selected_index = build_view_variants(find("descent"), analysis)
    assert (len(variants) > 1) == has_other_rates
    assert variants[selected_index][1] is analysis


@pytest.mark.parametrize("example_name", ["classic", "houses", "gapminder"])
def test_build_descent_controls_has_round_rates_around_limit_of_each_scaling(example_name):
    analysis = Analysis.of(example(example_name))
    rate_control, scaling_control = build_descent_controls(analysis)
    rates = np.array(rate_control.values)
    assert 33 <= len(rates) <= 49
    assert [float(label) for label in rate_control.value_labels] == rate_control.values
    assert [float(f"{rate:.2g}") for rate in rates] == rate_control.values
    assert (np.log10(rates[[0, -1]]) % 1).tolist() == [0, 0]
    assert set(scaling_control.values) == {"none", "center", "standard", "minmax"}
    X = analysis.fitted_model.fit.X
    centered_X = X - X.mean(axis=0)
    for scaled_X in (X, centered_X, centered_X / X.std(axis=0), (X - X.min(0)) / np.ptp(X, axis=0)):
        design = np.c_[np.ones(len(X)), scaled_X]
        limit = 2 / np.linalg.eigvalsh(design.T @ design / len(X)).max()
        assert (rates < limit).sum() >= 4
        assert (rates > limit).sum() >= 2


@pytest.mark.parametrize(("rate", "expected_rate"), [(0.35, 0.35), (0.8871, 0.1), ("auto", 0.1)])
def test_build_descent_controls_selects_only_round_rate(rate, expected_rate):
    analysis = Analysis.of(Study().with_descent(learning_rate=rate))
    rate_control, *_ = build_descent_controls(analysis)
    assert rate_control.values[rate_control.selected_index] == expected_rate
