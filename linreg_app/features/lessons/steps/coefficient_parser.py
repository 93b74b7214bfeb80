"""A parser of pasted coefficients: printed arrays, labeled values, or an equation."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from linreg.validation import Array
from linreg_app.common.formatting import format_count

type _TranslationTable = dict[int, str | None]

MAX_INPUT_CHARACTERS = 20_000
_MIN_PARTIAL_COEFFICIENTS = 3
"""The length of the shortest accepted prefix of a longer list of coefficients."""

_EXPONENT_PATTERN = r"(?:e[-+]?\d{1,3})?"
_DECIMAL_PATTERN = r"\d+\.?\d*|\.\d+"
_NUMBER_FORMATS: dict[str, _TranslationTable] = {
    _DECIMAL_PATTERN: {},
    rf"\d{{1,3}}(?:,\d{{3}})+(?!\d)\.?\d*|{_DECIMAL_PATTERN}": {ord(","): None},
    rf"\d+,\d+|{_DECIMAL_PATTERN}": {ord(","): "."},
}
"""The patterns of 1234.5, 1,234.5 and 1234,5, each with its translation to a Python literal."""
_WORD_PATTERN = r"[^\W\d]\w*(?:\[\d+(?:, ?0)?\]|\(\d\)(?=\s*[=:]))?"
_INTERCEPT_LABEL = re.compile(r"b|bias|const(ant)?|intercept|(theta|beta|θ|β|b|w|t)[0₀]")
_NON_COEFFICIENT_LABEL = re.compile(
    r"j|cost|loss|r?mse|r2|r²|epochs?|iter(ation)?s?|step|alpha|α|lr|(learning)?rate|length|shape"
)
_IGNORED_WORD = re.compile(r"np|numpy|array|tensor|float\d*|matrix|is|of")
_MINUS_SIGNS = str.maketrans("−–", "--")
_RELATIVE_TOLERANCE = 1e-8
"""A different order of summation changes the last digits of a result."""


class CoefficientParseError(ValueError):
    """The text does not contain the model's coefficients. The message is for the user."""


class _LabeledNumber(NamedTuple):
    label: str
    literal: str


@dataclass(frozen=True, eq=False)
class ParsedCoefficients:
    """One interpretation of the text: its literals, and their indices in (intercept, *slopes)."""

    parameter_indices: list[int]
    literals: list[str]

    @property
    def values(self) -> Array:
        return np.array([float(literal) for literal in self.literals])

    @property
    def literal_by_index(self) -> dict[int, str]:
        return dict(zip(self.parameter_indices, self.literals, strict=True))

    @property
    def has_overflowed(self) -> bool:
        return not np.isfinite(self.values).all()

    @property
    def significant_digit_count(self) -> int:
        """The total over all literals, which limits how many mistakes can be distinguished."""
        return sum(len(Decimal(literal).as_tuple().digits) for literal in self.literals)

    def matches_theta(self, thetas: Array) -> Array:
        """Return whether each row of `thetas` rounds to the literals. NaN matches infinity."""
        candidates, values = thetas[..., self.parameter_indices], self.values
        if self.has_overflowed:
            return np.asarray(~np.isfinite(candidates).all(axis=-1))
        exponents = np.array([int(Decimal(text).as_tuple().exponent) for text in self.literals])
        last_digit_units = 10.0 ** np.where(values == 0, np.minimum(exponents, 0), exponents)
        noise = _RELATIVE_TOLERANCE * np.abs(values) + 1e-14 * np.abs(values).max()
        tolerances = last_digit_units / 2 + noise
        return np.asarray((np.abs(candidates - values) <= tolerances).all(axis=-1))


def parse_coefficients(text: str, term_names: Sequence[str]) -> list[ParsedCoefficients]:
    """Return the interpretations of `text` as an intercept and slopes, the most likely first.

    Raise CoefficientParseError if `text` is too long, or its count of numbers does not suit
    `term_names`.
    """
    if len(text) > MAX_INPUT_CHARACTERS:
        raise CoefficientParseError(
            f"That is over {MAX_INPUT_CHARACTERS:,} characters. Paste only the coefficients."
        )
    text, term_count = text.translate(_MINUS_SIGNS).lower(), len(term_names)
    # The digits in a name such as "PM 10" would be parsed as a value.
    for name in sorted(term_names, key=len, reverse=True):
        if re.search(r"[a-z]\W+\d|^\d+[a-z ]", name.lower()):
            text = text.replace(name.lower(), " term ")
    candidates = [_extract_numbers(text, *entry) for entry in _NUMBER_FORMATS.items()]
    for expected_count in (term_count + 1, term_count):
        for numbers in (*candidates, _remove_pandas_index(candidates[0])):
            if len(numbers) == expected_count:
                return _assign_parameter_indices(numbers, term_count)
    numbers = min(candidates[:2], key=len)
    if _MIN_PARTIAL_COEFFICIENTS <= len(numbers) < term_count:
        return _assign_parameter_indices(numbers, term_count)
    if numbers and not any(math.isfinite(float(number.literal)) for number in numbers):
        return [ParsedCoefficients(list(range(term_count + 1)), ["nan"] * (term_count + 1))]
    slopes_text = "a slope" if term_count == 1 else format_count(term_count, "coefficient")
    raise CoefficientParseError(
        f"That has {format_count(len(numbers), 'number')}, "
        f"and this model has an intercept and {slopes_text}."
    )


def _remove_pandas_index(numbers: list[_LabeledNumber]) -> list[_LabeledNumber]:
    """Remove the row numbers 0, 1, 2 and so on, if one precedes each value."""
    index = [number.literal for number in numbers[::2]]
    has_index = len(numbers) % 2 == 0 and index == [str(row) for row in range(len(index))]
    return numbers[1::2] if has_index else numbers


def _extract_numbers(
    text: str, mantissa_pattern: str, translation: _TranslationTable
) -> list[_LabeledNumber]:
    """Return each number with the word before it, except those labeled as a cost or a setting."""
    number_pattern = rf"(?:[-+] ?)?(?:(?:{mantissa_pattern}){_EXPONENT_PATTERN}|\b(?:nan|inf)\b)"
    numbers, label = [], ""
    for literal, word in re.findall(rf"({number_pattern})|({_WORD_PATTERN})", text):
        if word:
            label = label if _IGNORED_WORD.fullmatch(word) else re.sub(r"[\W_]", "", word)
            continue
        if not _NON_COEFFICIENT_LABEL.fullmatch(label):
            numbers.append(_LabeledNumber(label, literal.replace(" ", "").translate(translation)))
        label = ""
    return numbers


def _assign_parameter_indices(
    numbers: list[_LabeledNumber], term_count: int
) -> list[ParsedCoefficients]:
    labels, literals = [label for label, _ in numbers], [literal for _, literal in numbers]
    slope_indices = list(range(1, len(numbers) + 1))
    intercepts = [index for index, label in enumerate(labels) if _INTERCEPT_LABEL.fullmatch(label)]
    # Together with `a`, the label `b` is ambiguous: both a + bx and ax + b are common.
    if len(intercepts) == 1 and "a" not in labels:
        indices = slope_indices[:-1]
        indices.insert(intercepts[0], 0)
        return [ParsedCoefficients(indices, literals)]
    intercept_first = ParsedCoefficients([0, *slope_indices[:-1]], literals)
    if len(numbers) > term_count:
        return [intercept_first, ParsedCoefficients([*slope_indices[:-1], 0], literals)]
    slopes_only = ParsedCoefficients(slope_indices, literals)
    if len(numbers) == term_count <= _MIN_PARTIAL_COEFFICIENTS:
        return [slopes_only]
    return [intercept_first, slopes_only]
