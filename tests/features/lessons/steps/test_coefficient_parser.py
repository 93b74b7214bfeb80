import numpy as np
import pytest

from linreg_app.features.lessons.steps.coefficient_parser import (
    MAX_INPUT_CHARACTERS,
    CoefficientParseError,
    parse_coefficients,
)

LINE_THETA = np.array([-3.63029144, 1.16636235])
PLANE_THETA = np.array([340412.659574, 109447.796470, -6578.354854])


def is_match(text, theta):
    interpretations = parse_coefficients(text, ["x"] * (len(theta) - 1))
    return any(parsed.matches_theta(theta) for parsed in interpretations)


@pytest.mark.parametrize(
    "text",
    [
        "-3.6303, 1.1664",
        "-3.6303,1.1664",
        "[-3.6303 1.1664]",
        "[[-3.63029144]\n [ 1.16636235]]",
        "1.1664 -3.6303",
        "−3.6303\t1.1664",
        "w=1.1664, b=-3.6303",
        "b: -3.63 w: 1.17",
        "w,b found by gradient descent: 1.16636235 -3.63029144",
        "Theta found by gradient descent: -3.6303, 1.1664",
        "a = -3.6303, b = 1.1664",
        "a = 1.1664, b = -3.6303",
        "theta_1 = 1.1664; theta_0 = -3.6303",
        "theta[0] = -3.6303 theta[1] = 1.1664",
        "θ₀ = −3.6303, θ₁ = 1.1664",
        "y = 1.1664x - 3.6303",
        "h(x) = -3.6303 + 1.1664 * x1",
        "(np.float64(1.166362), np.float64(-3.630291))",
        "array([-3.6303e+00, 1.1664E0], dtype=float32)",
        "Iteration 1500: Cost 4.48, slope 1.1664, intercept -3.6303",
        "0   -3.630291 1    1.166362 dtype: float64",
        "-3,6303; 1,1664",
        "1.1664",
    ],
)
def test_parse_coefficients_accepts_common_formats(text):
    assert is_match(text, LINE_THETA)
    assert not is_match(text, LINE_THETA * 1.01)


@pytest.mark.parametrize(
    "text",
    [
        "340,412.66, 109,447.80, -6,578.35",
        "340412.66,109447.80,-6578.35",
        "w = [109447.8 -6578.35], b = 340412.66",
        "[3.40412660e+05 1.09447796e+05 -6.57835485e+03]",
    ],
)
def test_parse_coefficients_accepts_multiple_slopes(text):
    assert is_match(text, PLANE_THETA)


def test_matches_theta_compares_at_input_precision():
    assert is_match("-3.6 1.2", LINE_THETA)
    assert not is_match("-3.60 1.20", LINE_THETA)
    assert not is_match("-3.6304 1.1664", LINE_THETA)


def test_parse_coefficients_takes_order_from_labels():
    assert not is_match("w=-3.6303, b=1.1664", LINE_THETA)


def test_parse_coefficients_ignores_digits_in_term_names():
    text = "intercept 1.5, 1st Flr SF 2.5, PM 10 3.5"
    (parsed,) = parse_coefficients(text, ["1st Flr SF", "PM 10"])
    assert parsed.values.tolist() == [1.5, 2.5, 3.5]


def test_parse_coefficients_accepts_prefix_of_long_list():
    assert is_match("[1.0 2.0 3.0 ...", np.arange(1.0, 30))


@pytest.mark.parametrize("text", ["1e999 1", "1e-999 0e999", "nan", "[inf -inf]", "9" * 400 + " 1"])
def test_matches_theta_is_false_for_extreme_literals_and_finite_theta(text):
    assert not is_match(text, LINE_THETA)


@pytest.mark.parametrize(
    ("text", "message_pattern"),
    [
        ("help", "0 numbers"),
        ("1.5 2.5 3.5", "3 numbers"),
        ("1 " * MAX_INPUT_CHARACTERS, "characters"),
    ],
    ids=["no numbers", "too many numbers", "too long"],
)
def test_parse_coefficients_raises_for_invalid_text(text, message_pattern):
    with pytest.raises(CoefficientParseError, match=message_pattern):
        parse_coefficients(text, ["x"])
