"""The Step by step lesson."""
