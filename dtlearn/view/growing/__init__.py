"""Presentation of the growing steps."""
