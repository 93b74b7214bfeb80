import json
from copy import replace

import numpy as np
import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.analysis.transforms import FitError
from linreg_app.common.progress import use_progress_listener
from linreg_app.export import worksheet as worksheet_module
from linreg_app.export.worksheet import (
    MAX_WORKSHEET_BYTES,
    Worksheet,
    build_worksheet_html,
    resolve_worksheet_epochs,
)
from linreg_app.tables import Table
from tests.support.worksheets import (
    compute_reference_costs,
    decode_compact_array,
    get_worksheet_scene,
    read_worksheet_json,
)


def build_wide_analysis(row_count, feature_count):
    values = np.random.default_rng(0).normal(size=(row_count, feature_count + 1))
    frame = pd.DataFrame(values).add_prefix("x")
    return Analysis.from_table(Table("wide", frame), "x0", list(frame)[1:])


def test_build_worksheet_html_stores_cost_of_every_epoch_and_reports_progress():
    analysis, fractions = Analysis.of(Study()), []
    _ = analysis.fitted_model
    with use_progress_listener(lambda _, fraction: fractions.append(fraction)):
        page = build_worksheet_html(Worksheet(hides_answers=False, epochs=300), analysis)
    assert fractions == sorted(fractions)
    assert fractions[0] == 0
    assert 0.99 < fractions[-1] < 1
    page_data = json.loads(read_worksheet_json(page))
    x, y = analysis.table.frame[["x", "y"]].to_numpy().T
    for scaling_label, scaled_x in {"None": x, "Standard": (x - x.mean()) / x.std()}.items():
        scene = get_worksheet_scene(page_data, "0.01", scaling_label)
        (cost,) = next(readout for readout in scene["readouts"] if readout["id"] == "cost")["text"]
        costs = decode_compact_array(page_data["store"], cost["value"]["values"])
        expected_costs = compute_reference_costs(scaled_x, y, 0.01, 300)
        assert costs.tolist() == [float(f"{value:.4g}") for value in expected_costs]
    assert "optimum" in [readout["id"] for readout in scene["readouts"]]
    assert "0.9" in get_worksheet_scene(page_data, "5", "None")["caption"]


def test_build_worksheet_html_omits_answers_and_unused_columns_and_escapes_text():
    rng = np.random.default_rng(0)
    x, shop = rng.uniform(0, 2, 40), np.tile(["north", "south"], 20)
    frame = pd.DataFrame({"x": x, "shop": shop, "y": 3 * x + (shop == "north") + rng.random(40)})
    frame = frame.assign(patient=[f"name{index}" for index in range(40)], salary=rng.random(40))
    table = Table("private.csv", frame, label_column="patient")
    analysis = Analysis.from_table(table, "y", ["x", "shop"])
    worksheet = Worksheet("</title><img>", "1. Is a<b?\n</script>", ("descent", "data"), epochs=9)
    page = build_worksheet_html(worksheet, analysis)
    text = read_worksheet_json(page)
    answer_texts = ["exact", "trouble", "minimum", "optimum", "east squares", "verged", "limit"]
    for hidden_text in [*answer_texts, "patient", "name1", "salary", "private"]:
        assert hidden_text not in text
    assert "<img>" not in page
    assert "Is a&lt;b?" in page
    assert page.count("</script>") == page.count("<script")


def test_build_worksheet_html_fits_size_limit_with_many_terms():
    page = build_worksheet_html(Worksheet(), build_wide_analysis(5_000, 100))
    assert len(page.encode()) < MAX_WORKSHEET_BYTES


def test_build_worksheet_html_refuses_page_over_size_limit(monkeypatch):
    monkeypatch.setattr(worksheet_module, "MAX_WORKSHEET_BYTES", 1_000_000)
    with pytest.raises(FitError) as error_info:
        build_worksheet_html(Worksheet(view_names=("data",)), Analysis.of(Study()))
    assert error_info.value.cause == "too-large"


def test_resolve_worksheet_epochs_uses_study_epochs_within_limit():
    analysis = Analysis.of(Study())
    assert resolve_worksheet_epochs(Worksheet(), analysis) == 500
    assert resolve_worksheet_epochs(Worksheet(has_optimizer_control=True), analysis) == 200
    assert resolve_worksheet_epochs(Worksheet(), analysis.with_descent(epochs=None)) == 100


@pytest.mark.parametrize(
    ("worksheet", "shape", "batch_size", "cause"),
    [
        (Worksheet(view_names=()), (50, 1), None, "invalid-option"),
        (Worksheet(view_names=("coefficients",)), (50, 1), None, "invalid-option"),
        (Worksheet(view_names=("by-eye",)), (50, 2), None, "invalid-option"),
        (Worksheet(has_optimizer_control=True, epochs=1_000), (50, 1), None, "too-large"),
        (Worksheet(has_optimizer_control=True), (2_000, 400), None, "too-large"),
        (Worksheet(), (5_000, 1), 1, "over-budget"),
    ],
)
def test_resolve_worksheet_epochs_refuses_invalid_worksheet(worksheet, shape, batch_size, cause):
    analysis = build_wide_analysis(*shape).with_descent(batch_size=batch_size)
    with pytest.raises(FitError) as error_info:
        resolve_worksheet_epochs(worksheet, analysis)
    assert error_info.value.cause == cause


def test_resolve_worksheet_epochs_refuses_huber_loss_on_many_rows():
    analysis = build_wide_analysis(50_000, 1)
    study = replace(analysis.study, model=replace(analysis.study.model, loss="huber"))
    with pytest.raises(FitError) as error_info:
        resolve_worksheet_epochs(Worksheet(epochs=1), analysis.with_study(study))
    assert error_info.value.cause == "over-budget"
