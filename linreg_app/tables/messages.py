"""Formatting of the text of notes, and merging of identical notes across columns."""

from collections.abc import Iterable, Sequence
from copy import replace

import numpy as np
from numpy.typing import ArrayLike

from linreg_app.common.formatting import truncate_text
from linreg_app.tables.options import merge_overrides
from linreg_app.tables.table import Choice, Note

_MAX_LISTED_ITEMS = 4
"""The number of row ranges, names or values that a note lists before it counts the rest."""
_MAX_QUOTED_LENGTH = 48


def quote_text(text: str) -> str:
    """Return `text` in quotation marks, truncated and with its whitespace collapsed."""
    return f"“{truncate_text(' '.join(text.split()), _MAX_QUOTED_LENGTH)}”"


def join_items(items: Sequence[str], omitted_count: int = 0) -> str:
    """Join `items` as "a, b and c", or as "a, b and 3 more" if `omitted_count` is 3."""
    items = [*items, f"{omitted_count:,} more"] if omitted_count else items
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def format_quoted_list(texts: Iterable[str]) -> str:
    """Quote and join the first few distinct `texts`, and count the rest."""
    distinct_texts = list(dict.fromkeys(texts))
    quoted_texts = [quote_text(text) for text in distinct_texts[:_MAX_LISTED_ITEMS]]
    return join_items(quoted_texts, len(distinct_texts) - len(quoted_texts))


def format_row_numbers(row_numbers: ArrayLike) -> str:
    """Format the ascending `row_numbers` as "row 3" or "rows 1 to 5, 9 and 12"."""
    numbers = np.asarray(row_numbers)
    run_starts = np.flatnonzero(np.diff(numbers) != 1)[:_MAX_LISTED_ITEMS] + 1
    runs = np.split(numbers, run_starts)[:_MAX_LISTED_ITEMS]
    items: list[str] = []
    for run in runs:
        items += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else [str(number) for number in run]
    omitted_count = len(numbers) - sum(map(len, runs))
    if omitted_count == 1:
        items, omitted_count = [*items, str(numbers[-1])], 0
    return f"{'row' if len(numbers) == 1 else 'rows'} {join_items(items, omitted_count)}"


def merge_column_notes(notes: Iterable[Note]) -> list[Note]:
    """Merge the `notes` that differ only in their column, and prefix each with its column names."""
    merged_notes: dict[tuple[str, ...], Note] = {}
    for note in notes:
        key = (note.kind, note.text, *(choice.label for choice in note.choices))
        if previous_note := merged_notes.get(key):
            choices = tuple(
                Choice(previous.label, merge_overrides(previous.overrides, current.overrides))
                for previous, current in zip(previous_note.choices, note.choices, strict=True)
            )
            note = replace(note, columns=previous_note.columns + note.columns, choices=choices)
        merged_notes[key] = note
    return [
        replace(note, text=f"{format_quoted_list(note.columns)}: {note.text}")
        for note in merged_notes.values()
    ]
