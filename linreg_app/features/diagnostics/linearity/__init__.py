"""The linearity check."""
