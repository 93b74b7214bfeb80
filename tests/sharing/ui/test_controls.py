"""Each control of each page is in the page's link.

A control that fails here keeps its value outside the Study, `resolve_option` and the records of
sharing/ui/records.py. If it cannot be in a link, its page must call `report_unshared_item`.
"""

import datetime

import msgspec
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.testing.v1.element_tree import Widget

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.export.ui import menu
from linreg_app.ui.navigation import PAGES
from tests.support.links import LinkDriver

FILE_PAGE_IDS = ("descent", "data", "model", "diagnose", "predict")
SECTION_SELECTOR_KEYS = ("tour_stop", "mode")
"""The controls that, like those named `*_section`, replace the other controls."""


def list_controls(driver):
    """Return the page's enabled widgets that hold a value, by key or label."""
    menu_ids = {
        getattr(element, "id", None) for popover in driver.app.get("popover") for element in popover
    }
    return {
        element.key or element.label: element
        for element in (*driver.app.main, *driver.app.sidebar)
        if isinstance(element, Widget)
        and element.type not in ("button", "file_uploader")
        and not element.disabled
        and element.id not in menu_ids
    }


def select_label(driver, widget, label):
    """Select the option `label`. AppTest sets a widget by value, but lists only the labels."""
    state = WidgetState(id=widget.id, string_array_value={"data": [label]})
    if widget.type in ("selectbox", "radio"):
        state = WidgetState(id=widget.id, string_value=label)
    states = [
        other for other in driver.app._tree.get_widget_states().widgets if other.id != state.id
    ]
    driver.run_and_check(WidgetStates(widgets=[*states, state]))


def change_control(driver, widget):
    """Give `widget` another value, if it has one."""
    if (labels := getattr(widget, "options", None)) is not None:
        state = widget._widget_state
        selected_labels = state.string_array_value.data or [state.string_value]
        other_labels = [label for label in labels if label not in selected_labels]
        if other_labels:
            select_label(driver, widget, other_labels[0])
        return
    match widget.type:
        case "checkbox" | "toggle":
            widget.set_value(not widget.value)
        case "slider" | "number_input":
            value = (widget.value or 0) + widget.step
            widget.set_value(
                value if value <= (widget.max or value) else widget.value - widget.step
            )
        case "pagination":
            widget.set_value(widget.value + 1)
        case "text_input" | "text_area":
            widget.set_value("4.2, 2.8")
        case "date_input":
            widget.set_value(datetime.date(2021, 3, 4))
        case _:
            raise NotImplementedError(f"There is no value for the widget type {widget.type}")
    driver.run_and_check()


def summarize_page(driver):
    """Return the Study, the controls' values, the views' arguments and the messages and tables."""
    return {
        "study": driver.study,
        "controls": {key: widget.value for key, widget in list_controls(driver).items()},
        "views": [
            (view.view.name, view.analysis.study, msgspec.to_builtins(view.options))
            for view in driver.rendered_views
        ],
        "text": driver.get_text(""),
    }


def iter_sections(driver):
    """Open each section of the current page in turn."""
    for key in [
        button.key for button in driver.app.button if (button.key or "").startswith("check_")
    ]:
        driver.click_button(key)
        yield
    if "tour_stop" not in list_controls(driver):
        yield
    for key, widget in list_controls(driver).items():
        if key.endswith("_section") or key in SECTION_SELECTOR_KEYS:
            for label in widget.options[key != "tour_stop" :]:
                select_label(driver, list_controls(driver)[key], label)
                yield


def assert_controls_are_in_link(page_id, analysis, tested_keys, *button_keys):
    """Change each control that is not in `tested_keys`, and add its key to them."""
    sender = LinkDriver(page_id, analysis=analysis, is_menu_open=True)
    for key in button_keys:
        sender.click_button(key)
    for _ in iter_sections(sender):
        has_page_change = False
        while untested_keys := [key for key in list_controls(sender) if key not in tested_keys]:
            # A control may hide those that follow it.
            tested_keys.add(key := untested_keys[-1])
            if key.endswith("_section") or key in SECTION_SELECTOR_KEYS:
                continue
            link, document, study = sender.copy_link(), sender.workspace.document, sender.study
            value = (widget := list_controls(sender)[key]).value
            change_control(sender, widget)
            if (widget := list_controls(sender).get(key)) and widget.value == value:
                continue
            assert sender.copy_link() != link or sender.get_text("link-omissions"), key
            assert "Secret" not in sender.copy_link(), key
            if sender.study == study:
                has_page_change = True
            else:
                # Other tests cover the Study, and a changed one may hide controls.
                sender.workspace.activate_document(document)
                sender.run_and_check()
        if has_page_change:
            recipient = LinkDriver(page_id, sender.copy_link(), analysis, is_menu_open=True)
            assert summarize_page(recipient) == summarize_page(sender)


def test_link_holds_each_control_of_each_page(shop_analysis, monkeypatch):
    for name in "render_view_downloads", "render_talk_download", "_render_result_groups":
        monkeypatch.setattr(menu, name, lambda *_: None)
    tested_keys, example_analysis = set(), Analysis.of(Study())
    for page_id in FILE_PAGE_IDS:
        assert_controls_are_in_link(page_id, shop_analysis, tested_keys)
    for page in PAGES:
        assert_controls_are_in_link(page.id, example_analysis, tested_keys)
    assert_controls_are_in_link("descent", example_analysis, tested_keys, "tour_start")
    expected_keys = {
        "across",
        "value_2",
        "forecast_periods",
        "own_rate_typed",
        "reading",
        "tour_rate",
        "talk_kind",
    }
    assert expected_keys <= tested_keys
