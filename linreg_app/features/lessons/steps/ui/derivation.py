"""A calculation shown as numbered stages."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st


@dataclass(frozen=True)
class DerivationStage:
    """One stage. Its fields are rendered as Markdown and LaTeX, so they must hold no user text."""

    title: str
    description: str
    latex_lines: list[str]


def render_derivation(stages: Sequence[DerivationStage], *, use_wide_spacing: bool) -> None:
    """Render `stages` with inline math, which unlike display math wraps on a narrow screen."""
    with st.container(key="stages_wide" if use_wide_spacing else "stages_compact", gap="xsmall"):
        for number, stage in enumerate(stages, start=1):
            heading = f":blue[**{number}. {stage.title}**] :gray[{stage.description}]"
            st.markdown("\n\n".join([heading, *(f"${line}$" for line in stage.latex_lines)]))
