"""Deferral of a page's sidebar from a new session's first run to its second.

The browser renders a run's elements together, so the sidebar's widgets and their scripts would
delay the chart by about half a second.
"""

from dataclasses import dataclass

from linreg_app.ui.session import get_transient_state


@dataclass
class _SidebarState:
    can_defer: bool = False


def set_sidebar_deferrable(can_defer: bool) -> None:
    """Set whether every setting has its default in this run, and another run will follow it."""
    get_transient_state(_SidebarState).can_defer = can_defer


def can_defer_sidebar() -> bool:
    """Return whether the page may leave its sidebar empty, and use each control's default."""
    return get_transient_state(_SidebarState).can_defer
