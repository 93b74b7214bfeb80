"""The normality check."""
