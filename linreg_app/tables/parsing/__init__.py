"""Conversion of text cells to typed columns."""
