"""The collinearity check."""
