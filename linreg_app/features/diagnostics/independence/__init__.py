"""The independence check."""
