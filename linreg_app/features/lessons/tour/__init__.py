"""The guided tour on the home page."""
