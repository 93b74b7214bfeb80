"""The colors, lines and symbols that distinguish a lesson's runs."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from typing import Any, Literal

from linreg.validation import Array
from linreg_app.figures.animation import build_trail_marks
from linreg_app.figures.scene import LegendEntry, Mark, Series

type RunStyles = Mapping[str, RunStyle]
"""The style of each run, by run id."""


@dataclass(frozen=True)
class RunStyle:
    """The appearance of one run. Runs in one panel differ in symbol and line as well as color."""

    color_token: str
    dash: Literal["solid", "dash", "dot"]
    symbol: Literal["circle", "square", "diamond", "triangle-up", "x"]
    line_width: float = 2.2

    @property
    def mark_options(self) -> dict[str, Any]:
        """The color, dash and symbol, as keyword arguments of Mark."""
        return {"color_token": self.color_token, "dash": self.dash, "symbol": self.symbol}

    def build_legend_entry(self, name: str) -> LegendEntry:
        """Return a legend entry that shows `name` with this color and symbol."""
        return LegendEntry(name, self.color_token, self.symbol)

    def build_path_marks(
        self, x: Array, y: Array, *, has_own_panel: bool = False
    ) -> tuple[Mark, Mark]:
        """Return the trail and the current point for `x` and `y`, which have a value per frame.

        With `has_own_panel`, the trail is solid and has a marker at each step.
        """
        trail, point = build_trail_marks(Series(x), Series(y), None, **self.mark_options)
        if has_own_panel:
            return replace(trail, dash="solid", size=1.8, has_markers=True, opacity=0.85), point
        return replace(trail, size=self.line_width), point


SLOW_RUN_STYLE = RunStyle("third", "dot", "square", 3.0)
CONVERGING_RUN_STYLE = RunStyle("model", "solid", "circle", 3.0)
OSCILLATING_RUN_STYLE = RunStyle("second", "dash", "diamond")
DIVERGING_RUN_STYLE = RunStyle("trouble", "solid", "triangle-up", 1.4)
CUSTOM_RUN_STYLE = RunStyle("text", "dash", "x", 1.2)
NEUTRAL_RUN_STYLE = RunStyle("text", "solid", "triangle-up", 1.2)
