"""Real sample datasets."""

import numpy as np
import pytest

from linreg_app.tables.samples import SAMPLES


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_anscombe_samples_share_one_fitted_line(number):
    frame = SAMPLES[f"anscombe-{number}"].load_table().frame
    assert np.polyfit(frame["x"], frame["y"], 1) == pytest.approx([0.5, 3], abs=3e-3)


@pytest.mark.parametrize(
    ("name", "row_count"), [("tips", 244), ("gapminder", 1704), ("diabetes", 442)]
)
def test_sample_loads_every_row(name, row_count):
    assert len(SAMPLES[name].load_table().frame.dropna()) == row_count
