"""The records with which a check's optional `ui` module extends the Diagnose page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from linreg_app.features.diagnostics.base import Remedy
from linreg_app.figures.views import View
from linreg_app.ui.view_container import render_view

_RESERVED_HEIGHT = 108
"""The height of the remedies and the footer below the view, in pixels."""


@dataclass(frozen=True)
class CheckTab:
    """One choice of the control above the view. Its functions run only while it is selected."""

    label: str
    render: Callable[[], None]
    format_caption: Callable[[], str] | None = None
    """Returns the text that replaces the message of the check's result."""
    build_remedy: Callable[[], Remedy] | None = None
    """Returns the remedy that replaces those of the check."""


@dataclass(frozen=True)
class CheckLayout:
    """What a check adds to the main area of the page."""

    view_options: dict[str, Any] = field(default_factory=dict)
    """The options of the check's view."""
    extra_tabs: dict[str, CheckTab] = field(default_factory=dict)
    """Links store the keys, so they never change."""
    render_required_control: Callable[[], None] | None = None
    """Renders, beside the enabled remedies, an input without which the check is inconclusive."""


def render_check_view(view: View, options: dict[str, Any]) -> None:
    """Render `view` with `options` as the content of a tab."""
    render_view(
        view, key="diagnosis", show_caption=False, reserved_height=_RESERVED_HEIGHT, **options
    )
