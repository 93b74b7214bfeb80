import base64
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linreg_app.player.array_encoding import encode_array
from tests.player.array_decoding import decode_array

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        RNG.normal(size=5000),
        1.7e12 + 1000.0 * RNG.random(5000),
        1e18 * RNG.normal(size=5000),
        1e-12 * RNG.normal(size=5000),
        np.full(5000, 3.3),
        RNG.normal(size=(5000, 3)) * [1e-12, 1, 1e18] + [0, 1.7e12, 0],
        (-1.01) ** np.arange(5000),
    ],
    ids=["normal", "timestamps", "large", "small", "constant", "mixed scales", "diverging"],
)
def test_encode_array_uses_float32_within_tolerance_for_large_array(values):
    entry = encode_array(values)
    error = np.abs(decode_array(entry) - values)
    assert len(base64.b64decode(entry["data"])) == 4 * values.size
    assert (error <= 2e-7 * np.abs(values)).all()
    assert (error <= 2e-7 * np.ptp(values, axis=0) + np.spacing(np.abs(values))).all()


@given(arrays(float, 1100, elements=st.floats(), fill=st.floats()))
def test_encode_array_round_trips_any_floats_through_json(values):
    entry = json.loads(json.dumps(encode_array(values), allow_nan=False))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(decode_array(entry), values, rtol=2e-7, atol=1e-320)


def test_encode_array_preserves_last_row_of_converging_path():
    path = RNG.normal(size=51) * (1 - 0.9 ** np.arange(200))[:, None]
    entry = encode_array(path, is_parameter_path=True)
    assert "center" in entry
    assert (decode_array(entry)[-1] == path[-1]).all()


def test_encode_array_preserves_first_rows_of_diverging_path():
    path = 1 + RNG.normal(size=51) * ((-1.3) ** np.arange(200))[:, None]
    entry = encode_array(path, is_parameter_path=True)
    np.testing.assert_allclose(decode_array(entry), path, rtol=2e-7)
