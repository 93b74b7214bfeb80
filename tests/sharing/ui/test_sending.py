"""What a link holds, compared between the sender's session and a new one."""

from copy import replace
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Edit, Filter, Groups, create_study, example
from linreg_app.features.data.row_sorting import SortOrder
from linreg_app.features.data.study_migration import build_file_source
from linreg_app.features.model.ui.state import PinnedModels
from linreg_app.features.predict.forecast.ui import FutureFeatureValues
from linreg_app.tables import Table
from linreg_app.ui.bindings import OptionState
from tests.compatibility.scene_summary import summarize_scene
from tests.support.links import LinkDriver

RESULT_TEST_IDS = ("caption", "coefficients", "finding", "side-effects", "metric-predicted")


def summarize_results(driver):
    scenes = [summarize_scene(view.scene) for view in driver.rendered_views]
    assert scenes
    return scenes, [driver.get_text(test_id) for test_id in RESULT_TEST_IDS]


def store_records(driver, *records):
    driver.workspace.commit_document(driver.workspace.document.with_records(*records), "")
    driver.run_and_check()


def test_link_gives_prediction_at_typed_values():
    sender = LinkDriver("predict", analysis=Analysis.of(example("houses")))
    sender.set_widget_value("value_0", 3000.0)
    sender.set_widget_value("value_1", 5.0)
    frame = sender.analysis.table.frame
    design = np.column_stack([np.ones(len(frame)), frame["Square feet"], frame["Bedrooms"]])
    expected = np.linalg.lstsq(design, frame["Price"])[0] @ [1, 3000, 5]
    recipient = LinkDriver("predict", sender.copy_link())
    assert f"{expected:,.0f}" in recipient.get_text("metric-predicted")


def test_link_holds_pins_and_future_values_without_levels(shop_analysis):
    pins = PinnedModels((shop_analysis.study.model.with_feature("town", baseline="Secret B"),))
    future_values = FutureFeatureValues(
        {"town": {"2024-01": "Secret C"}, "price": {"2024-01": 2.0}}
    )
    for page_id, section, record in (
        ("model", "compare", pins),
        ("predict", "forecast", future_values),
    ):
        sender = LinkDriver(page_id, analysis=shop_analysis)
        store_records(sender, record)
        sender.set_widget_value(f"{page_id}_section", section)
        recipient = LinkDriver(page_id, link := sender.copy_link(), shop_analysis)
        assert "Secret" not in link
        assert recipient.workspace.document.current_dataset.records[type(record).__name__] == record
        assert summarize_results(recipient) == summarize_results(sender)


@pytest.mark.parametrize("includes_data", [False, True])
def test_link_holds_dropped_features_without_levels(shop_analysis, includes_data):
    model = shop_analysis.study.model.with_features(("price", "ads", "town"))
    model = model.with_feature("town", baseline="Secret B")
    analysis = shop_analysis.with_study(shop_analysis.study.with_model(model))
    sender = LinkDriver("model", analysis=analysis)
    sender.set_widget_value("model_section", "importance")
    sender.click_button(f"drop_feature_{analysis.table.frame.columns.get_loc('town')}")
    link = sender.copy_link(includes_data=includes_data)
    assert "Secret" not in link
    recipient = LinkDriver("model", link, None if includes_data else shop_analysis)
    recipient.click_button(f"keep_feature_{recipient.analysis.table.frame.columns.get_loc('town')}")
    assert recipient.study.model == model


def test_link_holds_remedy_comparison_until_fit_changes():
    sender = LinkDriver("diagnose", analysis=Analysis.of(example("outliers")))
    sender.click_button("apply_exclude")
    recipient = LinkDriver("diagnose", sender.copy_link())
    assert recipient.view_name == "before-and-after"
    assert summarize_results(recipient) == summarize_results(sender)
    recipient.click_button("take_back")
    assert recipient.study == example("outliers")
    assert "excluded%22" not in recipient.copy_link()


def test_link_holds_tour_step_and_its_inputs():
    sender = LinkDriver("descent")
    sender.click_button("tour_start")
    sender.workspace.get_feature_state(OptionState).values["tour_line"] = (1.5, -2.0)
    recipient = LinkDriver("descent", sender.copy_link())
    assert recipient.rendered_views[0].analysis.study.descent.start == (1.5, -2.0)
    while "epoch" not in sender.rendered_views[0].options:
        sender.click_button("tour_next")
    next(button for button in sender.app.button if "another step" in button.label).click()
    sender.run_and_check()
    recipient.open_link(sender.copy_link())
    assert recipient.rendered_views[0].options["epoch"] == 2
    recipient.open_link(LinkDriver("descent").copy_link())
    assert recipient.view_name == "descent"


def test_link_holds_sort_order_and_selected_rows(shop_analysis):
    sender = LinkDriver("data", analysis=shop_analysis)
    options = sender.workspace.get_feature_state(OptionState).values
    options["overview_rows_sort"] = SortOrder("ads", is_descending=True)
    sender.workspace.selected_row_numbers = (3, 9)
    recipient = LinkDriver("data", sender.copy_link(), shop_analysis)
    assert recipient.workspace.selected_row_numbers == (3, 9)
    expected_rows = (
        shop_analysis.table.frame["ads"].sort_values(ascending=False, kind="stable").index
    )
    assert list(recipient.app.dataframe[0].value["row"]) == list(expected_rows)


def test_link_moves_long_settings_to_fragment():
    study = example("classic")
    study = replace(study, source=replace(study.source, rows=5000))
    study = study.with_rows(excluded=tuple(range(1, 4000)))
    link = LinkDriver("model", analysis=Analysis.of(study)).copy_link()
    assert len(link.partition("#")[0]) < 40
    assert LinkDriver("model", link).study == study


def test_link_names_batch_file_that_it_lacks():
    sender = LinkDriver("predict", is_menu_open=True)
    assert not sender.get_text("link-omissions")
    sender.set_widget_value("predict_section", "uploaded")
    sender.set_widget_value(sender.app.file_uploader[0].key, ("new.csv", b"x\n1\n2\n", "text/csv"))
    assert "new.csv" in sender.get_text("link-omissions")


def test_link_names_own_talk_that_it_lacks():
    sender = LinkDriver("talk", is_menu_open=True)
    assert not sender.get_text("link-omissions")
    sender.set_widget_value("talk_kind", "own")
    assert "My talk" in sender.get_text("link-omissions")


@pytest.mark.parametrize(
    ("page_id", "key", "value"),
    [
        ("model", "model_section", "accuracy"),
        ("diagnose", "check_independence", True),
        ("predict", "predict_section", "forecast"),
        ("pitfalls", "pitfalls_section", "confounding"),
    ],
)
def test_link_with_data_gives_same_results_from_used_cells_only(shop_analysis, page_id, key, value):
    frame = shop_analysis.table.frame
    filtered_row, *_ = frame.index[frame["staff"] == "Secret Bo"]
    rows = frame.index[frame["staff"] == "Secret Ann"].tolist()
    study = replace(shop_analysis.study, groups=Groups("town")).with_rows(
        filters=(Filter("staff", levels=("Secret Ann",)),),
        excluded=(rows[3],),
        edits=(Edit(filtered_row, {"sales": 1.0}), Edit(rows[0], {"sales": 2.0})),
    )
    sender = LinkDriver(page_id, analysis=shop_analysis.with_study(study))
    sender.set_widget_value(key, value)
    assert "#" not in sender.copy_link()
    link = sender.copy_link(includes_data=True)
    assert set(parse_qs(link[1:].partition("#")[0])) == {"version", "fragment"}
    recipient = LinkDriver(page_id, link)
    assert not recipient.get_text("link-notice")
    assert summarize_results(recipient) == summarize_results(sender)
    expected_frame = frame.loc[rows, ["month", "town", "price", "sales"]]
    pd.testing.assert_frame_equal(recipient.analysis.table.frame, expected_frame)
    assert all(text in sender.get_text("link-content") for text in (f"{len(rows)} of 48", "town"))


def test_link_with_data_from_data_page_holds_renamed_table(shop_analysis):
    sender = LinkDriver("data", analysis=shop_analysis)
    sender.set_widget_value("data_section", "columns")
    sender.set_widget_value("column_name", "cost")
    sender.copy_link()
    recipient = LinkDriver("data", sender.copy_link(includes_data=True))
    assert recipient.study.model.feature_names[0] == "cost"
    pd.testing.assert_frame_equal(recipient.analysis.table.frame, sender.analysis.table.frame)
    assert "column_type" not in [widget.key for widget in recipient.app.selectbox]


@pytest.mark.parametrize("row_count", [5_000, 150_000])
def test_link_does_not_offer_data_beyond_limit(row_count):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(row_count, 2)), columns=["x", "y"])
    study = create_study(build_file_source(b"", "large.csv"), "y", ("x",))
    sender = LinkDriver(
        "predict", analysis=Analysis(Table("large.csv", frame), study), is_menu_open=True
    )
    assert sender.get_case_id("link-content") == "too-large"
    assert "link_data" not in [widget.key for widget in sender.app.checkbox]
