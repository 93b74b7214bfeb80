"""The Steps page, which works through the arithmetic of a fit."""

import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.support.app_driver import (
    assert_no_vertical_overflow,
    click_and_wait,
    enter_learning_rate,
    enter_value,
    expect_message,
    navigate_to_page,
    open_url,
    read_marks,
)
from tests.browser.support.data_page import upload_file

INJECTION_NAME = r"$\href{http://evil.example}{x}$ <b>"


def open_section(page, label):
    click_and_wait(page.get_by_role("radio", name=label))


def expect_rendered_latex(page, latex):
    expect(page.locator(".katex annotation", has_text=latex)).to_have_count(1)
    expect(page.locator(".katex-error")).to_have_count(0)


def test_steps_sections_show_values_of_uploaded_table(reduced_motion_page, app_url, tmp_path):
    page = reduced_motion_page
    open_url(page, f"{app_url}/data")
    upload_file(page, f"{INJECTION_NAME},y\n0,1\n1,4\n2,7\n3,11\n".encode(), file_name="line.csv")
    navigate_to_page(page, "/steps")
    enter_learning_rate(page, 0.2)

    expect(page.get_by_test_id("legend")).to_contain_text(INJECTION_NAME[:20])
    expect_rendered_latex(page, r"\cdot 187 = \mathbf{23.375}")
    expect(page.locator(".katex", has_text="evil")).to_have_count(0)
    assert "gradient's direction" in [mark["name"] for mark in read_marks(page, "contours")]
    enter_value(page.get_by_label("Epoch to work through"), 2)
    expect(page.get_by_test_id("first-rows")).to_contain_text("−0.84")
    page.get_by_text("θ", exact=True).click()
    expect_rendered_latex(page, r"\theta_{0} - \alpha")
    expect_rendered_latex(page, "= 1.15 - 0.2")
    page.get_by_test_id("stMain").get_by_text("MSE", exact=True).click()
    expect_rendered_latex(page, "= 2.3 - 0.2")
    assert_no_vertical_overflow(page)

    open_section(page, "The normal equation")
    expect_rendered_latex(page, r"4 & 6 \\ 6 & 14")
    expect(page.get_by_test_id("now")).to_contain_text("y = 0.8 + 3.3")

    open_section(page, "In NumPy")
    with page.expect_download() as download_info:
        page.get_by_role("button", name="Download rows.csv").click()
    download_info.value.save_as(tmp_path / "rows.csv")
    code = page.locator(".st-key-numpy code").text_content()
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy the code").click()
    assert page.evaluate("navigator.clipboard.readText()").strip() == code.strip()
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    descent_output, least_squares_output = output.splitlines()
    assert np.fromstring(least_squares_output.strip("[]"), sep=" ") == pytest.approx([0.8, 3.3])

    open_section(page, "Why doesn't my number match?")
    field = page.get_by_role("textbox", name="The coefficients that your code printed")
    enter_value(field, descent_output)
    expect_message(page, "answer", "good")
    # These are the coefficients without the first row, as when it is read as a header.
    enter_value(field, "w = 3.5000, b = 0.3333")
    expect_message(page, "answer", "caution", "header")
    enter_value(field, "1 2 3 4 5")
    expect_message(page, "unreadable", "trouble", "5 numbers")
