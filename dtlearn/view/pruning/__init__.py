"""Presentation of the pruning steps."""
