"""The link in the export menu, and the processing of an opened link."""
