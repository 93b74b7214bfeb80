"""The variance check."""
