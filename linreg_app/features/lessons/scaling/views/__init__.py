"""The views of the Scaling lesson."""
