"""What a page shows besides the Study. Links store the field names, so they never change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from linreg_app.analysis.study import FiniteFloat, FrozenStruct, NonNegativeFloat
from linreg_app.talk.slides import ViewState

type _Index = Annotated[int, Meta(ge=0, lt=2**31)]
type _AxisRanges = dict[Literal["xaxis.range", "yaxis.range"], tuple[FiniteFloat, FiniteFloat]]


class PlayerState(ViewState, frozen=True, omit_defaults=True):
    """A player's view state, with the parts that a talk does not store."""

    epoch: NonNegativeFloat | None = None
    """The epoch at which the player is paused, or None if it plays or has played to the end."""
    zooms: Annotated[dict[str, _AxisRanges], Meta(max_length=32)] = msgspec.field(
        default_factory=dict
    )
    """The axis ranges of each zoomed 2D panel, by panel id."""
    choice: _Index = 0
    """The index of the Scene, on a slide that offers several learning rates."""
    slide: _Index = 0
    """The index of the slide, in a talk's player."""


@dataclass(frozen=True)
class PageState:
    """The options, records and players that a page uses, and the rows that it highlights."""

    options: Mapping[str, Any] = field(default_factory=dict)
    """The values of `resolve_option`, by key."""
    records: Mapping[str, FrozenStruct] = field(default_factory=dict)
    """The values of `get_dataset_record`, by their ids in links."""
    players: Mapping[str, PlayerState] = field(default_factory=dict)
    """The state of each player, by key."""
    selected_row_numbers: tuple[int, ...] = ()
