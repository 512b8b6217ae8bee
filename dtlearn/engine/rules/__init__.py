"""Extraction and simplification of if-then rules."""
