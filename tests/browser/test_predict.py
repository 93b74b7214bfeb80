"""The Predict page."""

import pandas as pd
import pytest

from tests.browser.support.app_driver import expect_message, open_url, wait_until_idle


def test_batch_prediction_download_keeps_row_order_and_adds_notes(page, app_url):
    open_url(page, f"{app_url}/predict")
    page.locator("button").filter(has_text="Upload rows").click()
    content = "Größe;x\n=1+1;0,5\nb;\nc;7\n".encode("cp1252")
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-new_rows input[type=file]").set_input_files(file)
    expect_message(page, "summary", "caution", "2 of 3")
    wait_until_idle(page)
    page.get_by_test_id("stDataFrame").hover()
    assert not page.get_by_role("button", name="Download as CSV").is_visible()
    with page.expect_download() as download_info:
        page.get_by_role("button", name="Download with predictions").click()
    assert download_info.value.suggested_filename == "new-predictions.csv"
    table = pd.read_csv(download_info.value.path(), encoding="utf-8-sig")
    assert table["Größe"].tolist() == ["'=1+1", "b", "c"]
    expected = 4.21509616 + 2.77011339 * table["x"]
    assert table["predicted y"].tolist() == pytest.approx(expected.tolist(), nan_ok=True)
    assert table["note"].fillna("").str[:13].tolist() == ["", "No x.", "Extrapolation"]
