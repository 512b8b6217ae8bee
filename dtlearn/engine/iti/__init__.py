"""Incremental tree induction (ITI)."""
