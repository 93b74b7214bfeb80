"""Escaping of markup in a table's file name, column names and category levels."""

import csv
import io

import numpy as np

from tests.browser.support.app_driver import (
    click_and_wait,
    expect_message,
    navigate_to_page,
    open_url,
)
from tests.browser.support.data_page import list_page_paths_except_data, select_option, upload_file

# "xss1" is a sentinel that occurs nowhere in the app.
FILE_NAME = "![f](xss1) <u>n<u> $xss1$ **xss1**.csv"
TARGET_NAME = "![t](xss1) $xss1$ %{y}"
NUMERIC_NAMES = ["<img src=xss1>*xss1*", "www.xss1.localhost"]
CATEGORICAL_NAME = "[g](xss1):smile:`xss1`:red[xss1]"
LEVELS = ["![l](xss1)", "<a href=xss1>l</a>", "$$xss1$$ <u>%{x}</u>", "me@xss1.localhost"]

# Interpreted markup creates a link, an image, an emoji, or an element around the sentinel.
FIND_INTERPRETED_MARKUP_JS = """() => [
  ...document.querySelectorAll("[src*=xss1], [*|href*=xss1], u"),
  ...[...document.querySelectorAll("annotation, strong, em, code, .stMarkdownColoredText")].filter(
    (element) => element.textContent === "xss1"),
].map((element) => element.outerHTML).concat(document.body.innerText.match(/😄/u) ?? [])"""


def build_injection_csv():
    x1, x2, noise = np.random.default_rng(0).normal(size=(3, 80))
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow([*NUMERIC_NAMES, CATEGORICAL_NAME, TARGET_NAME])
    for index in range(80):
        y = 20 + x1[index] + x2[index] + 2 * (index % 4) + noise[index]
        first_cell = "<u>![s](xss1)</u>" if index == 7 else x1[index]
        writer.writerow([first_cell, x2[index], LEVELS[index % 4], y])
    return buffer.getvalue().encode()


def test_markup_in_table_is_escaped_on_every_page(reduced_motion_page, app_url):
    page, injected_urls = reduced_motion_page, []
    page.on("request", lambda request: "xss1" in request.url and injected_urls.append(request.url))

    def assert_escaped(step_name, *expected_texts):
        assert (page.evaluate(FIND_INTERPRETED_MARKUP_JS), injected_urls) == ([], []), step_name
        page_text = page.locator("body").inner_text().replace("\N{WORD JOINER}", "")
        assert [text for text in expected_texts if text not in page_text] == [], step_name

    open_url(page, f"{app_url}/data")
    upload_file(page, build_injection_csv(), file_name=FILE_NAME)
    button_labels = [f"Use {name}" for name in NUMERIC_NAMES]
    assert_escaped("upload", FILE_NAME, f"Baseline of {CATEGORICAL_NAME}", *button_labels)
    axis_titles = page.locator(".xtitle, .ytitle").all_text_contents()
    assert set(axis_titles) == {TARGET_NAME, CATEGORICAL_NAME, *NUMERIC_NAMES}
    select_option(page, "baseline_2", LEVELS[1])
    for section_label in ("Columns", "Rows", "Reading"):
        click_and_wait(page.locator(".st-key-data_section").get_by_text(section_label))
        assert_escaped(section_label)
    data_frame = page.get_by_test_id("stDataFrame")
    data_frame.hover()
    data_frame.get_by_label("Search").first.wait_for()
    # Streamlit's own download would not escape spreadsheet formulas.
    assert not data_frame.get_by_label("Download as CSV").count()

    upload_file(page, b"%PDF-", file_name=FILE_NAME)
    expect_message(page, "bad-file", "trouble", FILE_NAME)
    assert_escaped("read error")
    expected_texts_by_path = {"/model": (*NUMERIC_NAMES, *LEVELS), "/predict": NUMERIC_NAMES}
    for path in list_page_paths_except_data():
        navigate_to_page(page, path)
        assert_escaped(path, *expected_texts_by_path.get(path, ()))
    navigate_to_page(page, "/data")
    select_option(page, "data_picker", "Curve")
    assert_escaped("example", "Back to ![f](xss1) <u>n<u> $xss1$")
