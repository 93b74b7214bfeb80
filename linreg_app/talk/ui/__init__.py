"""The Talk page's editor, sidebar and session state."""
