"""Format the large numbers that occur in ill-conditioned problems."""

from linreg_app.common.formatting import format_count, format_number
from linreg_app.features.lessons.setup import round_to_significant_digits


def format_large_number(value: float) -> str:
    """Return `value` as text, such as "4.22", "8,861" or "194 million"."""
    rounded = round_to_significant_digits(value)
    for magnitude, word in (1e6, "million"), (1e9, "billion"), (1e12, "trillion"):
        if magnitude <= rounded < 1000 * magnitude:
            return f"{format_number(rounded / magnitude)} {word}"
    return format_number(value)


def format_epoch_count(epochs: float) -> str:
    """Return `epochs` with its unit, such as "1 epoch" or "194 million epochs"."""
    if epochs < 1e6:
        return format_count(epochs, "epoch")
    return f"{format_large_number(epochs)} epochs"
