"""Parsers from bytes to a grid of cells."""
