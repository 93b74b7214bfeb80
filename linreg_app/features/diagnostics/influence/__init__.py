"""The influence check."""
