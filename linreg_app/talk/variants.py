"""Variants of a view: one for each combination of its controls' values.

Python renders them all in advance, so talks and exported pages switch between them with no server.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from linreg_app.analysis.analysis import Analysis


@dataclass(frozen=True)
class Control:
    """An input that sets the field `name` of the Descent, or the view option `name`."""

    name: str
    label: str
    values: Sequence[Any]
    value_labels: Sequence[str]
    selected_index: int
    widget: Literal["slider", "radio"] = "radio"
    target: Literal["descent", "option"] = "descent"


def count_variants(controls: Sequence[Control]) -> int:
    """Return the number of combinations of the values of `controls`."""
    return math.prod(len(control.values) for control in controls)


def iter_variants(
    analysis: Analysis, options: Mapping[str, Any], controls: Sequence[Control]
) -> Iterator[tuple[Analysis, dict[str, Any]]]:
    """Yield the Analysis and the view options for each combination of the values of `controls`.

    The first control varies fastest, so that adjacent rates can share a cost surface. Each Analysis
    shares the fit of `analysis`, but not its cached run or Scenes.
    """
    for values in itertools.product(*(control.values for control in reversed(controls))):
        changes: dict[str, dict[str, Any]] = {"descent": {}, "option": {}}
        for control, value in zip(reversed(controls), values, strict=True):
            changes[control.target][control.name] = value
        variant = Analysis(analysis.table, analysis.study.with_descent(**changes["descent"]))
        variant.fitted_model = analysis.fitted_model
        yield variant, {**options, **changes["option"]}
