"""The views of residuals, the cost surface and a single gradient step."""
