"""How much a Scene says about the outcome of its run."""

from contextvars import ContextVar
from typing import Literal

type VerdictDetail = Literal["full", "brief", "hidden"]

verdict_detail: ContextVar[VerdictDetail] = ContextVar("verdict_detail", default="full")
"""The detail of the Scenes that are built in the current context.

A "full" caption explains an unfinished run, which takes trial runs, and a "brief" one does not.
With "hidden", a diverging run also has the color of a converging one.
"""
