"""The Scaling lesson."""
