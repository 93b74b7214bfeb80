import numpy as np
import pytest
from playwright.sync_api import expect

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from tests.browser.support.app_driver import (
    click_and_wait,
    enter_learning_rate,
    open_url,
    pause_players,
    read_epoch,
    read_marks,
    read_readout_text,
    seek_to_epoch,
    wait_until_idle,
)
from tests.browser.support.export_menu import open_export_menu
from tests.browser.support.page_audit import PHONE_VIEWPORT, list_serious_violations
from tests.support.worksheets import compute_reference_costs

QUESTIONS = "1. Is a<b at <i>0.2</i>?\n2. Why?"


def open_worksheet_dialog(page):
    open_export_menu(page)
    click_and_wait(page.get_by_role("button", name="Worksheet"))
    return page.get_by_role("dialog", name="Worksheet")


def read_readout_texts(page):
    return [read_readout_text(page, readout_id) for readout_id in ("equation", "cost", "r2")]


def test_worksheet_shows_numbers_of_app_without_server(reduced_motion_page, app_url, tmp_path):
    page = reduced_motion_page
    open_url(page, app_url)
    enter_learning_rate(page, 0.02)
    seek_to_epoch(page, 17)
    app_texts, app_line = read_readout_texts(page), read_marks(page, "line")[0]["y"]
    enter_learning_rate(page, 0.015)
    pause_players(page)

    dialog = open_worksheet_dialog(page)
    dialog.get_by_label("Title").fill("Lab 3")
    dialog.get_by_label("Questions").fill(QUESTIONS)
    page.keyboard.press("Escape")
    wait_until_idle(page)
    open_url(page, app_url)
    dialog = open_worksheet_dialog(page)
    expect(dialog.get_by_label("Questions")).to_have_value(QUESTIONS)
    dialog.get_by_role("button", name="Build worksheet").click()
    with page.expect_download(timeout=60_000) as download_info:
        dialog.get_by_role("button", name="Download worksheet").click(timeout=60_000)
    path = tmp_path / download_info.value.suggested_filename
    assert path.name == "lab-3-worksheet.html"
    download_info.value.save_as(path)

    page.goto("about:blank")
    request_urls = []
    page.on("request", lambda request: request_urls.append(request.url))
    open_url(page, path.as_uri())
    assert page.locator(".questions p").all_text_contents() == QUESTIONS.splitlines()
    assert read_epoch(page) == 0
    slider, epoch_input = page.get_by_label("Learning rate"), page.locator("[name=epoch]")
    epoch_input.fill("17")
    slider.press("ArrowRight")
    wait_until_idle(page)
    assert read_readout_texts(page) == app_texts
    assert read_marks(page, "line")[0]["y"] == pytest.approx(app_line, abs=1e-4)

    # A change of scaling keeps the rate. The app has no frame for this epoch until it loads one.
    x, y = Analysis.of(Study()).table.frame[["x", "y"]].to_numpy().T
    page.get_by_role("radio", name="Min-max").check()
    epoch_input.fill("333")
    wait_until_idle(page)
    expected_costs = compute_reference_costs((x - x.min()) / np.ptp(x), y, 0.02, 333)
    assert read_readout_text(page, "cost") == f"{expected_costs[-1]:.4f}"
    assert read_marks(page, "log-cost")[0]["y"] == pytest.approx(expected_costs, rel=1e-3)

    # The picture follows a drag before its release, and a diverging run ends early.
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=3)
    expect(epoch_input).to_have_value("4")
    expect(page.locator(".lv-note")).to_contain_text("4")
    page.mouse.up()

    page.set_viewport_size(PHONE_VIEWPORT)
    wait_until_idle(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
    assert list_serious_violations(page) == []
    assert request_urls == [path.as_uri()]
