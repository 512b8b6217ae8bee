"""Presentation of rules and their simplification."""
